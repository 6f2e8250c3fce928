import { corpusSection, getCorpus } from "../parts/frames.js";
import { getProof, proofBadge } from "../parts/proof.js";
import { list, post } from "../ui/api.js";
import { card, empty, link, split, table } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { go } from "../ui/navigation.js";

function reviewForm(corpus) {
  async function action({ name, query, share_labels_with_copies, ...typed }) {
    const lists = Object.entries(typed).map(([meaning, values]) => [
      meaning,
      values
        .split(";")
        .map((value) => value.trim())
        .filter(Boolean),
    ]);
    const coding = lists.length ? Object.fromEntries(lists) : undefined;
    const request = { name, query, coding, share_labels_with_copies };
    go(`/reviews/${(await post(`/v1/corpora/${corpus.id}/reviews`, request)).id}`);
  }
  const values = (name, label, placeholder, hint) =>
    field.text(name, label, { optional: true, placeholder, hint });
  return form({
    fields: [
      field.text("name", "Name", { placeholder: "Responsiveness, or privilege" }),
      field.text("query", "Likely words", {
        optional: true,
        hint: "Batches start from these until a relevant document is found.",
      }),
    ],
    more: [
      field.tick("share_labels_with_copies", "One label codes all exact copies of a text"),
      values("positive", "Values for relevant", "Responsive; Relevant; Yes"),
      values("negative", "Values for not relevant", "Not Responsive; No"),
      values(
        "neutral",
        "Values for undecided",
        "Tech Issue",
        "With semicolons between. Any that you give replace all the usual values.",
      ),
    ],
    submit: "Start the review",
    action,
  });
}

/** A proof can take a moment to work out, so the list does not wait for it. */
function standing({ id }) {
  const place = h("span");
  getProof(id).then((proof) => fill(place, proof ? proofBadge(proof) : h("small", "No target yet")));
  return place;
}

export default async function reviews(id) {
  const [corpus, items] = await Promise.all([getCorpus(id), list(`/v1/corpora/${id}/reviews`)]);
  const listing = table(
    items,
    ["Review", (review) => [h("div", link(`/reviews/${review.id}`, review.name)), standing(review)]],
    ["Coded", (review) => format.count(review.counts.labeled), "number optional"],
    ["Relevant", (review) => format.count(review.counts.positive), "number"],
    ["Created", (review) => format.date(review.created_at), "number optional muted"],
  );
  const none = empty(
    "No reviews yet",
    "A review is one coding question. It learns from your coding, puts the likeliest documents first, and proves how much was found.",
  );
  return corpusSection(corpus, () =>
    split(items.length ? card(null, null, listing) : none, card("New review", null, reviewForm(corpus))),
  );
}
