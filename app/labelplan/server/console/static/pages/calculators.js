import { ask } from "../calculators/common.js";
import { learningCurve, lift } from "../calculators/ranking.js";
import { recall, recallPlan, stopping } from "../calculators/recall.js";
import { allocation, interval, sampleSize, stratified } from "../calculators/sampling.js";
import { quotable } from "../parts/copy.js";
import { question } from "../parts/questions.js";
import { Problem } from "../ui/api.js";
import { card, figures, heading, link } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";

// By the API's names. The tenth, `budget`, is the planner.
const CALCULATORS = new Map([
  ["sample-size", sampleSize],
  ["allocation", allocation],
  ["interval", interval],
  ["stratified", stratified],
  ["recall-plan", recallPlan],
  ["recall", recall],
  ["stopping", stopping],
  ["lift", lift],
  ["learning-curve", learningCurve],
]);
const [FIRST] = CALCULATORS.keys();
const SIDES = { two: "Two-sided", lower: "A one-sided lower limit", upper: "A one-sided upper limit" };
const GUARANTEES = {
  exact: "exact",
  conservative: "conservative",
  approximate: "approximate, with no guarantee",
};

async function approximationCard(calculator, answer, request) {
  try {
    const { title, value, why } = await calculator.approximation(answer, request);
    return h("div.beside", figures([title, value]), h("small", why));
  } catch (error) {
    // It cannot be had for some counts, such as a stratum with no sample.
    if (error instanceof Problem && error.status === 422) return null;
    throw error;
  }
}

async function answerOf(name, calculator, values, currency = "") {
  const request = calculator.request?.(values) ?? values;
  const answer = await ask(name, request);
  const shown = calculator.show(answer, request, currency);
  const kind = `${SIDES[answer.sides]}, at ${format.level(answer.confidence)} confidence; ${GUARANTEES[answer.guarantee]}.`;
  const sentence = [calculator.counts?.(request, answer), answer.statement].filter(Boolean).join(" ");
  return card(
    null,
    null,
    figures(...shown.figures),
    h("small", kind),
    calculator.approximation && (await approximationCard(calculator, answer, request)),
    shown.details,
    quotable(sentence),
  );
}

function menu(chosen) {
  // One address for each, since what is typed is kept by address.
  const pathOf = (name) => (name === FIRST ? "/calculators" : `/calculators?name=${name}`);
  const entry = ([name, { title }]) =>
    Object.assign(link(pathOf(name), title), { ariaCurrent: name === chosen ? "page" : null });
  return h(
    "nav.tabs.wrapped",
    { "aria-label": "Calculators" },
    [...CALCULATORS].map(entry),
    link("/", "Budget"),
  );
}

export default async function calculators(_, { name = FIRST }) {
  const calculator = CALCULATORS.get(name);
  if (!calculator) throw new Problem({ status: 404 });
  const fields = [calculator.fields(), field.confidence()];
  const body = await question({
    title: calculator.title,
    note: calculator.note,
    fields,
    submit: "Calculate",
    name,
    invitation: ["No answer yet", "Type your counts, or see how it works on invented ones."],
    example: calculator.example,
    answer: (values) => answerOf(name, calculator, values, field.currencyIn(fields)),
  });
  body.classList.add("even");
  const note = "Answers from counts alone, each with a sentence that can go in a letter.";
  return [heading("Calculators", { note }), menu(name), body];
}
