// Uploading a coding overlay, to a review or to a validation.

import { post } from "../ui/api.js";
import { card, facts, notice } from "../ui/blocks.js";
import { dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { multipart, run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";
import { faultList } from "./faults.js";

const MEANINGS = [
  ["positive", "Relevant"],
  ["negative", "Not relevant"],
  ["neutral", "Undecided"],
];

/** What an upload did, such as "40 added, 2 changed". */
export function receipt(counts) {
  const kinds = {
    added: "added",
    changed: "changed",
    cleared: "withdrawn",
    unchanged: "unchanged",
    blank: "blank",
  };
  const parts = Object.entries(kinds).map(
    ([name, word]) => counts[name] && `${format.count(counts[name])} ${word}`,
  );
  return parts.filter(Boolean).join(", ") || "no rows";
}

/** In place of the API's message, which quotes rows and lists every coding value. */
function badRows(problem) {
  const [first] = problem.faults;
  const advice =
    "IDs must match exactly. A new code can be added under “Coding values” on the review’s page.";
  const onclick = () => dialog("Bad rows", advice, () => faultList(problem), { wide: true, leave: "Close" });
  return notice(
    "bad",
    h("strong", `Nothing was recorded: the file has ${format.plural(problem.fault_count, "fault")}`),
    h("p", `Row ${first.row}: ${first.message}`),
    h("button.quiet", { type: "button", onclick }, "See the bad rows"),
  );
}

/** `send(body, status)` posts the file, and returns the counts of what it did. */
export function codingForm(send, more) {
  const file = field.file("file", "Coding file", {
    hint: "An export with a column of IDs and a column of codes: CSV, DAT or Excel.",
  });
  const columns = [
    field.choice("id_column", "ID column", []),
    field.choice("value_column", "Coding column", []),
  ];
  // The columns are asked for only when the service cannot tell them.
  function offerColumns(names = []) {
    for (const column of columns) {
      column.offer([["", "Automatic"], ...names.map((name) => [name, name])]);
      column.node.hidden = !names.length;
    }
  }
  offerColumns();
  file.control.addEventListener("change", () => offerColumns());

  async function action({ file: chosen, ...options }, status) {
    const counts = await send(multipart({ file: chosen }, options), status);
    refresh(`${chosen.name} was recorded: ${receipt(counts)}.`);
  }
  function onRefusal(problem, status) {
    if (problem?.columns && columns[0].node.hidden) offerColumns(problem.columns);
    if (problem?.faults) fill(status, badRows(problem));
  }
  const optional = { optional: true, half: true, placeholder: "Automatic" };
  return form({
    fields: [file, columns],
    more: [field.text("sheet", "Sheet", optional), field.count("header_row", "Header row", optional), more],
    submit: "Upload the coding",
    tone: "plain",
    action,
    onRefusal,
  });
}

function valuesDialog(review) {
  const path = `/v1/reviews/${review.id}`;
  const known = h("div");
  const show = ({ coding }) =>
    fill(
      known,
      facts(...MEANINGS.map(([meaning, label]) => [label, [...coding[meaning], meaning].join("; ")])),
    );
  async function action({ value, meaning }) {
    show(Object.assign(review, await post(`${path}/coding`, { [meaning]: [value] })));
    return notice("good", `“${value}” was added.`);
  }
  const fields = [
    field.text("value", "Another value", { half: true }),
    field.choice("meaning", "It means", MEANINGS, { half: true }),
  ];
  show(review);
  const note =
    "What a cell of a coding file may hold, in any letter case. A value keeps its meaning for good.";
  dialog("Coding values", note, () => [known, form({ fields, submit: "Add the value", action })], {
    leave: "Close",
  });
}

export function reviewCodingCard(review) {
  const send = (body, status) => run(`/v1/reviews/${review.id}/labels`, body, status);
  const values = h(
    "div.inline",
    h("button.quiet", { type: "button", onclick: () => valuesDialog(review) }, "Coding values"),
  );
  return card(
    "Upload coding",
    null,
    values,
    codingForm(send, field.tick("blank_clears", "A blank cell withdraws the document’s label")),
  );
}
