// Adding or correcting documents. The file is read once as a trial, so that its columns can be checked.

import { notice } from "../ui/blocks.js";
import { fill } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import { run } from "../ui/jobs.js";
import { keep, recall } from "../ui/kept.js";
import { nameOf } from "../ui/names.js";
import { refresh } from "../ui/navigation.js";
import { columnCheck } from "./column-check.js";
import { withFiles } from "./files.js";

// By corpus, the upload that awaits its import. It outlives the page, but a browser drops files on a reload.
const waiting = new Map();

function correctionFields() {
  const [update, blanks, replace] = ["update", "blank_clears", "replace"].map((name) =>
    field.tick(name, nameOf(name)),
  );
  return [
    field.when(replace, (on) => !on, update),
    field.when(update, Boolean, blanks),
    field.when(update, (on) => !on, replace),
  ];
}

function readingFields() {
  const optional = { optional: true, half: true, placeholder: "Automatic" };
  return [
    field.text("sheet", "Sheet", optional),
    field.count("header_row", "Header row", optional),
    field.text("encoding", "Encoding", optional),
    field.text("name_encoding", "Encoding of ZIP names", optional),
    field.text("separator", "Separator", optional),
    field.text("quote", "Quote mark", optional),
    field.text("load_file", "Load file in a ZIP", { ...optional, half: false }),
    field.text("columns", "Column names", {
      optional: true,
      hint: "For a file with no header, with commas between.",
    }),
    field.tick("text_is_path", "The text column holds paths"),
    field.tick("allow_text_ids", "Accept IDs that read like sentences"),
    field.tick("unchecked", "Skip the check, which saves sending a large file again"),
  ];
}

/** The form that takes a file. It draws the check in `place`. `latest` is the corpus's last import or trial. */
export function uploadForm(corpus, place, latest) {
  const key = `check ${corpus.id}`;
  const send = async ({ choosers, options }, more, status) =>
    run(`/v1/corpora/${corpus.id}/imports`, await withFiles(choosers, { ...options, ...more }), status);

  /** With no upload, none waits. */
  function hold(upload) {
    waiting.set(corpus.id, upload);
    keep(key, upload?.filename);
  }

  function discard() {
    hold();
    fill(place);
  }

  function lost(reason) {
    discard();
    fill(place, notice("caution", `${reason} Nothing was stored. Choose the file again.`));
  }

  function show(upload) {
    const steps = {
      discard,
      check: (changes, status) => check({ ...upload, options: { ...upload.options, ...changes } }, status),
      store: (more, status) => store(upload, more, status),
      onRefusal: (problem) =>
        problem?.code === "file-changed" && lost(`${upload.filename} has changed since its check.`),
    };
    fill(place, columnCheck(upload, steps));
  }

  async function store(upload, more, status) {
    // The import carries on if the page is left, and then nothing waits.
    hold();
    try {
      await send(upload, more, status);
    } catch (problem) {
      hold(upload);
      throw problem;
    }
    refresh();
  }

  async function check({ choosers, options, filename }, status) {
    const before = waiting.get(corpus.id);
    const upload = { corpus, choosers, options, filename, after: before?.trial?.id ?? latest?.id };
    hold(upload);
    try {
      upload.trial = await send(upload, { dry_run: true, skip_bad_rows: true }, status);
    } catch (problem) {
      if (before) hold(before);
      else if (problem.columns) show(Object.assign(upload, { trial: problem }));
      else discard();
      throw problem;
    }
    show(upload);
    place.querySelector("select").focus({ preventScroll: true });
    place.scrollIntoView({ block: "nearest" });
  }

  const choosers = [
    field.file("file", "Load file", {
      hint: "DAT, CSV, Excel, JSON Lines or Parquet; mail; or a ZIP of mail or text files.",
    }),
    field.file("texts", "ZIP of text files", {
      optional: true,
      hint: "Only if the load file holds paths in place of text.",
    }),
  ];
  function action({ file, texts: _, columns, unchecked, ...reading }, status) {
    const options = { ...reading, columns: columns?.split(",").map((name) => name.trim()) };
    discard();
    if (unchecked) return send({ choosers, options }, {}, status).then(() => refresh());
    return check({ choosers, options, filename: file.name }, status);
  }
  const asking = form({
    fields: [choosers, corpus.document_count > 0 && correctionFields()],
    more: readingFields(),
    submit: "Upload",
    action,
  });
  // The check on show is of the file as it was.
  asking.addEventListener("input", discard);

  const left = waiting.get(corpus.id);
  // Its trial may have ended while another page was on show.
  if (left && latest?.dry_run && latest.id !== left.after && latest.filename === left.filename)
    left.trial ??= latest;
  if (left?.trial) show(left);
  else if (!left && recall(key)) lost(`The page was reloaded during the check of ${recall(key)}.`);
  return asking;
}
