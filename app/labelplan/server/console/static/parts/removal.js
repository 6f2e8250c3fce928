// Erasing documents, for a clawback or a mistaken import. A dry run always comes first.

import { card, facts, figures, noted, notice, table } from "../ui/blocks.js";
import { confirmed, dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";
import { Mistyped } from "../ui/numbers.js";
import { documentList } from "./documents.js";
import { saveButton } from "./downloads.js";
import { fieldAndValues, getProfile, shownWhen } from "./values.js";

const LISTED = 20;

function idsField() {
  const box = h("textarea", { rows: 4, spellcheck: "false" });
  const read = () => {
    const ids = box.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    if (!ids.length) throw new Mistyped("Fill this in.");
    return ids;
  };
  return field.field("ids", "IDs", box, read, { hint: "One on each line." });
}

const idsLink = ({ ids_url }, text) =>
  saveButton(text, `${ids_url}?format=txt`, "removal.txt", "button.quiet");

function consequences(trial) {
  const staying = ({ count, ids }, one, many) =>
    count > 0 &&
    notice(
      "caution",
      h(
        "p",
        `${format.plural(count, one, many)} will stay, unless listed too.`,
        count > LISTED && ` These are the first ${LISTED}.`,
      ),
      documentList(trial.corpus_id, ids.slice(0, LISTED)),
    );
  const coded = ({ review_name, positive, negative }) => [
    review_name,
    `${format.count(positive)} coded relevant, ${format.count(negative)} not relevant`,
  ];
  const coding = trial.coding.filter(({ positive, negative }) => positive + negative > 0);
  return [
    figures(
      ["To erase", format.count(trial.size), idsLink(trial, "Download their IDs")],
      ["Left in the corpus", format.count(trial.document_count)],
    ),
    coding.length > 0 && facts(...coding.map(coded)),
    coding.some(({ positive }) => positive > 0) &&
      notice(
        "caution",
        "What is erased no longer counts as found, so a proved target may need more reading.",
      ),
    staying(trial.exact_copies, "exact copy", "exact copies"),
    staying(trial.family_members, "family member"),
  ];
}

async function removalDialog(corpus) {
  const [path, profile] = [`/v1/corpora/${corpus.id}/removals`, await getProfile(corpus.id)];
  const by = field.choice("by", "Which documents", [
    ["ids", "A list of IDs"],
    ["field", "Those with certain values"],
  ]);
  const fields = [
    by,
    field.when(by, (value) => value === "ids", idsField()),
    shownWhen(
      by,
      (value) => value === "field",
      fieldAndValues(profile, ["name", "Field"], ["values", "Values"]),
    ),
    field.text("reason", "Reason", { hint: "Reports print it, so do not quote the documents." }),
  ];
  async function action({ ids, name, values, reason }, status) {
    const request = { population: ids ? { ids } : { where: { [name]: values } }, reason };
    const trial = await run(path, { ...request, dry_run: true }, status);
    fill(status);
    const question = {
      title: `Erase ${format.documents(trial.size)}?`,
      note: "Texts and fields go for good, and their labels are withdrawn. Every claim will disclose the removal.",
      details: consequences(trial),
      agree: "Erase for good",
      danger: true,
    };
    if (await confirmed(question))
      refresh(
        `${format.plural((await run(path, request, status)).size, "document was", "documents were")} erased.`,
      );
  }
  dialog("Remove documents", "For a clawback, or a mistaken import.", () =>
    form({ fields, submit: "See what would go", action }),
  );
}

export const removalButton = (corpus) =>
  h(
    "button.quiet.danger.writes",
    { type: "button", onclick: () => removalDialog(corpus) },
    "Remove documents",
  );

export function removalsCard(all) {
  const removals = all.filter((each) => !each.dry_run);
  const rows = table(
    removals,
    ["Reason", (each) => noted(each.reason ?? "None given", format.date(each.created_at))],
    ["Documents", (each) => noted(format.count(each.size), idsLink(each, "IDs")), "number"],
    ["Ever coded relevant", (each) => format.count(each.ever_relevant), "number"],
  );
  return removals.length > 0 && card("Removals", null, rows);
}
