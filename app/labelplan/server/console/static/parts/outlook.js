// The charts of a forecast.

import { columnPlot } from "../charts/columns.js";
import { lineChart, numbers } from "../charts/lines.js";
import { legend } from "../charts/plot.js";
import { card, figures, noted, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";

export function gainCard({ gain_curve, history, counts, relevant, request }) {
  // The far tail is flat, and would squeeze the part that matters.
  const dry = gain_curve.findIndex(({ recall }) => recall.low >= 0.98);
  const ahead = (dry < 0 ? gain_curve : gain_curve.slice(0, Math.max(dry, 2) + 1)).map(
    ({ documents, found }) => ({
      x: counts.labeled + documents,
      y: found.expected,
      low: found.low,
      high: found.high,
    }),
  );
  // The history leaves samples out, so it starts from what they found.
  const last = history.at(-1) ?? { labeled: 0, found: 0 };
  const [read, found] = [counts.labeled - last.labeled, counts.found - last.found];
  const past = [
    { x: 0, y: 0 },
    { x: read, y: found },
    ...history.map((point) => ({ x: read + point.labeled, y: found + point.found })),
  ];
  const goal = [0, ahead.at(-1).x].map((x) => ({ x, y: request.target_recall * relevant.expected }));
  const chart = lineChart({
    x: { label: "Documents read", format: format.count, whole: true },
    y: { label: "Relevant found", format: format.count, min: 0, whole: true },
    series: [
      { name: "So far", tone: 0, points: past },
      { name: "Forecast", tone: 1, band: "Likely range", points: ahead },
      {
        name: `About ${format.level(request.target_recall)} recall`,
        tone: "quiet",
        shape: "dashed",
        guide: true,
        points: goal,
      },
    ],
  });
  return card("Gain curve", "Relevant documents found, if the likeliest are read first.", chart);
}

export function firstPassCard({ first_pass: errors, precision, advice }) {
  if (!errors) return null;
  const rate = (label, range) => [
    label,
    format.percent(range.expected),
    format.spread(range, format.percent),
  ];
  const count = (label, range) => [label, format.count(range.expected), format.spread(range, format.count)];
  const basis = errors.checked
    ? `${format.plural(errors.checked, "first-pass label")} checked so far.`
    : "No first-pass label has been checked yet.";
  const asCoded = `If every label were right, recall would be about ${format.percent(errors.recall_as_coded.expected)}.`;
  return card(
    "Reviewers’ errors",
    `${basis} ${asCoded}`,
    figures(
      rate("Miss rate", errors.miss_rate),
      count("Misses", errors.misses),
      rate("False-hit rate", errors.false_hit_rate),
      count("False hits", errors.false_hits),
      precision && rate("Precision", precision),
    ),
    advice.check_first > 0 &&
      h("p", `Checking ${format.plural(advice.check_first, "label")} would measure them.`),
  );
}

export function targetsCard({ targets }, money) {
  const rows = table(
    targets,
    ["Recall", (each) => format.level(each.target_recall), "brief"],
    [
      "Reads to reach",
      ({ review }) =>
        noted(format.count(review.documents.expected), format.spread(review.documents, format.count)),
      "number wraps",
    ],
    [
      "Cost to reach",
      ({ review }) => noted(money(review.cost.expected), format.spread(review.cost, money)),
      "number optional",
    ],
    [
      "Reads to prove",
      ({ finish }) =>
        finish &&
        noted(
          format.count(finish.review + finish.check + finish.validation),
          `${format.count(finish.validation)} sampled`,
        ),
      "number wraps",
    ],
    [
      "Cost to prove",
      ({ finish }) =>
        finish ? noted(money(finish.cost), format.chance(finish.chance_of_passing)) : "Out of reach",
      "number wraps",
    ],
  );
  return card(
    "Cost to finish",
    "Proving a recall takes more than reaching it: some further review, then a sample.",
    rows,
  );
}

export function splitCard({ split: { options, cheapest }, request }, money) {
  if (!cheapest || options.length < 2) return null;
  const along = (key) => options.map((option) => ({ x: option.review + option.check, y: option[key] }));
  const chart = lineChart({
    x: { label: "Further documents reviewed", format: format.count, whole: true },
    y: { label: "Cost", format: money, tick: money.tick, min: 0 },
    series: [
      { name: "Together", tone: 0, points: along("cost") },
      { name: "Review", tone: 5, shape: "dashed", points: along("review_cost") },
      options.some((option) => option.check) && {
        name: "Checks",
        tone: 1,
        shape: "dashed",
        points: along("check_cost"),
      },
      { name: "Validation", tone: 2, shape: "dashed", points: along("validation_cost") },
    ],
    marker: {
      x: cheapest.review + cheapest.check,
      y: cheapest.cost,
      label: `Cheapest: ${money(cheapest.cost)}`,
      valley: true,
    },
    height: "14rem",
  });
  return card(
    "When to stop",
    `The more is reviewed, the smaller the sample that proves ${format.level(request.target_recall)}.`,
    chart,
  );
}

export function liftCard({ lift, request }) {
  if (!lift.length) return null;
  const times = (value) => `${format.decimal(value)}×`;
  const columns = lift.map((band, at) => ({
    label: String(at + 1),
    y: band.lift.estimate,
    low: band.lift.low,
    high: band.lift.high,
    lines: [
      `Band ${at + 1}: ${times(band.lift.estimate)}`,
      `${format.count(band.hits)} relevant of ${format.count(band.sample)} sampled`,
    ],
  }));
  const rows = () =>
    table(
      lift,
      ["Band", (_, at) => String(at + 1)],
      ["Relevant", (band) => `${format.count(band.hits)} of ${format.count(band.sample)}`, "number"],
      ["Lift", (band) => noted(times(band.lift.estimate), format.limits(band.lift, 1, "×")), "number"],
      ["Found by here", (band) => format.percent(band.gain.estimate), "number"],
    );
  const chart = columnPlot({
    label: "Lift by score band",
    x: { label: "Score band, highest first" },
    y: { format: times },
    columns,
    level: 1,
  });
  const keys = legend([
    [`Lift, with its ${format.level(request.confidence)} interval`, 0, "column"],
    ["Random order", "quiet", "dashed"],
  ]);
  return card(
    "Lift",
    "How many times richer than average each band of scores is.",
    h("figure.chart", keys, chart, numbers(rows)),
  );
}

export function learningCard({ learning_curve: curve }) {
  if (!curve) return card("Learning curve", "There are too few documents of either kind to draw it yet.");
  const [first, last] = [Math.min(...curve.points.map((point) => point.size)), 2 * curve.size];
  const sizes = Array.from({ length: 41 }, (_, at) => first + ((last - first) * at) / 40);
  const fitted = sizes.map((x) => ({ x, y: curve.ceiling.estimate - curve.scale * x ** -curve.exponent }));
  const measured = [...Map.groupBy(curve.points, (point) => point.size)].map(([x, runs]) => ({
    x,
    y: runs.reduce((sum, run) => sum + run.score, 0) / runs.length,
  }));
  const chart = lineChart({
    x: { label: "Training documents", format: format.count, min: 0, whole: true },
    y: {
      label: "AUC",
      format: (value) => format.fixed(value, 3),
      tick: (value) => format.decimal(value, 3),
      ceiling: 1,
    },
    series: [
      { name: "AUC on the sample", tone: 0, shape: "dot", points: measured },
      { name: "Fitted, out to twice the labels", tone: 1, shape: "dashed", guide: true, points: fitted },
    ],
    height: "14rem",
  });
  return card("Learning curve", curve.statement, chart);
}
