// The example corpus, and its answer key, which stands in for reviewers while the console is tried out.

import { blob, get, list, post } from "../ui/api.js";
import { fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { multipart, run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";

const [FILENAME, ANSWER_FIELD] = ["labelplan-example.csv", "Responsive"];
const SUBMIT = "Code from the example’s answer key";

export async function loadExample(status) {
  const file = new File([await blob("/console/example.csv")], FILENAME);
  const corpus = await post("/v1/corpora", { name: "Example matter" });
  await run(`/v1/corpora/${corpus.id}/imports`, multipart({ file }, {}), status);
  await post(`/v1/corpora/${corpus.id}/reviews`, { name: "Price fixing", query: "price bid competitor" });
  return corpus;
}

export async function isExample(corpusId) {
  const { items } = await get(`/v1/corpora/${corpusId}/imports?limit=2`);
  return items.length === 1 && items[0].filename === FILENAME;
}

/** Resolves to a function from an ID to its right label. */
async function answerKey(corpusId) {
  const documents = await list(`/v1/corpora/${corpusId}/documents`);
  const relevant = new Set(
    documents.filter(({ fields }) => fields[ANSWER_FIELD] === "Responsive").map(({ id }) => id),
  );
  return (id) => ({ id, value: relevant.has(id) ? "positive" : "negative" });
}

/** Two simulated reviewers share the first pass. One overlooks some relevant documents, for the proof to find. */
function firstPass(label) {
  const number = Number(label.id.replace(/\D/g, ""));
  if (number % 2) return { ...label, reviewer: "Simulated A" };
  return { ...label, value: number % 8 ? label.value : "negative", reviewer: "Simulated B" };
}

async function codeBatch(review, idsPath, final, key) {
  const labels = (await get(idsPath)).ids.map(key);
  const body = final ? { labels, final, reviewer: "Answer key" } : { labels: labels.map(firstPass) };
  await post(`/v1/reviews/${review.id}/labels`, body);
}

/** A button that sends the key's answers for the IDs at `idsPath` to `labelsPath`. */
export function answerKeyForm(corpusId, idsPath, labelsPath, options) {
  async function action() {
    const [{ ids }, key] = await Promise.all([get(idsPath), answerKey(corpusId)]);
    await post(labelsPath, { labels: ids.map(key), ...options });
    refresh();
  }
  return form({ submit: SUBMIT, tone: "plain", action });
}

export function batchKeyForm(review, batch) {
  async function action() {
    await codeBatch(review, batch.unread_url, batch.needs_final, await answerKey(review.corpus_id));
    refresh();
  }
  return form({ submit: SUBMIT, tone: "plain", action });
}

/** A button that codes the `open` batches, then asks for more and codes them until the target is proved. */
export function finishForm(review, open) {
  const path = `/v1/reviews/${review.id}`;
  async function action(_, status) {
    const key = await answerKey(review.corpus_id);
    for (const batch of open) await codeBatch(review, batch.unread_url, batch.needs_final, key);
    const [standing, working] = [h("small"), h("div")];
    fill(status, standing, working);
    for (
      let proof = await get(`${path}/proof`);
      proof.status === "open";
      proof = await get(`${path}/proof`)
    ) {
      fill(
        standing,
        `${format.count(proof.produced)} found, ${format.percent(proof.recall.low, "floor")} recall proved`,
      );
      const batch = await run(`${path}/batches`, { goal: "prove" }, working);
      await codeBatch(review, batch.ids_url, batch.needs_final, key);
    }
    refresh();
  }
  return form({ submit: "Run the example to its proof", tone: "plain", action });
}
