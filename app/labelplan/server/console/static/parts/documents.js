// A document's text on screen. The service writes each reading to the audit log.

import { get, Problem, withQuery } from "../ui/api.js";
import { facts, notice } from "../ui/blocks.js";
import { dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { explain } from "../ui/messages.js";

// A text can be megabytes long, which would freeze the tab unasked.
const FIRST_CHARACTERS = 100_000;

export async function getDocument(corpusId, id) {
  try {
    return (await get(withQuery(`/v1/corpora/${corpusId}/documents`, { id, include_text: true }))).items[0];
  } catch (problem) {
    if (problem.status !== 422) throw problem;
    throw new Problem({ status: 422, detail: "The corpus has no such document. It may have been removed." });
  }
}

export function textOf({ text }) {
  if (!text.trim())
    return notice("caution", "This document has no text here. Open it in your review platform.");
  const body = h("div.document-text", { dir: "auto" }, text.slice(0, FIRST_CHARACTERS));
  const onclick = ({ target }) => {
    fill(body, text);
    target.remove();
  };
  const all = `Show all ${format.count(text.length)} characters`;
  return [body, text.length > FIRST_CHARACTERS && h("button", { type: "button", onclick }, all)];
}

export const fieldsOf = ({ fields }) => facts(...Object.entries(fields).filter(([, value]) => value));

export function openDocument(corpusId, id) {
  const place = h("div.stack.document", { tabindex: 0 }, h("progress", { "aria-label": "Loading" }));
  getDocument(corpusId, id).then(
    (found) => fill(place, textOf(found), fieldsOf(found)),
    (problem) => fill(place, notice("bad", explain(problem))),
  );
  return dialog(id, "Each reading of a text goes in the audit log.", () => place, {
    wide: true,
    leave: "Close",
  });
}

/** An ID that opens its document. */
export const documentButton = (corpusId, id) =>
  h("button.quiet.document-id", { type: "button", onclick: () => openDocument(corpusId, id) }, id);

export const documentList = (corpusId, ids) =>
  h(
    "ul.ids",
    ids.map((id) => h("li", documentButton(corpusId, id))),
  );
