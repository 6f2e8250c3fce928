import { post } from "../ui/api.js";
import { card, figures, heading } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";

const count = (name, label, value, options) => field.count(name, label, { value, half: true, ...options });

function calculator({ name, title, note, fields, request = (values) => values, show }) {
  async function action(values) {
    const answer = await post(`/v1/calc/${name}`, request(values));
    return h("div.stack.answer", figures(...show(answer)), h("p.statement", answer.statement));
  }
  const inputs = form({ fields: [fields, field.confidence()], submit: "Calculate", action });
  inputs.addEventListener("input", () => fill(inputs.querySelector("[role=status]")));
  return card(title, note, inputs);
}

const sampleSize = () => ({
  name: "sample-size",
  title: "How many to sample",
  note: "For an estimate of richness within a margin of error.",
  fields: [
    count("population", "Documents", "250,000", { optional: true }),
    field.rate("margin", "Margin of error", { value: "2%", least: 0.001, most: 0.25, half: true }),
    field.rate("prevalence", "Richness, at most", { value: "50%", least: 1e-6, most: 0.5, half: true }),
  ],
  show: ({ size }) => [["Documents to sample", format.count(size)]],
});

const interval = () => ({
  name: "interval",
  title: "What a sample shows",
  note: "The richness of a set, from a random sample of it.",
  fields: [
    count("population", "Documents", "250,000", { optional: true }),
    count("sample", "Sampled", "2,400"),
    count("hits", "Relevant in sample", "120"),
  ],
  show: (answer) => [["Richness", format.percent(answer.estimate), format.bounds(answer)]],
});

const recallPlan = () => ({
  name: "recall-plan",
  title: "The sample that proves a target",
  note: "How much of the discard pile to read.",
  fields: [
    count("found", "Relevant found", "11,000"),
    count("discarded", "Discarded", "200,000"),
    field.rate("target", "Recall target", { value: "80%", least: 0.1, half: true }),
    field.rate("expected_recall", "Recall you expect", { value: "90%", least: 0.1, most: 1, half: true }),
    field.rate("power", "Chance of passing", { value: "80%", least: 0.5, half: true }),
  ],
  show: ({ size, max_hits }) => [
    ["Documents to sample", format.count(size)],
    ["Relevant allowed", format.count(max_hits)],
  ],
});

const recall = () => ({
  name: "recall",
  title: "The recall you can claim",
  note: "From a random sample of the discard pile.",
  fields: [
    count("found", "Relevant found", "11,000"),
    count("population", "Discarded", "200,000"),
    count("sample", "Sampled", "1,500"),
    count("hits", "Relevant in sample", "9"),
  ],
  request: ({ found, confidence, ...discarded }) => ({ design: "elusion", found, confidence, discarded }),
  show: ({ low, estimate }) => [
    ["Recall is at least", format.percent(low, "floor")],
    ["Best estimate", format.percent(estimate)],
  ],
});

export default function calculators() {
  const note = "Exact answers from counts alone, each with a sentence that can go in a letter.";
  return [
    heading("Calculators", { note }),
    h(
      "div.pairs",
      [sampleSize, interval, recallPlan, recall].map((each) => calculator(each())),
    ),
  ];
}
