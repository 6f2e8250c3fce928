// Recording coding, in a review or a validation. A dry run always shows first what would happen.

import { get, post, remove, withQuery } from "../ui/api.js";
import { card, facts, figures, notice } from "../ui/blocks.js";
import { confirmed, dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { run } from "../ui/jobs.js";
import { explain, labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";
import { faultList } from "./faults.js";
import { withFiles } from "./files.js";

export const MEANINGS = [
  ["positive", "Relevant"],
  ["negative", "Not relevant"],
  ["neutral", "Undecided"],
];
const EFFECTS = {
  added: "added",
  changed: "changed",
  confirmed: "confirmed",
  cleared: "withdrawn",
  protected: "passed over for a final label",
  unchanged: "unchanged",
  blank: "blank",
  copies: "passed on to copies",
};
const TIERS = [
  ["first", "First-pass reviewers", "A check or a random round may overturn these labels."],
  ["final", "The final reader", "The proof takes these labels as correct."],
];

/** What an upload did, such as "40 added, 2 changed". */
export function receipt(counts) {
  const parts = Object.entries(EFFECTS).map(
    ([name, word]) => counts[name] && `${format.count(counts[name])} ${word}`,
  );
  return parts.filter(Boolean).join(", ") || "no rows";
}

/**
 * Whether the user agrees to what a dry run reported. `expected` is how many documents were handed out.
 * A `blind` reader is not told how the labels compare with earlier ones.
 */
export function agreesTo(trial, { title = "Record this coding?", note, expected, blind } = {}) {
  const { read, file, final, completes } = trial;
  const all = read.positive + read.negative + read.neutral;
  const details = [
    figures(
      ...MEANINGS.map(
        ([meaning, label]) =>
          (meaning !== "neutral" || read.neutral > 0) && [label, format.count(read[meaning])],
      ),
    ),
    !blind &&
      facts(
        ["File", file?.name],
        ["Column read", file?.value_column],
        ["Labels", receipt(trial)],
        ["Coded relevant afterwards", trial.counts && format.count(trial.counts.positive)],
      ),
    file &&
      all > 1 &&
      all === read.positive &&
      notice("caution", "Every row reads as relevant. Check that this column is the coding, and not a tag."),
    all > expected &&
      notice(
        "caution",
        `The file codes ${format.documents(all)}, but the batch has ${format.count(expected)}.`,
      ),
    final &&
      notice("caution", "These labels are final. Only another final label replaces one, on the record."),
    completes && notice("caution", h("strong", "This completes the sample, and the verdict is final.")),
  ];
  return confirmed({ title, note: note ?? "Nothing is recorded yet.", details, agree: "Record the coding" });
}

/** In place of the API's message, which quotes rows and lists every coding value. */
function badRows(problem) {
  const [first] = problem.faults;
  const advice =
    "IDs must match exactly. A new code can be added under “Coding values” on the review’s Coding tab.";
  const onclick = () => dialog("Bad rows", advice, () => faultList(problem), { wide: true, leave: "Close" });
  return notice(
    "bad",
    h("strong", `Nothing was recorded: the file has ${format.plural(problem.fault_count, "fault")}`),
    h("p", `Row ${first.row}: ${labelled(first.message)}`),
    h("button.quiet", { type: "button", onclick }, "See the bad rows"),
  );
}

/** `send(body, status)` posts the file, and returns its receipt. `fixed` options go with every file. */
export function codingForm(send, { fields, more, fixed, expected } = {}) {
  const file = field.file("file", "Coding file", {
    hint: "An export with a column of IDs and a column of codes: CSV, DAT or Excel.",
  });
  const optional = { optional: true, half: true, placeholder: "Automatic" };
  const typedColumn = field.text("value_column", "Header of the codes", { ...optional, half: false });
  const columns = [
    field.choice("id_column", "ID column", []),
    field.choice("value_column", "Coding column", []),
  ];
  // The service lists the columns only when it cannot tell them.
  function offerColumns(names = []) {
    for (const column of columns) {
      column.offer([["", "Automatic"], ...names.map((name) => [name, name])]);
      column.node.hidden = !names.length;
    }
    typedColumn.node.hidden = names.length > 0;
  }
  offerColumns();
  file.control.addEventListener("change", () => offerColumns());

  async function action({ file: chosen, tier, ...typed }, status) {
    const options = { ...typed, final: tier === "final", ...fixed };
    const trial = await send(await withFiles([file], { ...options, dry_run: true }), status);
    fill(status);
    if (!(await agreesTo(trial, { expected }))) return;
    refresh(`${chosen.name} was recorded: ${receipt(await send(await withFiles([file], options), status))}.`);
  }
  function onRefusal(problem, status) {
    if (problem?.columns && columns[0].node.hidden) {
      offerColumns(problem.columns);
      // Again, so that it names the fields that are now on show.
      fill(status, notice("bad", h("p", explain(problem, columns))));
    }
    if (problem?.faults) fill(status, badRows(problem));
  }
  return form({
    fields: [file, columns, fields],
    more: [
      typedColumn,
      field.text("sheet", "Sheet", optional),
      field.count("header_row", "Header row", optional),
      more,
    ],
    submit: "Upload the coding",
    tone: "plain",
    action,
    onRefusal,
  });
}

/** With a `batch`, the labels are of the tier that it needs. */
export function reviewCodingForm(review, batch) {
  const send = (body, status) => run(`/v1/reviews/${review.id}/labels`, body, status);
  return codingForm(send, {
    fields: [
      !batch && field.choice("tier", "Coded by", TIERS),
      field.text("reviewer", "Reviewer’s name", { optional: true, placeholder: "Optional" }),
    ],
    more: [
      field.text("reviewer_column", "Header of the reviewers’ names", { optional: true }),
      field.tick("blank_clears", "A blank cell withdraws the document’s label"),
    ],
    fixed: batch && { final: batch.needs_final },
    expected: batch?.size,
  });
}

function valuesDialog(review) {
  const path = `/v1/reviews/${review.id}`;
  const known = h("div");
  const show = () =>
    fill(
      known,
      facts(...MEANINGS.map(([meaning, label]) => [label, review.coding[meaning].join("; ") || "None"])),
    );
  async function action({ value, meaning }) {
    if (meaning === "drop") await remove(withQuery(`${path}/coding`, { value }));
    else await post(`${path}/coding`, { [meaning]: [value] });
    review.coding = (await get(path)).coding;
    show();
    return notice("good", `“${value}” was ${meaning === "drop" ? "dropped" : "added"}.`);
  }
  const meanings = [["", "Choose"], ...MEANINGS, ["drop", "Nothing: drop it"]];
  const fields = [
    field.text("value", "Value", { half: true }),
    field.choice("meaning", "It means", meanings, { half: true, required: true }),
  ];
  show();
  const note =
    "What a cell of a coding file may hold, in any letter case. Once a label has used a value, it keeps its meaning for good.";
  dialog("Coding values", note, () => [known, form({ fields, submit: "Save the value", action })], {
    leave: "Close",
  });
}

export function reviewCodingCard(review) {
  const values = h("button.quiet", { type: "button", onclick: () => valuesDialog(review) }, "Coding values");
  return card("Upload coding", null, h("div.inline", values), reviewCodingForm(review));
}
