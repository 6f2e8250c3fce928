import { lineChart } from "../charts/lines.js";
import { openPrintable } from "../parts/downloads.js";
import { effortTable, moneyIn, rateFields } from "../parts/rates.js";
import { post, withQuery } from "../ui/api.js";
import { card, empty, figures, heading, notice, stack } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";

function headline(plan, request, money) {
  const { total, read_everything: everything, saving, buys } = plan;
  const provable = buys?.provable_recall
    ? `is expected to prove ${format.level(buys.provable_recall)} recall`
    : "proves no recall target";
  return card(
    null,
    null,
    figures(
      ["Expected cost", money(total.cost.expected), format.span(total.cost, money)],
      [
        "Documents to read",
        format.count(total.documents.expected),
        `${format.percent(total.documents.expected / request.documents)} of the corpus`,
      ],
      [
        "Working days",
        format.amount(total.days.expected),
        `${format.count(total.hours.expected)} hours, ${format.plural(request.reviewers, "reviewer")}`,
      ],
      [
        saving < 0 ? "Extra cost" : "Saving",
        money(Math.abs(saving)),
        `Reading all costs ${money(everything.cost.expected)}`,
      ],
    ),
    saving < 0 &&
      notice(
        "caution",
        "For this matter, one pass over every document is cheaper, but with these errors it proves nothing.",
      ),
    buys &&
      notice(
        request.budget < total.cost.expected ? "caution" : "good",
        `A budget of ${money(request.budget)} ${provable}. With nothing spent on proof, it would find about ` +
          `${format.percent(buys.reachable_recall, "floor")} of the relevant documents.`,
      ),
  );
}

function costChart(plan, request, money) {
  const along = (cost) => plan.curve.map((point) => ({ x: point.target_recall, y: cost(point) }));
  const [cost, everything] = [plan.total.cost.expected, plan.read_everything.cost.expected];
  // Far above the curve, this line would flatten it.
  const inSight = everything < 2 * plan.curve.at(-1).cost;
  return lineChart({
    x: { label: "Recall target", format: format.level },
    y: { label: "Cost", format: money, tick: money.tick, min: 0 },
    series: [
      { name: "Review and validation", tone: 0, dots: true, points: along((point) => point.cost) },
      { name: "With a running proof", tone: 1, points: along((point) => point.running_proof_cost) },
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

function validationPlan(plan, request, money) {
  const claim = `at least ${format.level(request.target_recall)} recall with ${format.level(plan.confidence)} confidence`;
  const running = h(
    "p",
    "A running proof, which cannot fail, is expected to cost ",
    h("strong", money(plan.running_proof.total.cost.expected)),
    " in all.",
  );
  if (plan.reads_everything)
    return [h("p", "Reading every document is cheaper than a validation, and needs no sample."), running];
  const steps = h(
    "ol.steps",
    h(
      "li",
      `Review until about ${format.percent(plan.review_to_recall)} of the relevant documents are found. Going past the target keeps the sample small.`,
    ),
    h(
      "li",
      "Draw ",
      h("strong", format.documents(plan.validation.documents.expected)),
      " at random from those produced and those set aside, and code them.",
    ),
    h("li", `With a chance of about ${format.level(plan.power)}, you can then claim ${claim}.`),
  );
  return [steps, running];
}

function results(plan, request, money) {
  const stages = [
    [
      "Richness sample",
      `Measures richness to ±${format.level(request.richness_margin)}`,
      plan.richness_sample,
    ],
    ["Training", "Teaches the ranking", plan.training],
    ["Review", "The likeliest documents first", plan.review],
    ...(request.miss_rate ? [["Checks", "Second looks at rejected documents", plan.checks]] : []),
    ["Validation sample", "Proves the recall", plan.validation],
    ["Total", null, plan.total],
  ];
  const assumed =
    `An estimate. It assumes that the documents rank with an AUC of ${plan.auc.expected}; the ranges allow for ` +
    `${format.span(plan.auc, String)}. Once coding has begun, a review’s forecast measures this.`;
  return [
    headline(plan, request, money),
    card("Cost by recall target", null, costChart(plan, request, money)),
    card("How the recall is proved", null, validationPlan(plan, request, money)),
    card("Where the money goes", null, effortTable(stages, money), h("small", assumed)),
  ];
}

export default function planner() {
  const rates = rateFields();
  const output = stack();

  function show(content) {
    fill(output, content);
    output.classList.remove("waiting");
  }

  async function calculate({ title, ...values }) {
    const request = rates.request(values);
    const plan = await post("/v1/calc/budget", request);
    show(results(plan, request, moneyIn(request.currency)));
  }

  const inputs = form({
    fields: [
      field.count("documents", "Documents in the corpus", { value: "250,000" }),
      field.rate("richness", "Expected richness", {
        value: "5%",
        least: 1e-6,
        hint: "The share of the documents that is relevant.",
      }),
      field.rate("target_recall", "Recall target", { value: "80%", least: 0.1, half: true }),
      field.confidence(),
      rates.main,
    ],
    more: [
      rates.budget,
      rates.expert,
      field.rate("richness_margin", "Richness margin", { value: "2%", least: 0.001, most: 0.25, half: true }),
      field.count("training_size", "Training documents", { value: "400", half: true }),
      field.rate("miss_rate", "Relevant missed", {
        optional: true,
        least: 0.001,
        most: 0.6,
        half: true,
        hint: "By first-pass reviewers.",
      }),
      field.rate("false_hit_rate", "Others marked relevant", {
        optional: true,
        least: 0.0001,
        most: 0.3,
        half: true,
      }),
      field.number("hours_per_day", "Hours a day", { value: "8", half: true }),
      field.rate("power", "Chance of passing", { value: "80%", least: 0.5, half: true }),
      field.text("title", "Name of the matter", { optional: true, hint: "For the printed plan." }),
    ],
    submit: "Update the plan",
    asks: true,
    async action(values) {
      await calculate(values);
      output.firstChild.scrollIntoView({ block: "nearest" });
      return h("span.unseen", "The plan is up to date.");
    },
    onRefusal: () =>
      show(empty("No plan for these numbers", "See the message in the form, then update the plan.")),
  });
  // A plan beside inputs that it does not answer would mislead.
  inputs.addEventListener("input", () => output.classList.add("waiting"));

  async function print() {
    const values = inputs.read();
    if (!values) return;
    const { title, ...numbers } = values;
    await openPrintable(withQuery("/v1/calc/budget/report", { title }), rates.request(numbers));
  }

  const actions = h("button", { type: "button", onclick: print }, "Print this plan");
  const note =
    "What a review will cost, and what it takes to prove its recall, before anyone reads a document.";
  const page = [
    heading("Planner", { note, actions }),
    h("div.split.inputs-first", card("The matter", null, inputs), output),
  ];
  const values = inputs.read();
  return values
    ? calculate(values).then(
        () => page,
        () => page,
      )
    : page;
}
