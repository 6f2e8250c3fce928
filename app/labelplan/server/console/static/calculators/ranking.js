// How good a ranking is, who should read it, and whether more training helps.

import { moneyIn } from "../parts/rates.js";
import { noted, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { grid } from "../ui/grid.js";
import { ask, count, rate, sum, WALD_FAILS } from "./common.js";

const times = (value) => `${format.decimal(value)}×`;

// The statement speaks of the top three bands in ten.
const topOf = (bands) => Math.ceil((3 * bands.length) / 10);

const bandList = (names) =>
  names.length ? `${names.length > 1 ? "Bands" : "Band"} ${names.join(", ")}` : "No band";

function tiersTable({ tiers, unread }, money) {
  return [
    table(
      tiers,
      ["Tier", (tier) => noted(tier.name, bandList(tier.bins))],
      ["Documents", (tier) => format.count(tier.documents), "number"],
      ["Hours", (tier) => format.amount(tier.hours), "number optional"],
      ["Cost", (tier) => money(tier.cost), "number"],
    ),
    unread.length > 0 && h("small", `Left unread: ${bandList(unread)}.`),
  ];
}

export const lift = {
  title: "Lift and tiers",
  note: "How well scores gather the relevant documents, and who should read each band.",
  fields() {
    const band = () => [
      field.text("name", "Band", { optional: true }),
      count("sample", "Sampled"),
      count("hits", "Relevant in sample"),
    ];
    const tier = () => [
      field.text("name", "Tier"),
      field.money("hourly_rate", "Rate an hour"),
      field.number("documents_per_hour", "Documents an hour", { optional: true, placeholder: "45" }),
      rate("catch_rate", "Relevant caught", { optional: true, least: 0.1, most: 1, placeholder: "100%" }),
      count("capacity", "Capacity", { optional: true }),
    ];
    return [
      grid("bins", "Score bands", band, { hint: "Of one simple random sample, highest score first." }),
      grid("tiers", "Reviewer tiers", tier, {
        rows: 2,
        optional: true,
        hint: "These need the documents and a target.",
      }),
      count("population", "Documents", { optional: true }),
      rate("target_recall", "Recall target", { optional: true, least: 0.1, most: 1 }),
    ];
  },
  example: {
    bins: [98, 73, 42, 12, 7, 5, 4, 3, 4, 2].map((hits, at) => [String(at + 1), "500", String(hits)]),
    tiers: [
      ["Senior", "$300", "45", "97%", "10,000"],
      ["Junior", "$60", "45", "80%", ""],
    ],
    population: "50,000",
    target_recall: "80%",
  },
  show({ bins, assignment }, _, currency) {
    const money = moneyIn(currency);
    const { gain, depth } = bins[topOf(bins) - 1];
    return {
      figures: [
        [
          `Relevant in the top ${format.percent(depth)}`,
          format.bounds(gain),
          `Estimate ${format.percent(gain.estimate)}`,
        ],
        assignment && [
          "Cost",
          money(assignment.cost),
          `for about ${format.percent(assignment.expected_recall)} recall`,
        ],
      ],
      details: [
        table(
          bins,
          ["Band", (band) => band.name],
          ["Richness", (band) => format.percent(band.rate.estimate), "number optional"],
          ["Lift", (band) => noted(times(band.lift.estimate), format.limits(band.lift, 1, "×")), "number"],
          [
            "Found by here",
            (band) => noted(format.percent(band.gain.estimate), format.bounds(band.gain)),
            "number",
          ],
        ),
        assignment && tiersTable(assignment, money),
      ],
    };
  },
  counts: ({ bins }) =>
    `From the highest scores down, the bands of a random sample held ${bins.map((band) => `${format.count(band.hits)} relevant of ${format.count(band.sample)}`).join("; ")}.`,
  async approximation(_, { bins, confidence }) {
    const share = { hits: sum(bins.slice(0, topOf(bins)), "hits"), sample: sum(bins, "hits") };
    const answer = await ask("interval", { ...share, confidence, method: "wald" });
    return { title: "Wald approximation", value: format.bounds(answer), why: WALD_FAILS };
  },
};

const VERDICTS = { more_labels_help: "Yes", plateau: "No", high_bias: "No, change the model" };
const score = (value) => format.fixed(value, 3);

export const learningCurve = {
  title: "Learning curve",
  note: "Whether more training labels would improve the model.",
  fields() {
    const row = () => [
      count("size", "Training labels"),
      field.score("score", "Score"),
      field.score("training_score", "Score on training", { optional: true }),
    ];
    return [
      grid("points", "Models", row, {
        rows: 5,
        hint: "A score is an AUC or an F1, on documents not trained on.",
      }),
      field.score("target", "Score wanted", { optional: true, half: true }),
    ];
  },
  example: {
    points: [
      ["50", "0.71"],
      ["100", "0.782"],
      ["200", "0.829"],
      ["400", "0.866"],
      ["800", "0.889"],
    ],
    target: "0.91",
  },
  show: ({ verdict, gain_from_doubling: gain, ceiling, size_needed: needed }) => ({
    figures: [
      ["Do more labels help?", VERDICTS[verdict]],
      ["Gain from doubling", score(gain.estimate), format.limits(gain, 3)],
      ["Best score in reach", score(ceiling.estimate), format.limits(ceiling, 3)],
      needed && [
        "Labels needed",
        needed.estimate ? format.count(needed.estimate) : "Out of reach",
        needed.low &&
          `${format.count(needed.low)} ${needed.high ? `to ${format.count(needed.high)}` : "or more"}`,
      ],
    ],
  }),
  counts: ({ points }) =>
    `The scores were ${points.map((point) => `${format.exact(point.score)} with ${format.plural(point.size, "label")}`).join("; ")}.`,
  approximation(_, { points }) {
    const sizes = [...Map.groupBy(points, (point) => point.size)].sort(([one], [other]) => one - other);
    const [before, last] = sizes.slice(-2).map(([size, runs]) => [size, sum(runs, "score") / runs.length]);
    return {
      title: "Gain by a straight line",
      value: score((last[1] - before[1]) / Math.log2(last[0] / before[0])),
      why: "It takes the next doubling to add as much as the last one did. Learning curves flatten, so it tends to promise too much.",
    };
  },
};
