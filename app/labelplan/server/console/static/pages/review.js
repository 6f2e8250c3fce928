import {
  batchFields,
  getBatches,
  kindOf,
  nextBatchForm,
  openBatchCard,
  readerOf,
  reviewActivity,
} from "../parts/batches.js";
import { gainCard, groupField, groupsCard, reviewersCard } from "../parts/breakdowns.js";
import { quotable } from "../parts/copy.js";
import { idsButton } from "../parts/downloads.js";
import { finishForm, isExample } from "../parts/example.js";
import { getReview, reviewFrame } from "../parts/frames.js";
import { climbCard, getProof, reportCard, standingCard, termsForm } from "../parts/proof.js";
import { scopeCard } from "../parts/scope.js";
import { cautionsOf } from "../parts/verdicts.js";
import { get, list } from "../ui/api.js";
import { card, figures, link, notice, split } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";

const EXAMPLE_TERMS = { costs: { first_pass: 1.25, final: 5, currency: "$" } };

function withoutProof(review, example, batches, openCards) {
  const { counts } = review;
  const note =
    "Set a target, then read the batches that it asks for. Random rounds gather evidence as the review goes on, until there is enough. The proof cannot fail: an error that it finds is corrected, and costs more labels.";
  const other = [
    "For a protocol that orders a ",
    link(`/reviews/${review.id}/validations`, "fixed validation"),
    " at the end.",
  ];
  return {
    main: [
      counts.labeled > 0 &&
        card(
          null,
          null,
          figures(
            ["Relevant found", format.count(counts.positive)],
            ["Coded", format.count(counts.labeled)],
            ["Not yet read", format.count(counts.unlabeled)],
          ),
        ),
      openCards,
      h("p.muted.for-readers", "This review has no running proof."),
      card("What should this review prove?", note, termsForm(review, example ? EXAMPLE_TERMS : {})),
    ],
    aside:
      counts.unlabeled > 0 &&
      card("Or read without a proof", other, nextBatchForm(review, batchFields(review, batches), "plain")),
  };
}

function nextCard(review, { open_round: round, next_batch: next }) {
  const earlier = [
    " If some documents are coded already, ",
    link(`/reviews/${review.id}/coding`, "upload their coding"),
    " first.",
  ];
  const note = round
    ? `Round ${round.number} awaits the final reader on ${format.documents(round.unlabeled + round.second_looks)}.`
    : [next && `${kindOf(next)}, for ${readerOf(next)}.`, !review.counts.labeled && earlier];
  const node = card("Next step", note, h("div.row", nextBatchForm(review)));
  node.classList.add("next", "writes");
  return node;
}

const undecided = ({ id }, { neutral }) =>
  notice(
    "caution",
    h(
      "p",
      `The final reader left ${format.documents(neutral)} undecided, which counts against the proof. `,
      h("span.writes", link(`/reviews/${id}/read`, "Decide them")),
    ),
  );

function claimCard(review, proof) {
  const options = { text: "Download the relevant IDs", families: true };
  return card(
    proof.status === "proved" ? "The claim" : "What can be claimed now",
    null,
    quotable(proof.statement),
    cautionsOf(proof),
    proof.status === "proved" && h("div.row", idsButton(`/v1/reviews/${review.id}/ids`, "relevant", options)),
  );
}

async function withProof(review, proof, example, open, openCards) {
  const [isProved, begun] = [proof.status === "proved", review.counts.labeled > 0];
  const progress = begun && !proof.rounds_counted && (await get(`/v1/reviews/${review.id}/progress`));
  const shortcut =
    "Simulated reviewers, one of them careless, do the first pass. The answer key is the final reader.";
  return {
    main: [
      standingCard(review, proof),
      isProved && claimCard(review, proof),
      !isProved && proof.neutral > 0 && undecided(review, proof),
      openCards,
      !isProved && !open.length && nextCard(review, proof),
      progress && gainCard(progress),
      begun && climbCard(proof),
      proof.rounds_counted > 0 && [groupsCard(review, proof), !isProved && claimCard(review, proof)],
    ],
    aside: [
      example && !isProved && card("Skip ahead", shortcut, finishForm(review, open)),
      begun && reportCard(proof, () => groupField(review)),
    ],
  };
}

export default async function reviewPage(id) {
  const review = await getReview(id);
  const [proof, batches, reviewers, scopes, reviews, example, running] = await Promise.all([
    getProof(id, { by: groupField(review) }),
    getBatches(id),
    list(`/v1/reviews/${id}/reviewers`),
    list(`/v1/reviews/${id}/scopes`),
    list(`/v1/corpora/${review.corpus_id}/reviews`),
    isExample(review.corpus_id),
    reviewActivity(review),
  ]);
  const open = batches.filter((batch) => batch.outstanding);
  const openCards = open.toReversed().map((batch) => openBatchCard(review, batch, example));
  const { main, aside } = proof
    ? await withProof(review, proof, example, open, openCards)
    : withoutProof(review, example, batches, openCards);
  return [
    reviewFrame(review),
    split([running, main], [aside, reviewersCard(reviewers), scopeCard(review, scopes, reviews)]),
  ];
}
