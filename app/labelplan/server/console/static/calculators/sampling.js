// Before a sample is drawn, and once it is coded.

import { noted, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { grid } from "../ui/grid.js";
import {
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
  WALD_FAILS,
} from "./common.js";

const UNLIMITED = { optional: true, placeholder: "Unlimited" };
const margin = () => rate("margin", "Margin of error", { least: 0.001, most: 0.25 });
const plusOrMinus = (value) => `±${format.percent(value, "ceil")}`;

export const sampleSize = {
  title: "Sample size",
  note: "How many to sample for a margin of error, or the margin that a sample buys.",
  fields() {
    const given = field.choice(
      "given",
      "Size by",
      [
        ["margin", "Margin"],
        ["size", "Count"],
      ],
      { half: true },
    );
    return [
      given,
      only(given, ["margin"], margin()),
      only(given, ["size"], count("size", "Documents to sample")),
      count("population", "Documents", UNLIMITED),
      rate("prevalence", "Richness, at most", { value: "50%", least: 1e-6, most: 0.5 }),
    ];
  },
  example: { given: "margin", margin: "2%", population: "60,000" },
  request: ({ given, ...values }) => values,
  show: (answer, { size }) => ({
    figures: [
      size
        ? ["Margin of error", plusOrMinus(answer.margin)]
        : ["Documents to sample", format.count(answer.size)],
    ],
  }),
  approximation: ({ alternatives, margins }, { size }) => ({
    title: "Normal approximation",
    value: size ? plusOrMinus(margins.clt) : format.count(alternatives.clt),
    why: "Most online calculators give this. It fits a smooth curve to a count, so its margin can fall short of the confidence. The exact figure cannot.",
  }),
};

function richnessFigures(answer) {
  const [low, high] = [answer.count_low, answer.count_high];
  const counts = () =>
    ({
      two: format.span({ low, high }, format.count),
      lower: `At least ${format.count(low)}`,
      upper: `At most ${format.count(high)}`,
    })[answer.sides];
  return [
    [
      "Richness",
      format.sentence(limits(answer, answer.sides)),
      `Estimate ${format.percent(answer.estimate)}`,
    ],
    low !== null && ["Relevant documents", counts()],
  ];
}

export const interval = {
  title: "Richness",
  note: "The share of a set that is relevant, from a random sample of it.",
  fields: () => [sampleFields("Documents", UNLIMITED), sides("two")],
  example: { population: "60,000", sample: "2,400", hits: "120" },
  show: (answer) => ({ figures: richnessFigures(answer) }),
  counts: (request) => `The count was ${drawn(request)}.`,
  approximation: byMethod("interval", "wald", "Wald approximation", WALD_FAILS),
};

const SHARES = [
  ["proportional", "In proportion"],
  ["neyman", "Neyman", "More where richness is nearer 50% and labels are cheap."],
  ["equal", "Equally"],
];

export const allocation = {
  title: "Allocation",
  note: "How many to sample from each stratum.",
  fields() {
    const given = field.choice(
      "given",
      "Size by",
      [
        ["size", "Count"],
        ["margin", "Margin"],
        ["budget", "Budget"],
      ],
      { half: true },
    );
    const row = () => [
      field.text("name", "Stratum"),
      count("population", "Documents"),
      rate("prevalence", "Richness", { optional: true, least: 1e-6, most: 1, placeholder: "50%" }),
      field.money("cost", "Cost a label", { optional: true, placeholder: "1" }),
    ];
    return [
      grid("strata", "Strata", row, { hint: "Richness is your guess." }),
      given,
      only(given, ["size"], count("size", "Documents to sample")),
      only(given, ["margin"], margin()),
      only(given, ["budget"], field.money("budget", "Budget", { half: true })),
      field.choice("method", "Shared out", SHARES, { half: true }),
    ];
  },
  example: {
    strata: [
      ["Finance", "1,000", "10%"],
      ["Operations", "10,000", "1%"],
      ["Legal", "9,000", "5%"],
    ],
    given: "size",
    size: "400",
  },
  request: ({ given, ...values }) => values,
  show: (answer, { strata }, currency) => ({
    figures: [
      ["Documents to sample", format.count(answer.size)],
      [
        "Margin of error",
        plusOrMinus(answer.expected_margin),
        `${plusOrMinus(answer.simple_random_margin)} without strata`,
      ],
    ],
    details: table(
      answer.strata,
      ["Stratum", (each) => each.name],
      ["Documents", (_, at) => format.count(strata[at].population), "number"],
      ["To sample", (each) => format.count(each.size), "number"],
      strata.some((each) => each.cost) && [
        "Cost",
        (each) => format.priced(currency, format.fixed(each.cost, 2)),
        "number",
      ],
    ),
  }),
  counts({ strata }, answer) {
    const share = ({ name, population }, at) =>
      `${format.count(answer.strata[at].size)} of ${format.count(population)} from ${name}`;
    return `The shares are ${strata.map(share).join("; ")}.`;
  },
  approximation: (answer) => ({
    title: "Normal approximation",
    value: plusOrMinus(answer.normal_margin),
    why: "This is the textbook margin, which can fall short of the confidence. The other is the margin of the limits that the coded sample will be given.",
  }),
};

export const stratified = {
  title: "Richness by strata",
  note: "The richness of the whole and of each stratum, from a random sample of each.",
  fields: () => [
    strataField("strata", "Strata"),
    field.tick("simultaneous", "Widen the strata’s limits so that all hold together"),
    sides("two"),
  ],
  example: {
    strata: [
      ["Finance", "1,000", "250", "25"],
      ["Operations", "10,000", "2,500", "25"],
      ["Legal", "9,000", "2,250", "112"],
    ],
  },
  show: (answer) => ({
    figures: richnessFigures(answer),
    details: table(
      answer.strata,
      ["Stratum", (each, at) => each.name ?? String(at + 1)],
      [
        "Richness",
        (each) =>
          each.sampled ? noted(format.percent(each.estimate), limits(each, answer.sides)) : "Not sampled",
        "number",
      ],
    ),
  }),
  counts: ({ strata }) => `The counts were ${drawnInStrata(strata)}.`,
  approximation: byMethod("stratified", "wald", "Wald approximation", WALD_FAILS),
};
