import { documentButton, openDocument } from "../parts/documents.js";
import { corpusSection, getCorpus } from "../parts/frames.js";
import { get, withQuery } from "../ui/api.js";
import { card, split, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";

const [PAGE, SHOWN_FIELDS] = [50, 4];

export default async function documents(id, { cursor, start = 0 }) {
  const [corpus, { items, next_cursor }] = await Promise.all([
    getCorpus(id),
    get(withQuery(`/v1/corpora/${id}/documents`, { limit: PAGE, cursor })),
  ]);
  const filled = corpus.fields.filter((name) =>
    items.some(({ fields }) => Object.hasOwn(fields, name) && fields[name]),
  );
  const column = (name, at) => [
    name,
    ({ fields }) => h("div.clipped.cell", fields[name]),
    at > 0 && "optional",
  ];
  const end = Number(start) + items.length;
  const path = `#/corpora/${id}/documents`;
  const paging = h(
    "div.row.apart",
    h(
      "small",
      `${format.count(Number(start) + 1)} to ${format.count(end)} of ${format.count(corpus.document_count)}`,
    ),
    h(
      "div.row",
      cursor && h("a.button", { href: path }, "First"),
      next_cursor && h("a.button", { href: withQuery(path, { cursor: next_cursor, start: end }) }, "Next"),
    ),
  );
  const rows = table(
    items,
    ["ID", (each) => documentButton(id, each.id)],
    ...filled.slice(0, SHOWN_FIELDS).map(column),
  );
  const finder = form({
    fields: [field.text("id", "Document ID")],
    submit: "Open it",
    writes: false,
    action: (wanted) => void openDocument(id, wanted.id),
  });
  const note = "An ID opens its text and all its fields.";
  return corpusSection(corpus, () =>
    split(card(null, null, rows, paging), card("Open a document", note, finder)),
  );
}
