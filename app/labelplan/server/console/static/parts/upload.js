// Adding documents: the file is read once as a trial, so that its columns can be checked before anything is stored.

import { card, facts, figures, notice } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { multipart, run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";
import { faultList, REPLACE } from "./faults.js";

const TEXTS_NEEDED = {
  field: "texts",
  message: "The load file holds paths to text files. Choose a ZIP of those files here, then upload again.",
};

export function importCounts({ counts, dry_run }) {
  const figure = (label, value) => value > 0 && [label, format.count(value)];
  return figures(
    ["Rows read", format.count(counts.rows)],
    [dry_run ? "To add" : "Added", format.count(counts.added)],
    figure(dry_run ? "To replace" : "Replaced", counts.replaced),
    figure("Already here", counts.unchanged),
    figure("Bad rows", counts.rejected),
  );
}

export const importNotes = (report) => report.notes.map((note) => notice("caution", labelled(note)));

export function mappingFacts({ mapping }) {
  return facts(
    ["Document ID", mapping.id_column],
    ["Text", mapping.text_columns.join(", ") || "None"],
    ["Family", mapping.family_column ?? mapping.parent_column],
    ["Vector", mapping.vector_column],
    ["Fields", mapping.field_columns.join(", ") || "None"],
  );
}

/** `trial` is the dry run's report, or the problem that stopped it at the columns. */
function columnCheck(trial, send) {
  const { columns, mapping = {}, counts } = trial;
  const choices = columns.map((name) => [name, name]);
  const faults = h("div.stack");
  // With no mapping to show, the service is still to look for the families itself.
  const [unset, declined] = trial.mapping
    ? ["None", { family_column: null, parent_column: null }]
    : ["Automatic", {}];
  const column = (name, label, none, options) =>
    field.choice(name, label, [["", none], ...choices], { value: mapping[name], ...options });
  // Among a real export's dozens of columns, the ticked ones would be scrolled out of sight.
  const textsFirst = [...new Set([...(mapping.text_columns ?? []), ...columns])];
  const fields = [
    column("id_column", "Document ID", "Choose a column"),
    column("family_column", "Family", unset, { half: true }),
    column("parent_column", "Parent’s ID", unset, { half: true }),
    field.ticks(
      "text_columns",
      "Text",
      textsFirst.map((name) => [name, name]),
      {
        value: mapping.text_columns,
        optional: true,
        hint: "Several are joined. The other columns are kept as fields, to filter and sample by.",
      },
    ),
    field.tick("skip_bad_rows", "Leave out bad rows and import the rest"),
  ];
  async function action(chosen, status) {
    fill(faults);
    await send({ ...declined, text_columns: [], ...chosen }, status);
    refresh();
  }
  const onRefusal = (problem) => problem && fill(faults, faultList(problem));
  fill(faults, faultList(trial));
  return card(
    "Check the columns",
    "Nothing has been stored yet.",
    counts && [importCounts(trial), importNotes(trial)],
    faults,
    form({ fields, submit: "Import the documents", action, onRefusal }),
  );
}

/** The form that takes a file. It draws the check of the columns in `place`. */
export function uploadForm(corpus, place) {
  async function action({ file, texts, columns, unchecked, ...reading }, status) {
    const options = { ...reading, columns: columns?.split(",").map((name) => name.trim()) };
    const send = (more, at) =>
      run(`/v1/corpora/${corpus.id}/imports`, multipart({ file, texts }, { ...options, ...more }), at);
    const check = (trial) => {
      fill(place, columnCheck(trial, send));
      place.querySelector("select").focus({ preventScroll: true });
      place.scrollIntoView({ block: "nearest" });
    };
    fill(place);
    try {
      if (unchecked) await send({}, status).then(() => refresh());
      else check(await send({ dry_run: true, skip_bad_rows: true }, status));
    } catch (problem) {
      if (problem.columns) check(problem);
      if (!texts && problem.detail?.includes("holds paths to text files")) problem.errors = [TEXTS_NEEDED];
      throw problem;
    }
  }
  const optional = { optional: true, half: true, placeholder: "Automatic" };
  const upload = form({
    fields: [
      field.file("file", "Load file", {
        hint: "DAT, CSV, Excel, JSON Lines or Parquet, or a ZIP of emails or text files.",
      }),
      field.file("texts", "ZIP of text files", {
        optional: true,
        hint: "Only if the load file holds paths in place of text.",
      }),
      corpus.document_count > 0 && field.tick(REPLACE.name, REPLACE.label),
    ],
    more: [
      field.text("sheet", "Sheet", optional),
      field.count("header_row", "Header row", optional),
      field.text("encoding", "Encoding", optional),
      field.text("load_file", "Load file in a ZIP", optional),
      field.text("columns", "Column names", {
        optional: true,
        hint: "For a file with no header, with commas between.",
      }),
      field.tick("unchecked", "Skip the check of the columns, which saves sending a large file twice"),
    ],
    submit: "Upload",
    action,
  });
  // The check on show is of the file as it was.
  upload.addEventListener("input", () => fill(place));
  return upload;
}
