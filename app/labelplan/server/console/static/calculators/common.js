// What the calculators' forms share.
//
// A calculator is `{title, note, fields(), example, request(values)?, show(answer, request, currency),
// counts(request, answer)?, approximation(answer, request)?}`. `counts` is the sentence that gives the statement its counts.

import { post } from "../ui/api.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { grid } from "../ui/grid.js";

export const ask = (name, request) => post(`/v1/calc/${name}`, request);

export const count = (name, label, options) => field.count(name, label, { half: true, ...options });
export const rate = (name, label, options) => field.rate(name, label, { half: true, ...options });
export const target = (options) => rate("target", "Recall target", { least: 0.1, ...options });
export const only = (source, values, ...fields) =>
  fields.map((each) => field.when(source, (value) => values.includes(value), each));

const SIDES = [
  ["two", "Two-sided"],
  ["lower", "At least"],
  ["upper", "At most"],
];
export const sides = (value) => field.choice("sides", "Limits", SIDES, { value, half: true });

/** The fields of one random sample. */
export const sampleFields = (population, options) => [
  count("population", population, options),
  count("sample", "Sampled"),
  count("hits", "Relevant in sample"),
];

export const strataField = (name, label, options) =>
  grid(
    name,
    label,
    () => [field.text("name", "Stratum", { optional: true }), ...sampleFields("Documents")],
    options,
  );

export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

/** A sample in words: "3 relevant in a random sample of 2,400 from 900,000 documents". */
export function drawn({ hits, sample, population }) {
  const source = population ? ` from ${format.documents(population)}` : " documents";
  return `${format.count(hits)} relevant in a random sample of ${format.count(sample)}${source}`;
}

export const drawnInStrata = (strata) =>
  strata.map((each) => drawn(each) + (each.name ? ` (${each.name})` : "")).join("; ");

/** The limits that carry the confidence. */
export function limits({ low, high }, which) {
  if (which === "lower") return `at least ${format.percent(low, "floor")}`;
  return which === "upper" ? `at most ${format.percent(high, "ceil")}` : format.bounds({ low, high });
}

/** The limits by another method, as an `approximation`. */
export const byMethod = (name, method, title, why) => async (_, request) => {
  const answer = await ask(name, { ...request, method });
  return { title, value: format.sentence(limits(answer, answer.sides)), why };
};

export const WALD_FAILS =
  "It takes the count to be normally distributed. With few relevant documents it is not, and these limits miss the truth more often than the confidence allows.";
