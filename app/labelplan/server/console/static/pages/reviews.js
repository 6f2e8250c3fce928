import { corpusSection, getCorpus } from "../parts/frames.js";
import { list, post } from "../ui/api.js";
import { card, empty, link, split, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { go } from "../ui/navigation.js";

function reviewForm(corpus) {
  async function action({ name, query, ...typed }) {
    const lists = Object.entries(typed).map(([meaning, values]) => [
      meaning,
      values
        .split(";")
        .map((value) => value.trim())
        .filter(Boolean),
    ]);
    const coding = lists.length ? Object.fromEntries(lists) : undefined;
    go(`/reviews/${(await post(`/v1/corpora/${corpus.id}/reviews`, { name, query, coding })).id}`);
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
    moreLabel: "Your own coding values",
    more: [
      values("positive", "Relevant", "Responsive; Relevant; Yes"),
      values("negative", "Not relevant", "Not Responsive; No"),
      values(
        "neutral",
        "Undecided",
        "Tech Issue",
        "With semicolons between. Any that you give replace all the usual values.",
      ),
    ],
    submit: "Start the review",
    action,
  });
}

export default async function reviews(id) {
  const [corpus, items] = await Promise.all([getCorpus(id), list(`/v1/corpora/${id}/reviews`)]);
  const listing = table(
    items,
    ["Review", (review) => link(`/reviews/${review.id}`, review.name)],
    ["Coded", (review) => format.count(review.counts.labeled), "number"],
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
