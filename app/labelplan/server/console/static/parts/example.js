// The example corpus, and its answer key, which stands in for reviewers while the console is tried out.

import { blob, get, list, post } from "../ui/api.js";
import { form } from "../ui/form.js";
import { multipart, run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";

const [FILENAME, ANSWER_FIELD] = ["labelplan-example.csv", "Responsive"];

export async function loadExample(status) {
  const file = new File([await blob("/console/example.csv")], FILENAME);
  const corpus = await post("/v1/corpora", { name: "Example matter" });
  await run(`/v1/corpora/${corpus.id}/imports`, multipart({ file }, {}), status);
  return corpus;
}

export async function isExample(corpusId) {
  const { items } = await get(`/v1/corpora/${corpusId}/imports?limit=2`);
  return items.length === 1 && items[0].filename === FILENAME;
}

/** A button that sends the key's answers for the IDs at `idsPath` to `labelsPath`. */
export function answerKeyForm(corpusId, idsPath, labelsPath) {
  async function action() {
    const [{ ids }, documents] = await Promise.all([get(idsPath), list(`/v1/corpora/${corpusId}/documents`)]);
    const answers = new Map(
      documents.map(({ id, fields }) => [
        id,
        fields[ANSWER_FIELD] === "Responsive" ? "positive" : "negative",
      ]),
    );
    await post(labelsPath, { labels: ids.map((id) => ({ id, value: answers.get(id) })) });
    refresh();
  }
  return form({ submit: "Code from the example’s answer key", tone: "plain", action });
}
