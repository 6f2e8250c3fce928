// The headings and tabs of a corpus and of a review, and the trail of what lies inside them.

import { get } from "../ui/api.js";
import { empty, heading, linkButton, tabs } from "../ui/blocks.js";
import * as format from "../ui/format.js";

export const getCorpus = (id) => get(`/v1/corpora/${id}`);

export async function getReview(id) {
  const review = await get(`/v1/reviews/${id}`);
  return { ...review, corpus: await getCorpus(review.corpus_id) };
}

export function trail(corpus, section) {
  const path = `/corpora/${corpus.id}`;
  return [
    ["/corpora", "Corpora"],
    [path, corpus.name],
    [`${path}/${section}`, format.sentence(section)],
  ];
}

export const reviewTrail = (review) => [
  ...trail(review.corpus, "reviews"),
  [`/reviews/${review.id}`, review.name],
];

export function corpusFrame(corpus) {
  const path = `/corpora/${corpus.id}`;
  const sections = ["documents", "reviews", "samples", "selections", "studies"].map((name) => [
    `${path}/${name}`,
    format.sentence(name),
  ]);
  const bar = tabs([[path, "Overview"], ...sections]);
  bar.classList.add("wrapped");
  return [heading(corpus.name, { crumbs: [["/corpora", "Corpora"]] }), bar];
}

export function reviewFrame(review) {
  const path = `/reviews/${review.id}`;
  return [
    heading(review.name, { crumbs: trail(review.corpus, "reviews") }),
    tabs([
      [path, "Proof"],
      [`${path}/coding`, "Coding"],
      [`${path}/estimates`, "Richness"],
      [`${path}/forecast`, "Forecast"],
      [`${path}/validations`, "Validations"],
    ]),
  ];
}

/** The frame around `body()`, or around a prompt while the corpus has no documents. */
export function corpusSection(corpus, body) {
  const add = linkButton(`/corpora/${corpus.id}`, "Add documents");
  const prompt = empty(
    "This corpus has no documents yet",
    "Upload a load file first. Everything else draws on it.",
    add,
  );
  return [corpusFrame(corpus), corpus.document_count ? body() : prompt];
}
