import { lineChart } from "../charts/lines.js";
import { quotable } from "../parts/copy.js";
import { openPrintable } from "../parts/downloads.js";
import { question } from "../parts/questions.js";
import { effortTable, errorFields, moneyIn, rateFields } from "../parts/rates.js";
import { post, withQuery } from "../ui/api.js";
import { card, figures, heading, notice } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";

const hasErrors = (request) => Boolean(request.miss_rate || request.false_hit_rate);

function errorsAssumed({ miss_rate = 0, false_hit_rate = 0 }) {
  if (!miss_rate && !false_hit_rate)
    return "Reviewers are taken to make no errors. Give their miss rate and false-hit rate to price the checks.";
  return (
    `Reviewers are taken to reject ${format.level(miss_rate)} of the relevant documents, and to code ` +
    `${format.level(false_hit_rate)} of the others relevant. The final reader makes no errors.`
  );
}

function budgetNotice({ buys }, request, money) {
  const proved = (recall) => (recall ? `${format.level(recall)} recall` : "no target");
  const enough = Math.max(buys.provable_recall, buys.running_proof_recall) >= request.target_recall;
  return notice(
    enough ? "good" : "caution",
    `A budget of ${money(request.budget)} is expected to prove ${proved(buys.running_proof_recall)} by a running proof, ` +
      `or ${proved(buys.provable_recall)} by a validation. With nothing spent on proof, it would find about ` +
      `${format.percent(buys.reachable_recall, "floor")} of the relevant documents.`,
  );
}

function headline(plan, request, money, print) {
  const { cost, days } = plan.running_proof.total;
  const finds = `Finds about ${format.percent(1 - (request.miss_rate ?? 0))}, and proves nothing`;
  const team = `${format.plural(request.reviewers, "reviewer")}, ${format.exact(request.hours_per_day)} hours a day`;
  return card(
    null,
    null,
    figures(
      ["With a running proof", money(cost.expected), format.spread(cost, money)],
      ["With a validation", money(plan.total.cost.expected), format.spread(plan.total.cost, money)],
      [
        "Reading everything",
        money(plan.read_everything.cost.expected),
        hasErrors(request) ? finds : format.documents(request.documents),
      ],
      ["Working days", format.amount(days.expected), `With a running proof; ${team}`],
    ),
    h("p", errorsAssumed(request)),
    plan.buys && budgetNotice(plan, request, money),
    h("div", h("button", { type: "button", onclick: print }, "Print this plan")),
  );
}

function costChart(plan, request, money) {
  const along = (cost) => plan.curve.map((point) => ({ x: point.target_recall, y: cost(point) }));
  const [cost, everything] = [plan.running_proof.total.cost.expected, plan.read_everything.cost.expected];
  // Far above the curve, this line would flatten it.
  const inSight = everything < 2 * plan.curve.at(-1).cost;
  return lineChart({
    x: { label: "Recall target", format: format.level },
    y: { label: "Cost", format: money, tick: money.tick, min: 0 },
    series: [
      {
        name: "With a running proof",
        tone: 0,
        dots: true,
        points: along((point) => point.running_proof_cost),
      },
      { name: "With a validation", tone: 2, points: along((point) => point.cost) },
      inSight && {
        name: "Reading everything",
        tone: "quiet",
        shape: "dashed",
        points: along(() => everything),
      },
    ],
    marker: {
      x: request.target_recall,
      y: cost,
      label: `${format.level(request.target_recall)} for ${money(cost)}`,
    },
    height: "16rem",
  });
}

/** The stages of either route. `first` and `proof` are rows of its own. */
function stagesTable(route, request, money, proof, first) {
  if (route.reads_everything) {
    const name = hasErrors(request) ? "The final reader reads everything" : "Reading everything";
    return effortTable([[name, "Cheaper here than a proof, and needs no sample", route.total]], money);
  }
  const stages = [
    first,
    ["Training", "Teaches the ranking", route.training],
    ["Ranked review", `To about ${format.percent(route.review_to_recall)} recall`, route.review],
    request.miss_rate > 0 && ["Checks", "Of rejected documents", route.checks],
    proof,
    ["Total", null, route.total],
  ];
  return effortTable(stages.filter(Boolean), money);
}

function results(plan, request, print) {
  const money = moneyIn(request.currency);
  const claim = `at least ${format.level(request.target_recall)} recall with ${format.level(plan.confidence)} confidence`;
  const rounds = ["Random rounds", "Prove the recall", plan.running_proof.rounds];
  const validation = ["Validation", "Samples the production and the discard pile", plan.validation];
  const richness = [
    "Richness sample",
    `Measures richness to ±${format.level(request.richness_margin)}`,
    plan.richness_sample,
  ];
  const assumed =
    `An estimate, with no guarantee. It assumes that the documents rank with an AUC of ${plan.auc.expected}; the ranges allow for ` +
    `${format.span(plan.auc, String)}. Once coding has begun, a review’s forecast measures this.`;
  const sentence = `The plan is for ${format.documents(request.documents)}, ${format.level(request.richness)} of them relevant. ${plan.statement}`;
  return [
    headline(plan, request, money, print),
    card("Cost by recall target", null, costChart(plan, request, money)),
    card(
      "With a running proof",
      `It cannot fail: it goes on until it proves ${claim}, a one-sided limit.`,
      stagesTable(plan.running_proof, request, money, rounds),
    ),
    card(
      "With a validation",
      !plan.reads_everything &&
        `One sample, which proves the same with a chance of about ${format.level(plan.power)}.`,
      stagesTable(plan, request, money, validation, richness),
    ),
    card(null, null, quotable(sentence), h("small", assumed)),
  ];
}

export default async function planner() {
  const rates = rateFields();

  async function answer({ title, ...values }) {
    const request = rates.request(values);
    const print = () => openPrintable(withQuery("/v1/calc/budget/report", { title }), request);
    return results(await post("/v1/calc/budget", request), request, print);
  }

  const body = await question({
    title: "The matter",
    fields: [
      field.count("documents", "Documents in the corpus"),
      field.rate("richness", "Expected richness", {
        least: 1e-6,
        hint: "The share of the documents that is relevant.",
      }),
      field.rate("target_recall", "Recall target", { value: "80%", least: 0.1, half: true }),
      field.confidence(),
      rates.main,
      errorFields("0%"),
    ],
    more: [
      field.text("title", "Name of the matter", { optional: true, hint: "For the printed plan." }),
      rates.budget,
      rates.expert,
      field.rate("richness_margin", "Richness margin", { value: "2%", least: 0.001, most: 0.25, half: true }),
      field.count("training_size", "Training documents", { value: "400", half: true }),
      field.number("hours_per_day", "Hours a day", { value: "8", half: true }),
      field.rate("power", "Chance of passing", { value: "80%", least: 0.5, half: true }),
    ],
    submit: "Update the plan",
    invitation: ["No plan yet", "Give the size of the corpus, and a guess at how much of it is relevant."],
    example: { documents: "250,000", richness: "5%", miss_rate: "10%", false_hit_rate: "1%" },
    answer,
  });
  const note =
    "What a review will cost, and what it takes to prove its recall, before anyone reads a document.";
  return [heading("Planner", { note }), body];
}
