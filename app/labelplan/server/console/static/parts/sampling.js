// Samples, in the console's words.

import { noted } from "../ui/blocks.js";
import * as format from "../ui/format.js";
import { limitsOf } from "./values.js";

export const sampleName = (sample) => sample.name ?? `Sample of ${format.documents(sample.size)}`;

export const marginOf = (sample) => `±${format.percent(sample.expected_margin, "ceil")}`;

export function designOf({ stratify_by: by, strata }) {
  if (!by) return strata.length > 1 ? "Stratified by volume" : "Simple random";
  return `Stratified by ${by.field ?? (by.clusters ? "subject" : "score")}`;
}

export const summaryOf = (sample) =>
  [
    designOf(sample),
    ...limitsOf(sample.population),
    sample.extends && `enlarged from ${format.count(sample.stages.at(-2))}`,
    sample.stale && "the corpus has changed since",
  ]
    .filter(Boolean)
    .join(" · ");

export const stratumName = (stratum) => noted(stratum.name || "Blank", stratum.terms?.join(", "));
