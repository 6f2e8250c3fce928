// A validation's design and standing, in the console's words.

import { badge } from "../ui/blocks.js";
import * as format from "../ui/format.js";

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
export function recallBound({ recall, target_recall }) {
  const shown = format.percent(recall.low, "floor");
  return recall.reaches_target && parseFloat(shown) / 100 < target_recall
    ? format.level(target_recall)
    : shown;
}
