// A review's running proof: its terms, where it stands, and its report.

import { lineChart } from "../charts/lines.js";
import { get, put, withQuery } from "../ui/api.js";
import { badge, card, figures } from "../ui/blocks.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { refresh } from "../ui/navigation.js";
import { openPrintable, save } from "./downloads.js";
import { moneyIn } from "./rates.js";
import { lowerLimit, strictTerms } from "./verdicts.js";

/** Resolves to null for a review that has no target yet. */
export const getProof = (reviewId, view = {}) =>
  get(withQuery(`/v1/reviews/${reviewId}/proof`, view)).catch((problem) => {
    if (problem.status !== 404) throw problem;
    return null;
  });

export function proofBadge({ status, target_recall, target_precision }) {
  const precision = target_precision ? ` with ${format.level(target_precision)} precision` : "";
  const target = `${format.level(target_recall)} recall${precision}`;
  return status === "proved" ? badge("good", `${target} is proved`) : badge("caution", `Proving ${target}`);
}

/** `terms` are the proof's own, or those to suggest for a new one. */
export function termsForm(review, terms = {}) {
  const { target_recall = 0.8, confidence, costs, id: isStarted } = terms;
  const price = (name, label) =>
    field.money(name, label, {
      value: costs && field.price(costs.currency, costs[name]),
      optional: true,
      half: true,
      placeholder: "Optional",
      hint: "For one document.",
    });
  const prices = [price("first_pass", "First-pass price"), price("final", "Final reader’s price")];
  async function action({ first_pass, final, ...request }) {
    if (first_pass !== undefined || final !== undefined)
      request.costs = { first_pass, final, currency: field.currencyIn(prices) ?? "$" };
    await put(`/v1/reviews/${review.id}/proof`, request);
    refresh();
  }
  const isFixed = terms.rounds_counted > 0 || terms.open_round;
  const target = {
    value: format.level(target_recall),
    least: 0.1,
    half: !isFixed,
    hint: "It can change later.",
  };
  const level = field.confidence(confidence);
  level.help.append("The first random round fixes it.");
  return form({
    fields: [field.rate("target_recall", "Recall target", target), !isFixed && level, prices],
    more: Object.values(strictTerms(terms)),
    submit: isStarted ? "Save the terms" : "Start the proof",
    action,
  });
}

function outlook({ remaining: { labels, cost, final_share }, costs }) {
  const money = costs && moneyIn(costs.currency);
  return [
    ["Labels likely left", format.count(labels.expected), format.spread(labels, format.count)],
    cost
      ? ["Likely cost to finish", money(cost.expected), format.spread(cost, money)]
      : ["For the final reader", format.wholePercent(final_share), "of those labels"],
  ];
}

export function standingCard(review, proof) {
  const { recall, precision, target_precision } = proof;
  const onclick = () => dialog("Terms of the proof", null, () => termsForm(review, proof));
  const result = [
    ["Missed, at most", format.count(proof.missed_high), "relevant documents"],
    [
      "Coded",
      format.count(review.counts.labeled),
      `${format.percent(review.counts.labeled / proof.documents)} of those in scope`,
    ],
  ];
  const node = card(
    null,
    null,
    h(
      "div.row.apart",
      proofBadge(proof),
      h("button.quiet.writes", { type: "button", onclick }, "Change the terms"),
    ),
    figures(
      ["Relevant found", format.count(proof.produced), `in ${format.documents(proof.documents)}`],
      [
        "Recall, at least",
        lowerLimit(recall.low, proof.target_recall),
        recall.estimate === null ? "No random round yet" : `Best estimate ${format.percent(recall.estimate)}`,
      ],
      target_precision && [
        "Precision, at least",
        lowerLimit(precision.low, target_precision),
        `Target ${format.level(target_precision)}`,
      ],
      ...(proof.status === "proved" ? result : outlook(proof)),
    ),
  );
  node.classList.add("verdict");
  return node;
}

export function climbCard({ history, target_recall, confidence, rounds_counted }) {
  // Reading alone proves next to nothing, so the line starts with the first round.
  const start = rounds_counted ? [] : [[0, 0]];
  const limits = new Map([...start, ...history.map(({ labels, recall_low }) => [labels, recall_low])]);
  const points = [...limits].map(([x, y]) => ({ x, y }));
  const target = [points[0], points.at(-1)].map(({ x }) => ({ x, y: target_recall }));
  const limit = (rate) => lowerLimit(rate, target_recall);
  const chart = lineChart({
    x: { label: "Labels given", format: format.count, whole: true },
    y: { label: "Recall, at least", format: limit, tick: format.level, min: 0, max: 1 },
    series: [
      { name: "Recall, at least", tone: 0, dots: true, points },
      {
        name: `Target, ${format.level(target_recall)}`,
        tone: 1,
        shape: "dashed",
        guide: true,
        points: target,
      },
    ],
    height: "15rem",
  });
  const rounds = rounds_counted
    ? `${format.plural(rounds_counted, "random round has", "random rounds have")} counted.`
    : "It climbs once the random rounds begin, after most relevant documents are found.";
  return card(
    "The climb to the target",
    `The least that recall can be, with ${format.level(confidence)} confidence. ${rounds}`,
    chart,
  );
}

/** `by()` names the field, if any, whose groups the report lists. */
export function reportCard({ report_url, population_url, open_round, status }, by) {
  const report = (as) => withQuery(report_url, { format: as, by: by() });
  // They must be of one moment, so one button takes both.
  const saveBoth = () =>
    Promise.all([save(report("json"), "report.json"), save(population_url, "population.csv")]);
  const print = () => openPrintable(report("html"));
  return card(
    "The report",
    [
      "It holds every round, and no text. With its two files, the other side can check the claim by ",
      h("code", "labelplan verify"),
      ".",
    ],
    open_round &&
      h(
        "details",
        h("summary", `Round ${open_round.number}’s commitment`),
        h("p.aside-note", "Hand it over before the round is read, and the round cannot later be denied."),
        h("code", open_round.commitment),
      ),
    h(
      "div.row",
      h(
        "button",
        { type: "button", class: status === "proved" && "primary", onclick: print },
        "Open the report",
      ),
      h("button", { type: "button", onclick: saveBoth }, "Save its files"),
    ),
  );
}
