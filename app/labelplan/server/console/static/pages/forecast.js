import { getReview, reviewFrame } from "../parts/frames.js";
import { firstPassCard, gainCard, learningCard, liftCard, splitCard, targetsCard } from "../parts/outlook.js";
import { getProof } from "../parts/proof.js";
import { markOutdated } from "../parts/questions.js";
import { errorFields, moneyIn, rateFields } from "../parts/rates.js";
import { get, withQuery } from "../ui/api.js";
import { card, empty, figures, link, linkButton, notice, split, stack } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";

function forecastForm(review, latest, proof, isDeclared) {
  const rates = rateFields(latest?.request);
  const { target_recall = 0.8, confidence = 0.95, attempts = 1 } = latest?.request ?? proof ?? {};
  async function action(values, status) {
    await run(`/v1/reviews/${review.id}/forecasts`, rates.request(values), status);
    refresh();
  }
  return form({
    fields: [
      field.rate("target_recall", "Recall target", {
        value: format.level(target_recall),
        least: 0.1,
        half: true,
      }),
      !isDeclared && field.confidence(confidence),
      rates.main,
    ],
    more: [
      errorFields("Estimated", latest?.request),
      rates.expert,
      !isDeclared && field.count("attempts", "Attempts", { value: String(attempts), half: true }),
    ],
    submit: latest ? "Update the forecast" : "Make a forecast",
    action,
  });
}

function provedNotice({ proved, review_id }) {
  const source =
    proved.by === "proof"
      ? link(`/reviews/${review_id}`, "The running proof")
      : link(proved.url.replace("/v1", ""), "A passed validation");
  const claim = `at least ${format.percent(proved.recall, "floor")} recall with ${format.level(proved.confidence)} confidence`;
  return notice("good", h("p", source, ` proves ${claim}.`));
}

function nextStep({ advice, request: { target_recall, confidence, attempts }, review_id }) {
  const path = `/reviews/${review_id}`;
  if (advice.action === "validate")
    return link(
      withQuery(`${path}/validations`, { target_recall, confidence, attempts }),
      "Start a validation",
    );
  return advice.action !== "proved" && link(path, "Get the next batch");
}

function finishFigures(finish, request, money) {
  const reads = finish.review + finish.check + finish.validation;
  const hours = reads / request.documents_per_hour;
  const parts = [
    finish.check > 0 && `${format.count(finish.check)} to check`,
    `${format.count(finish.validation)} to validate`,
  ];
  return [
    ["Still to read", format.count(reads), `Of them, ${parts.filter(Boolean).join(" and ")}`],
    [
      "Cost to finish",
      money(finish.cost),
      `${format.chance(finish.chance_of_passing)} of proving ${format.level(request.target_recall)}`,
    ],
    [
      "Working days",
      format.amount(hours / request.hours_per_day / request.reviewers),
      `${format.amount(hours)} hours, ${format.plural(request.reviewers, "reviewer")}`,
    ],
  ];
}

function headline(forecast, money, proof) {
  const { recall, relevant, counts, advice, request, first_pass } = forecast;
  const finish = advice.action !== "proved" && forecast.split.cheapest;
  // False hits are coded relevant, but are no part of what there is to find.
  const found = counts.found - (first_pass?.false_hits.expected ?? 0);
  return card(
    null,
    null,
    figures(
      ["Recall now", format.percent(recall.expected), format.spread(recall, format.percent)],
      [
        "Relevant not found",
        format.count(Math.max(0, relevant.expected - found)),
        `${format.count(counts.found)} coded relevant so far`,
      ],
      ...(finish ? finishFigures(finish, request, money) : []),
    ),
    h("p", labelled(advice.statement), " ", nextStep(forecast)),
    finish &&
      h(
        "small",
        "These are the costs of finishing with a validation. ",
        link(`/reviews/${forecast.review_id}`, "The running proof"),
        proof ? " gives its own." : " needs none, and cannot fail.",
      ),
  );
}

function findings(forecast, proof) {
  const money = moneyIn(forecast.request.currency);
  return [
    forecast.stale && notice("caution", `This forecast is out of date. ${forecast.stale_reasons.join(" ")}`),
    forecast.proved && provedNotice(forecast),
    headline(forecast, money, proof),
    forecast.warnings.length > 0 &&
      notice(
        "caution",
        forecast.warnings.map((warning) => h("p", labelled(warning))),
      ),
    gainCard(forecast),
    firstPassCard(forecast),
    targetsCard(forecast, money),
    splitCard(forecast, money),
    liftCard(forecast),
    learningCard(forecast),
  ];
}

function basis({ created_at, sample }) {
  return h(
    "small.afterword",
    `Made on ${format.date(created_at)} from `,
    link(`/samples/${sample.id}`, `a sample of ${format.count(sample.size)}`),
    `, with ${format.count(sample.hits)} relevant. Each range holds the middle 80% of outcomes. A forecast is for planning; it proves nothing.`,
  );
}

export default async function forecastPage(id) {
  const [review, { items }] = await Promise.all([getReview(id), get(`/v1/reviews/${id}/forecasts?limit=1`)]);
  const [latest, proof, running, validations] = await Promise.all([
    items[0] && get(`/v1/forecasts/${items[0].id}`),
    getProof(id),
    activity({ review_id: id }, "forecast", "Making a forecast"),
    get(`/v1/reviews/${id}/validations?limit=1`),
  ]);
  const asking = forecastForm(review, latest, proof, validations.items.length > 0);
  const none = empty(
    "No forecast yet",
    "A forecast tells how much is left to find, and what finishing will cost. It needs a random sample that has been coded in full.",
    linkButton(`/reviews/${id}/estimates`, "See the samples"),
  );
  const output = stack(latest ? findings(latest, proof) : none);
  const compare = () => markOutdated(output, asking.isChanged());
  asking.addEventListener("input", compare);
  compare();
  return [
    reviewFrame(review),
    split([running, output], [card("Target and rates", null, asking), latest && basis(latest)]),
  ];
}
