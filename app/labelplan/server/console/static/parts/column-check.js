// What an import would do, shown before anything is stored.

import { put } from "../ui/api.js";
import { card, facts, figures, noted, notice, table } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { explain, labelled } from "../ui/messages.js";
import { faultList } from "./faults.js";
import { withFiles } from "./files.js";

const MIB = 2 ** 20;
const [HEAD_BYTES, MOST_BYTES, SHOWN_FIELDS] = [16 * MIB, 256 * MIB, 3];
const [IMPORT, RECHECK] = ["Import the documents", "Check these columns"];

export function importCounts({ counts, dry_run }) {
  const figure = (label, value) => value > 0 && [label, format.count(value)];
  return figures(
    ["Rows read", format.count(counts.rows)],
    [dry_run ? "To add" : "Added", format.count(counts.added)],
    figure(dry_run ? "To update" : "Updated", counts.updated),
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

async function getFirstRows({ corpus, choosers, options, trial: { mapping } }) {
  const body = await withFiles(choosers, { ...options, ...mapping });
  const file = body.get("file");
  // Of a plain file the start is enough.
  if (["delimited", "jsonl"].includes(mapping.format) && !mapping.load_file)
    body.set("file", file.slice(0, HEAD_BYTES), file.name);
  if (body.get("file").size + (body.get("texts")?.size ?? 0) > MOST_BYTES) return null;
  return (await put(`/console/corpora/${corpus.id}/first-rows`, body)).items;
}

function firstRows(upload) {
  const place = h("div.stack.first-rows", h("progress", { "aria-label": "Reading the first rows" }));
  const some = ({ fields }) =>
    Object.entries(fields)
      .filter(([, value]) => value)
      .slice(0, SHOWN_FIELDS)
      .map(([name, value]) => h("small.clipped", `${name}: ${value}`));
  const rows = (items) =>
    table(
      items,
      ["ID and first fields", (row) => [h("code", row.id), some(row)]],
      ["Start of the text", (row) => (row.text ? h("p", { dir: "auto" }, row.text) : noted(null, "No text"))],
    );
  upload.rows ??= getFirstRows(upload);
  upload.rows.then(
    (items) =>
      fill(place, items ? rows(items) : h("small", "The upload is too large to show its first rows.")),
    (problem) => fill(place, h("small", `The first rows cannot be shown. ${explain(problem)}`)),
  );
  return place;
}

function mappingFields({ columns, mapping }) {
  const choices = (names) => names.map((name) => [name, name]);
  // With no mapping to show, the service is still to look for the families itself.
  const unset = mapping ? "None" : "Automatic";
  const column = (name, label, none, half) =>
    field.choice(name, label, [["", none], ...choices(columns)], {
      value: mapping?.[name],
      half,
      required: !half,
    });
  const texts = mapping?.text_columns ?? [];
  return [
    column("id_column", "Document ID", "Choose a column"),
    column("family_column", "Family", unset, true),
    column("parent_column", "Parent’s ID", unset, true),
    // Among a real export's dozens of columns, the ticked ones would be scrolled out of sight.
    field.ticks("text_columns", "Text", choices([...new Set([...texts, ...columns])]), {
      value: texts,
      optional: true,
      hint: "Several are joined. The other columns are kept as fields, to filter and sample by.",
    }),
  ];
}

/**
 * `upload.trial` is the dry run's report, or the problem that stopped it at the columns. Only options that
 * a dry run has reported on can be stored: `check(changes, status)` runs another.
 */
export function columnCheck(upload, { check, store, discard, onRefusal }) {
  const { trial } = upload;
  const fields = mappingFields(trial);
  const checked = fields.map((each) => JSON.stringify(each.state()));
  const changed = () => fields.filter((each, at) => JSON.stringify(each.state()) !== checked[at]);
  const needsCheck = () => !trial.counts || changed().length > 0;
  const skip =
    trial.counts?.rejected > 0 && field.tick("skip_bad_rows", "Leave out bad rows and import the rest");
  const action = ({ skip_bad_rows }, status) =>
    needsCheck()
      ? check(Object.fromEntries(changed().map((each) => [each.name, each.state() || null])), status)
      : store({ skip_bad_rows }, status);
  // A name of its own, so that no other check's choices are put back in it.
  const asking = form({
    fields: [fields, skip],
    submit: IMPORT,
    name: trial.id ?? Math.random(),
    action,
    onRefusal,
  });
  const findings = h(
    "div.stack",
    trial.counts && [importCounts(trial), importNotes(trial), firstRows(upload)],
    faultList(trial),
  );
  const outdated = notice("caution", "The columns have changed, so the file needs a new check.");
  function update() {
    findings.hidden = changed().length > 0;
    outdated.hidden = !findings.hidden || !trial.counts;
    asking.querySelector(":scope > button").textContent = needsCheck() ? RECHECK : IMPORT;
  }
  asking.addEventListener("change", update);
  update();
  const leave = h("div.inline", h("button.quiet", { type: "button", onclick: discard }, "Discard"));
  return card(
    "Check the columns",
    `Nothing of ${upload.filename} has been stored yet.`,
    leave,
    findings,
    asking,
    outdated,
  );
}
