// A review in parts: over time, by reviewer, and by a field such as the custodian.

import { lineChart } from "../charts/lines.js";
import { badge, capped, card, link, noted, table } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import * as kept from "../ui/kept.js";
import { getProof } from "./proof.js";

const [MOST_GROUPS, SHORT_TABLE] = [200, 8];

function fitted(rows, ...columns) {
  const node = table(rows, ...columns);
  return rows.length > SHORT_TABLE ? capped(node) : node;
}

export function gainCard({ gain }) {
  const points = gain.map(({ read, found }) => ({ x: read, y: found }));
  const chart = lineChart({
    x: { label: "Documents read", format: format.count, whole: true },
    y: { label: "Relevant found", format: format.count, min: 0, whole: true },
    series: [{ name: "Relevant found", tone: 0, dots: points.length < 30, points }],
    height: "15rem",
  });
  return card("Gain curve", "It flattens as the relevant documents run out, but proves nothing.", chart);
}

export function reviewersCard(reviewers) {
  const name = ({ reviewer }) => {
    // Adopted labels are signed with their validation's ID.
    if (/^validation_[0-9a-f]+$/.test(reviewer)) return link(`/validations/${reviewer}`, "A validation");
    return reviewer === "(copy)" ? "Shared with copies" : (reviewer ?? "No name given");
  };
  const wrong = ({ error_rate: rate }) => rate && `Error rate ${format.bounds(rate)}`;
  const rows = fitted(
    reviewers,
    [
      "Reviewer",
      (each) => noted([name(each), " ", each.stands_out && badge("caution", "Stands out")], wrong(each)),
    ],
    [
      "Labels",
      (each) => noted(format.count(each.labels), each.final > 0 && `${format.count(each.final)} final`),
      "number",
    ],
    [
      "Overturned",
      (each) => each.checked > 0 && `${format.count(each.overturned)} of ${format.count(each.checked)}`,
      "number",
    ],
  );
  const note = "Checks seek out errors, so the share overturned is no error rate.";
  return reviewers.length > 0 && card("Reviewers", reviewers.some((each) => each.checked) && note, rows);
}

/** The field last chosen for this review, or else the custodian's. */
export const groupField = ({ id, corpus: { fields } }) =>
  fields.find((name) => name === kept.recall(`groups ${id}`)) ??
  fields.find((name) => /^(all |primary )?custodians?$/i.test(name));

export function groupsCard(review, proof) {
  const place = h("div.stack");
  const show = ({ groups }) =>
    fill(
      place,
      groups &&
        fitted(
          groups,
          [by.read(), (each) => each.value || "Blank"],
          ["Documents", (each) => format.count(each.documents), "number optional"],
          ["Relevant found", (each) => format.count(each.produced), "number"],
          [
            "Recall, at least",
            // With nothing found, recall is 0% or 100% by whether one miss is possible, which tells nothing.
            ({ produced, recall }) =>
              produced ? format.percent(recall.low, "floor") : h("small", "None found"),
            "number wraps",
          ],
          [
            "Best estimate",
            ({ produced, recall }) =>
              produced > 0 && recall.estimate !== null && format.wholePercent(recall.estimate),
            "number muted",
          ],
        ),
      groups?.length === MOST_GROUPS && h("small", `Only the ${MOST_GROUPS} commonest values are listed.`),
    );
  const names = review.corpus.fields.map((name) => [name, name]);
  const by = field.choice("by", "By", [["", "No field"], ...names], { value: groupField(review) });
  by.node.classList.add("inline");
  by.control.addEventListener("change", async () => {
    const name = by.read();
    kept.keep(`groups ${review.id}`, name);
    fill(place);
    const grouped = await getProof(review.id, { by: name });
    if (name === by.read()) show(grouped);
  });
  show(proof);
  const note = "Each limit allows for all the misses being that group’s own, so a small group’s is low.";
  return names.length > 0 && card("Recall by group", note, by.node, place);
}
