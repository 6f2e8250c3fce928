// A review's batches: asking for one, and handing it to those who should read it.

import { list, post, withQuery } from "../ui/api.js";
import { badge, card } from "../ui/blocks.js";
import { askingButton, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";
import { reviewCodingForm } from "./coding.js";
import { idsButton } from "./downloads.js";
import { batchKeyForm } from "./example.js";
import { getProof } from "./proof.js";

const READING = ["Reading", "The documents that are likeliest to be relevant."];
// By the proof's step, or else the batch's goal.
const KINDS = {
  find: READING,
  read: READING,
  train: ["Training", "The documents that teach the model most."],
  check: ["Check", "The first-pass labels that are likeliest to be wrong."],
  confirm: ["Confirmation", "First-pass labels that are worth settling before a random round."],
  round: ["Random round", "Drawn at random. Each must be read afresh, with its earlier code hidden."],
  second_look: ["Second look", "The errors that the round found. This reading decides."],
};

export const kindOf = (batch) => KINDS[batch.step ?? batch.goal][0];

export function readerOf(batch) {
  if (batch.step === "second_look") return "a second final reader";
  return batch.needs_final ? "the final reader" : "first-pass reviewers";
}

/** Newest first, each with its `number`. */
export async function getBatches(reviewId) {
  const served = await list(`/v1/reviews/${reviewId}/batches`);
  return served.map((batch, at) => ({ ...batch, number: served.length - at }));
}

export const reviewActivity = ({ id }) =>
  Promise.all([
    activity({ review_id: id }, "batch", "Choosing documents"),
    activity({ review_id: id }, "labels", "Reading coding"),
  ]);

/** With no `fields`, the proof chooses the batch. */
export function nextBatchForm(review, fields, tone) {
  async function action(request, status) {
    try {
      await run(`/v1/reviews/${review.id}/batches`, { goal: "prove", ...request }, status);
    } catch (problem) {
      // Someone else's labels may have completed the proof since this page was drawn.
      const asksProof = problem.status === 409 && (request.goal ?? "prove") === "prove";
      if (!asksProof || (await getProof(review.id))?.status !== "proved") throw problem;
    }
    refresh();
  }
  return form({ fields, submit: "Get the next batch", tone, action });
}

/** For a batch of one's own size and goal. */
export function batchFields(review, batches, hasProof) {
  const size = batches[0]?.size ?? Math.min(200, Math.ceil(review.counts.documents / 30));
  const goals = [
    hasProof && ["prove", "Prove", "Whatever the proof needs next, up to this many."],
    ["find", "Find", READING[1]],
    ["train", "Train", KINDS.train[1]],
    review.counts.labeled > review.counts.final && ["check", "Check", KINDS.check[1]],
  ];
  const goal = field.choice("goal", "Goal", goals.filter(Boolean), { half: true });
  return [
    field.count("size", "Documents", { value: format.count(size), half: true }),
    goal,
    field.when(goal, (value) => value !== "check", field.tick("whole_families", "Keep families together")),
  ];
}

export function openBatchCard(review, batch, example) {
  const release = () => post(`/v1/reviews/${review.id}/batches/${batch.id}/release`).then(() => refresh());
  const question = {
    title: `Release batch ${batch.number}?`,
    note:
      batch.basis === "random" && batch.needs_final
        ? "A round cannot be dropped. Its uncoded documents will come up again in the next batch."
        : "Its uncoded documents may then come up in later batches.",
    agree: "Release the batch",
  };
  const tier = batch.needs_final
    ? "Its labels are recorded as final."
    : "Its labels are recorded as first-pass.";
  const upload = () => dialog(`Coding of batch ${batch.number}`, tier, () => reviewCodingForm(review, batch));
  const left = batch.outstanding < batch.size ? `${format.count(batch.outstanding)} of ` : "";
  const node = card(
    `Batch ${batch.number}: ${left}${format.documents(batch.size)} for ${readerOf(batch)}`,
    [badge(batch.needs_final && "caution", kindOf(batch)), " ", KINDS[batch.step ?? batch.goal][1]],
    h(
      "div.row",
      h(
        "a.button.primary.writes",
        { href: `#${withQuery(`/reviews/${review.id}/read`, { batch: batch.id })}` },
        "Read it here",
      ),
      idsButton(batch.unread_url, `batch-${batch.number}`, { tone: "plain", families: true }),
      h("button.writes", { type: "button", onclick: upload }, "Upload its coding"),
      example && batchKeyForm(review, batch),
      askingButton("Release", question, release),
    ),
  );
  node.classList.add("next");
  return node;
}
