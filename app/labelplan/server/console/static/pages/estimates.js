import { rangeBar } from "../charts/bars.js";
import { reviewCodingCard } from "../parts/coding.js";
import { quotable } from "../parts/copy.js";
import { idsButton } from "../parts/downloads.js";
import { answerKeyForm, isExample } from "../parts/example.js";
import { getReview, reviewFrame } from "../parts/frames.js";
import { sampleName, stratumName, summaryOf } from "../parts/sampling.js";
import { get, list, post, withQuery } from "../ui/api.js";
import {
  badge,
  capped,
  card,
  empty,
  figures,
  link,
  linkButton,
  noted,
  notice,
  split,
  table,
} from "../ui/blocks.js";
import { askingButton } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { faultsOf, labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";

function strataTable({ strata }) {
  const most = Math.max(...strata.map((stratum) => stratum.high));
  const rows = table(
    strata.toSorted((a, b) => b.estimate - a.estimate),
    ["Stratum", stratumName],
    ["Relevant", (stratum) => `${format.count(stratum.positive)} of ${format.count(stratum.size)}`, "number"],
    ["Richness", (stratum) => noted(format.percent(stratum.estimate), format.bounds(stratum)), "number"],
    ["Interval", (stratum) => rangeBar(stratum, most), "optional drawn"],
  );
  return strata.length > 12 ? capped(rows) : rows;
}

function finding(estimate) {
  const design = estimate.strata.length > 1 ? "stratified random" : "random";
  const counts = `A ${design} sample of ${format.documents(estimate.size)} held ${format.count(estimate.positive)} coded relevant.`;
  return [
    figures(
      ["Richness", format.percent(estimate.estimate), format.bounds(estimate)],
      [
        "Relevant documents",
        format.count(estimate.count_estimate),
        `${format.count(estimate.count_low)} to ${format.count(estimate.count_high)}`,
      ],
      ["Relevant in sample", format.count(estimate.positive), `of ${format.documents(estimate.size)}`],
    ),
    h("small", `Two-sided, at ${format.level(estimate.confidence)} confidence.`),
    quotable(`${counts} ${labelled(estimate.statement)}`),
    estimate.cautions.length > 0 &&
      notice(
        "caution",
        estimate.cautions.map((caution) => h("p", labelled(caution))),
      ),
    estimate.strata.length > 1 && strataTable(estimate),
  ];
}

function awaiting(review, sample, { size, unlabeled }, example) {
  const [path, coded] = [`/v1/reviews/${review.id}`, size - unlabeled];
  const uncoded = withQuery(`${path}/ids`, { sample_id: sample.id, value: "unlabeled" });
  const bar = h("progress", { "aria-label": "Coded", max: size, value: coded });
  return [
    h(
      "div.progress",
      `${format.count(coded)} of ${format.count(size)} coded. The estimate needs them all.`,
      bar,
    ),
    h(
      "div.row",
      idsButton(uncoded, sample.id, { text: "Download the uncoded IDs" }),
      example && answerKeyForm(review.corpus_id, uncoded, `${path}/labels`),
    ),
  ];
}

function control(review, sample) {
  if (review.control_sets.some((each) => each.sample_id === sample.id))
    return badge("neutral", "Control set");
  const action = () =>
    post(`/v1/reviews/${review.id}/control-sets`, { sample_id: sample.id }).then(() => refresh());
  const note =
    "Its coding will never train this review’s model, and its documents stay out of batches. This cannot be undone.";
  return askingButton(
    "Make a control set",
    { title: "Make this a control set?", note, agree: "Hold it out for good" },
    action,
  );
}

export default async function estimates(id) {
  const review = await getReview(id);
  const [samples, example] = await Promise.all([
    list(`/v1/corpora/${review.corpus_id}/samples`),
    isExample(review.corpus_id),
  ]);
  async function sampleCard(sample) {
    const title = link(`/samples/${sample.id}`, sampleName(sample));
    const note = `${summaryOf(sample)} · drawn on ${format.date(sample.created_at)}`;
    const query = { sample_id: sample.id, confidence: sample.confidence };
    const estimate = await get(withQuery(`/v1/reviews/${id}/estimate`, query)).catch((problem) => problem);
    // Such as a sample that lies outside the review's scope. The others can still be shown.
    if (estimate.status === 422)
      return card(title, note, h("p", format.sentence(labelled(faultsOf(estimate)[0].message))));
    if (estimate instanceof Error) throw estimate;
    const body = estimate.complete ? finding(estimate) : awaiting(review, sample, estimate, example);
    return card(title, note, h("div.inline", control(review, sample)), body);
  }
  const none = empty(
    "No sample yet",
    "Richness is the share of the corpus that is relevant. Only a random sample can measure it, and the forecast needs one too.",
    linkButton(`/corpora/${review.corpus_id}/samples`, "Draw a sample"),
  );
  return [
    reviewFrame(review),
    samples.length ? split(await Promise.all(samples.map(sampleCard)), reviewCodingCard(review)) : none,
  ];
}
