// The recall that counts prove, the sample that would prove a target, and whether to stop.

import { table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import {
  ask,
  byMethod,
  count,
  drawn,
  drawnInStrata,
  limits,
  only,
  rate,
  sampleFields,
  sides,
  strataField,
  target,
  WALD_FAILS,
} from "./common.js";

const found = () => count("found", "Relevant found");
const foundIn = (request) => `${format.documents(request.found)} had been found relevant`;

const DESIGNS = [
  ["elusion", "The discard pile", "Every produced document is taken to be relevant."],
  ["sampled", "The production and the discard pile"],
  ["prevalence", "The whole corpus", "Count as found only the documents outside the sample."],
];
const byWald = byMethod("recall", "wald", "Wald approximation", WALD_FAILS);
const byWilson = byMethod(
  "recall",
  "wilson",
  "Wilson approximation",
  "It holds its confidence on average over all rates, but not at each one.",
);

export const recall = {
  title: "Recall",
  note: "The recall that you can claim from a random sample.",
  fields() {
    const design = field.choice("design", "What was sampled", DESIGNS);
    return [
      design,
      only(design, ["sampled"], strataField("produced", "Production", { rows: 1 })),
      only(design, ["elusion", "sampled"], strataField("discarded", "Discard pile", { rows: 1 })),
      only(design, ["prevalence"], ...sampleFields("Documents")),
      only(design, ["elusion", "prevalence"], found()),
      sides("lower"),
    ];
  },
  example: { design: "elusion", found: "8,000", discarded: [["", "900,000", "2,400", "3"]] },
  request: ({ population, sample, hits, ...values }) =>
    values.design === "prevalence" ? { ...values, prevalence: { population, sample, hits } } : values,
  show: (answer) => ({
    figures: [
      [
        "Recall",
        format.sentence(limits(answer, answer.sides)),
        `Estimate ${format.percent(answer.estimate)}`,
      ],
      ["Relevant missed", `About ${format.count(answer.missed_estimate)}`],
    ],
  }),
  counts(request) {
    const { design, produced, discarded, prevalence } = request;
    if (design === "prevalence") return `${foundIn(request)}, and the corpus gave ${drawn(prevalence)}.`;
    const first = design === "sampled" ? `The production gave ${drawnInStrata(produced)}` : foundIn(request);
    return `${first}, and the discard pile gave ${drawnInStrata(discarded)}.`;
  },
  approximation: (answer, request) => (request.design === "prevalence" ? byWilson : byWald)(answer, request),
};

export const recallPlan = {
  title: "Sample for a target",
  note: "How much of the discard pile to read, to prove a recall target.",
  fields: () => [
    found(),
    count("discarded", "Discard pile"),
    target(),
    rate("expected_recall", "Recall you expect", { least: 0.1, most: 1 }),
    rate("power", "Chance of passing", { value: "80%", least: 0.5 }),
    count("attempts", "Attempts", { value: "1" }),
  ],
  example: { found: "8,000", discarded: "900,000", target: "75%", expected_recall: "90%" },
  show: ({ size, max_hits, review_further, confidence_per_attempt }, { attempts }) => ({
    figures: [
      ["Documents to sample", format.count(size)],
      ["Relevant allowed", format.count(max_hits)],
      attempts > 1 && [
        "Confidence an attempt",
        format.percent(confidence_per_attempt, "ceil"),
        "Judge each one at this, under Recall",
      ],
    ],
    details:
      review_further.length > 0 &&
      table(
        review_further,
        ["If you first find", (each) => `${format.count(each.more_found)} more`],
        ["To sample", (each) => format.count(each.size), "number"],
        ["Reads saved", (each) => format.count(each.documents_saved), "number"],
      ),
  }),
  counts: (request) => `${foundIn(request)}.`,
  async approximation(_, { discarded, confidence }) {
    const customary = await ask("sample-size", {
      margin: 0.02,
      population: discarded,
      confidence,
      method: "clt",
    });
    return {
      title: "Customary ±2% sample",
      value: format.count(customary.size),
      why: "It measures the discard pile’s richness, by the normal approximation. It takes no account of the target or of what was found, so it may prove too little or cost too much.",
    };
  },
};

const RULES = [
  ["sequential", "Sequential", "The discard pile is read in a random order, and you may ask at any time."],
  ["qbcb", "QBCB", "Relevant documents were drawn at random beforehand, and kept from the review."],
];

export const stopping = {
  title: "Stopping",
  note: "Whether the review has proved its target, and may stop.",
  fields() {
    const method = field.choice("method", "Rule", RULES);
    return [
      method,
      only(method, ["sequential"], found(), ...sampleFields("Discard pile")),
      only(method, ["qbcb"], count("positives", "Relevant drawn"), count("met", "Met by the review")),
      target(),
    ];
  },
  example: {
    method: "sequential",
    found: "8,000",
    population: "900,000",
    sample: "1,500",
    hits: "0",
    target: "75%",
  },
  request: ({ population, sample, hits, ...values }) =>
    values.method === "sequential" ? { ...values, discarded: { population, sample, hits } } : values,
  show: ({ stop, low, remaining, method }) => ({
    figures: [
      ["May the review stop?", stop ? "Yes" : "No"],
      low !== null && ["Recall", `At least ${format.percent(low, "floor")}`],
      !stop &&
        remaining !== null && [
          method === "qbcb" ? "Still to meet" : "Still to read",
          format.count(remaining),
          method === "sequential" && "if none of them is relevant",
        ],
    ],
  }),
  counts: (request) =>
    request.discarded
      ? `${foundIn(request)}, and the discard pile gave ${drawn(request.discarded)}.`
      : `The review has met ${format.count(request.met)} of ${format.count(request.positives)} relevant documents drawn at random.`,
  approximation: ({ estimate }) => ({
    title: "Point estimate",
    value: format.percent(estimate),
    why: "It has no confidence level. A review that stops as soon as the estimate reaches the target is often short of it.",
  }),
};
