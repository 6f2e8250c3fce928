// A claim's terms and standing, in the console's words.

import { withQuery } from "../ui/api.js";
import { badge, notice } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { labelled } from "../ui/messages.js";

export const DESIGNS = [
  ["two_sided", "Both sides", "Produced and discarded documents mixed. The usual choice."],
  ["elusion", "Discard pile", "Only what will not be produced. It takes the production on trust."],
  ["blind", "Blind", "500 produced, 500 rejected and 2,000 unread documents, as some protocols order."],
  ["sequential", "Sequential", "Read the discard pile in random order, and stop once the target is proved."],
];

export const designName = (design) => DESIGNS.find(([name]) => name === design)[1];

export function statusBadge({ status, outcome, stale }) {
  if (status === "awaiting_labels") return badge("caution", "Awaiting coding");
  if (status === "passed" && stale) return badge("caution", "Passed, but stale");
  return status === "passed"
    ? badge("good", "Passed")
    : badge("bad", outcome === "abandoned" ? "Abandoned" : "Not proved");
}

/** Rounded down, but never below a target that it reaches. */
export function lowerLimit(low, target, reaches = low >= target) {
  const shown = format.percent(low, "floor");
  return reaches && parseFloat(shown) / 100 < target ? format.level(target) : shown;
}

export const recallBound = ({ recall, target_recall }) =>
  lowerLimit(recall.low, target_recall, recall.reaches_target);

/** The fields that a proof and a validation share beyond recall, starting from `terms`. */
export function strictTerms({ target_precision, sensitivity = 1, second_look } = {}) {
  const rate = (name, label, value, options) =>
    field.rate(name, label, { value: value && format.level(value), optional: true, least: 0.1, ...options });
  return {
    precision: rate("target_precision", "Precision target", target_precision, {
      placeholder: "None",
      hint: "The share of the production that must be relevant.",
    }),
    sensitivity: rate("sensitivity", "Misses that the reader recognises", sensitivity < 1 && sensitivity, {
      most: 1,
      placeholder: "All",
      hint: "The claim then assumes no more than this, and takes more labels.",
    }),
    secondLook: field.tick("second_look", "Each error found gets a second look", { value: second_look }),
  };
}

export const cautionsOf = ({ cautions }) =>
  cautions.length > 0 &&
  notice(
    "caution",
    cautions.map((caution) => h("p", labelled(caution))),
  );

/** Where a validation lists the documents to read next, and whether they are read for a second time. */
export function awaited({ ids_url, progress, size, labeled, awaiting_second_look }) {
  if (awaiting_second_look > 0 && (progress || labeled === size))
    return { idsPath: withQuery(ids_url, { second_look: true }), final: true };
  // A sequential draw is the whole pile, of which only the start is wanted.
  const limit = progress && Math.max(1, (progress.needed ?? size) - progress.prefix);
  return { idsPath: withQuery(ids_url, { unlabeled: true, limit }), final: false };
}
