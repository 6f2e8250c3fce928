// Renaming, archiving and deleting.

import { patch, remove } from "../ui/api.js";
import { facts, noted, notice } from "../ui/blocks.js";
import { askingButton, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { run } from "../ui/jobs.js";
import { go, refresh } from "../ui/navigation.js";
import { save } from "./downloads.js";
import { withFiles } from "./files.js";

const opener = (text, note, body, options) =>
  h("button.quiet.writes", { type: "button", onclick: () => dialog(text, note, body, options) }, text);

export function renameButton(noun, path, { name }) {
  const action = (change) => patch(path, change).then(() => refresh());
  const fields = () => [field.text("name", "New name", { value: name })];
  return opener(`Rename this ${noun}`, null, () => form({ fields: fields(), submit: "Rename", action }));
}

/** `then` is the page to go to afterwards. */
export function deleteButton(noun, path, note, then, conflict) {
  const question = { title: `Delete this ${noun}?`, note, conflict, agree: "Delete for good", danger: true };
  return askingButton(`Delete this ${noun}`, question, () => remove(path).then(() => go(then)));
}

export function archiveButton(corpus) {
  async function action(_, status) {
    const archive = await run(`/v1/corpora/${corpus.id}/exports`, {}, status);
    await save(archive.archive_url, `${corpus.name}.zip`);
    return notice(
      "good",
      h("strong", "The archive was downloaded"),
      facts(
        ["Size", `${format.decimal(archive.size_bytes / 1e6)} MB`],
        [
          "SHA-256",
          noted(h("code", archive.sha256), "Keep it apart from the file. Restored reports print it."),
        ],
      ),
    );
  }
  const note =
    "One file with the documents, coding and results, which can be restored later. It holds every text and is not encrypted. The corpus stays here until you delete it.";
  return opener("Archive this corpus", note, () => form({ submit: "Download the archive", action }), {
    leave: "Close",
  });
}

export function restoreForm() {
  const file = field.file("file", "Archive");
  async function action(_, status) {
    const body = await withFiles([file], {});
    body.delete("options");
    go(`/corpora/${(await run("/v1/restores", body, status)).id}`);
  }
  return form({ fields: [file], submit: "Restore", tone: "plain", action });
}
