// What the service says, in the console's words.
//
// An error with a known `code` gets a sentence of the console's own, made from its `values`.
// Any other message marks the API's names, as `name` or options.name, and each is shown by its label.

import * as format from "./format.js";
import { nameOf } from "./names.js";

const MARK = /(`[^`]+`|\boptions\.\w+)/;

// `write` puts a value as its field would. The codes with underscores are Pydantic's.
const SENTENCES = {
  missing: () => "Fill this in.",
  greater_than: ({ gt }, write) => `This must be above ${write(gt)}.`,
  greater_than_equal: ({ ge }, write) => `This must be at least ${write(ge)}.`,
  less_than: ({ lt }, write) => `This must be below ${write(lt)}.`,
  less_than_equal: ({ le }, write) => `This must be at most ${write(le)}.`,
  string_too_short: () => "Fill this in.",
  string_too_long: ({ max_length }) => `Keep this to ${format.plural(max_length, "character")}.`,
  too_short: ({ min_length }) => `Give at least ${format.count(min_length)}.`,
  too_long: ({ max_length }) => `Give at most ${format.count(max_length)}.`,
  "hits-above-sample": ({ hits, sample }) =>
    `A sample of ${format.count(sample)} cannot hold ${format.count(hits)} relevant documents.`,
  "sample-above-population": ({ sample, population }) =>
    `A sample of ${format.count(sample)} cannot be drawn from ${format.documents(population)}.`,
  "target-out-of-reach": ({ expected_recall, target }) =>
    `No sample can be expected to prove ${format.level(target)} when recall is ${format.percent(expected_recall)}. ` +
    "Review further, or lower the target.",
  "precision-out-of-reach": ({ expected_precision, target_precision }) =>
    `No sample can be expected to prove ${format.level(target_precision)} when precision is ${format.percent(expected_precision)}. ` +
    "Check the produced documents first, or lower the target.",
  "production-not-all-relevant": ({ false_hits }) =>
    `An earlier validation shows that at least ${format.count(false_hits)} produced documents are not relevant. ` +
    "Correct their coding, or choose a design that samples the production too.",
  "margin-out-of-reach": ({ margin }) => `These strata allow ±${format.percent(margin, "ceil")} at best.`,
  "same-name": ({ first, second }) =>
    `Rows ${first + 1} and ${second + 1} have the same name. Merge or rename them.`,
  "tiers-need-totals": () => "With reviewer tiers, fill in “Documents” and “Recall target” too.",
  "tiers-fall-short": () =>
    "These tiers cannot reach it. Lower it, or raise a tier’s capacity or the share that it catches.",
  "texts-needed": () =>
    "The load file holds paths to text files. Choose a ZIP of those files here, then upload again.",
  "model-needed": ({ needed, relevant }) =>
    `A forecast needs ${format.documents(needed)} coded relevant outside the control sets, and has ${relevant}. Code a batch first.`,
  "sample-needed": ({ unlabeled }) =>
    unlabeled
      ? `A forecast needs a random sample that is coded in full, and the nearest lacks ${format.plural(unlabeled, "label")}. The Richness tab has their IDs.`
      : "A forecast needs a random sample of all the review’s documents, coded in full. Draw or enlarge one on the corpus’s Samples tab.",
  "job-running": () =>
    "Documents or labels are still being loaded. Wait until that has ended, then try again.",
};

const nameIn = (mark) => mark.replaceAll("`", "").split(".").at(-1);

/** Those of `fields` that a message marks. */
export function namedIn(message, fields) {
  const marks = message.split(MARK).filter((_, at) => at % 2);
  return fields.filter((field) => marks.some((mark) => nameIn(mark) === field.name));
}

/** A message, note or warning of the service, with each marked name as the label that `fields` give it. */
export function labelled(message, fields = []) {
  const label = (mark) => {
    // A command or a formula is marked too, and stays as it is.
    if (/[^\w.`]/.test(mark)) return mark.slice(1, -1);
    return fields.find((field) => field.name === nameIn(mark))?.label ?? nameOf(nameIn(mark));
  };
  return message
    .split(MARK)
    .map((part, at) => (at % 2 ? `“${label(part)}”` : part))
    .join("");
}

/** The faults of a problem, each `{code, field, values, message}`. */
export function faultsOf({ errors, code, field, values, detail }) {
  const lead = `${field}: `;
  const message = detail.startsWith(lead) ? detail.slice(lead.length) : detail;
  return errors ?? [{ code, field, values, message }];
}

/** One fault as a sentence. `write` is that of its field. */
export function sentenceFor({ code, values, message }, fields, write = format.exact) {
  if (Object.hasOwn(SENTENCES, code)) return SENTENCES[code](values ?? {}, write);
  return labelled(message, fields);
}

/** A whole problem, for a place that has no field to mark. */
export function explain(problem, fields = []) {
  const tell = (fault) => {
    const sentence = sentenceFor(fault, fields);
    const name = fault.field?.match(/(\w+)(\[\d+\])*$/)?.[1];
    return name && name !== "body" ? `${labelled(`\`${name}\``, fields)}: ${sentence}` : sentence;
  };
  return faultsOf(problem).map(tell).join(" ");
}
