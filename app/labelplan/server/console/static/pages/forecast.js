import { getReview, reviewFrame } from "../parts/frames.js";
import { gainCard, learningCard, liftCard, splitCard, targetsCard } from "../parts/outlook.js";
import { moneyIn, rateFields } from "../parts/rates.js";
import { get } from "../ui/api.js";
import { card, empty, figures, link, linkButton, notice, split } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";

function forecastForm(review, latest, isDeclared) {
  const rates = rateFields(latest?.request);
  const { target_recall = 0.8, confidence = 0.95, attempts = 1 } = latest?.request ?? {};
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
      rates.expert,
      !isDeclared && field.count("attempts", "Validation attempts", { value: String(attempts), half: true }),
    ],
    submit: latest ? "Update the forecast" : "Make a forecast",
    action,
  });
}

function headline(forecast, money) {
  const { recall, relevant, counts, advice, request } = forecast;
  const finish = forecast.split.cheapest;
  const next = advice.action === "validate" && [
    " ",
    link(`/reviews/${forecast.review_id}/validations`, "Start a validation"),
  ];
  return card(
    null,
    null,
    figures(
      ["Recall now", format.percent(recall.expected), format.spread(recall, format.percent)],
      [
        "Still to find",
        format.count(relevant.expected - counts.found),
        `${format.count(counts.found)} found so far`,
      ],
      finish && [
        "Still to read",
        format.count(finish.review + finish.check + finish.validation),
        `${format.count(finish.validation)} of them to validate`,
      ],
      finish && [
        "Cost to finish",
        money(finish.cost),
        `${format.chance(finish.chance_of_passing)} of proving ${format.level(request.target_recall)}`,
      ],
    ),
    h("p", advice.statement, next),
  );
}

function findings(forecast) {
  const money = moneyIn(forecast.request.currency);
  return [
    forecast.stale && notice("caution", `This forecast is out of date. ${forecast.stale_reasons.join(" ")}`),
    headline(forecast, money),
    forecast.warnings.length > 0 &&
      notice(
        "caution",
        forecast.warnings.map((warning) => h("p", labelled(warning))),
      ),
    gainCard(forecast),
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
  const [latest, running, validations] = await Promise.all([
    items[0] && get(`/v1/forecasts/${items[0].id}`),
    activity({ review_id: id }, "forecast", "Making a forecast"),
    get(`/v1/reviews/${id}/validations?limit=1`),
  ]);
  const asking = forecastForm(review, latest, validations.items.length > 0);
  const none = empty(
    "No forecast yet",
    "A forecast tells how much is left to find, and what finishing will cost. It needs a random sample that has been coded in full.",
    linkButton(`/reviews/${id}/estimates`, "See the samples"),
  );
  return [
    reviewFrame(review),
    split(
      [running, latest ? findings(latest) : none],
      [card("Target and rates", null, asking), latest && basis(latest)],
    ),
  ];
}
