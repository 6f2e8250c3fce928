// Files out. A plain link would carry no CSRF token, so each is fetched and then handed to the browser.

import { blob, withQuery } from "../ui/api.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";

const FORMATS = [
  ["csv", "CSV", "For a spreadsheet, or to load as an overlay."],
  ["dat", "Concordance DAT", "An overlay for a review platform."],
  ["txt", "Plain list", "One ID a line, to paste into a search."],
];

function saveBlob(content, filename) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const save = async (path, filename) => saveBlob(await blob(path), filename);

/** One ID a line. */
export const saveList = (ids, filename) => saveBlob(new Blob(ids.map((id) => `${id}\n`)), filename);

export const saveButton = (text, path, filename, kind = "button") =>
  h(kind, { type: "button", onclick: () => save(path, filename) }, text);

/** Opens a printable page in a new tab. With a body, the request is a POST. */
export async function openPrintable(path, body) {
  // Browsers allow a new tab only in direct answer to the click.
  const tab = open();
  try {
    tab.location = URL.createObjectURL(await blob(path, body));
  } catch (error) {
    tab?.close();
    throw error;
  }
}

/** A button that asks for the format, then saves the IDs at `path`. */
export function idsButton(
  path,
  name,
  { text = "Download the IDs", tone = "primary", families = false } = {},
) {
  const body = (close) => {
    const format = field.choice("format", "Format", FORMATS);
    const column = (each) => field.when(format, (value) => value !== "txt", each);
    const fields = [
      format,
      column(field.text("id_header", "Name of the ID column", { value: "Control Number" })),
      column(
        field.text("tag_column", "Tag column", {
          optional: true,
          hint: "If named, it holds Yes on every row.",
        }),
      ),
      families && field.tick("include_family", "Add each document’s family"),
    ];
    const action = (options) =>
      save(withQuery(path, options), `${name}.${options.format}`).then(() => close());
    return form({ fields, submit: "Download", writes: false, action });
  };
  return h("button", { type: "button", class: tone, onclick: () => dialog(text, null, body) }, text);
}
