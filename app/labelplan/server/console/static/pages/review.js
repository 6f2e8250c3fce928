import { lineChart } from "../charts/lines.js";
import { receipt, reviewCodingCard } from "../parts/coding.js";
import { idsButton } from "../parts/downloads.js";
import { answerKeyForm, isExample } from "../parts/example.js";
import { getReview, reviewFrame } from "../parts/frames.js";
import { get, list, post } from "../ui/api.js";
import { capped, card, empty, figures, noted, split, table } from "../ui/blocks.js";
import { askingButton } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";

const LISTED_UPLOADS = 20;
const GOALS = [
  ["find", "Find", "The likeliest relevant documents."],
  ["train", "Train", "The documents that teach the model most."],
];
const BASES = {
  model: "Ranked by the coding so far",
  platform: "Ranked by the platform’s scores",
  query: "Ranked by the likely words",
  coverage: "Spread over the corpus",
};

function standing({ counts }) {
  return figures(
    [
      "Relevant found",
      format.count(counts.positive),
      `${format.percent(counts.positive / counts.labeled)} of those coded`,
    ],
    [
      "Coded",
      format.count(counts.labeled),
      `${format.percent(counts.labeled / counts.documents)} of the corpus`,
    ],
    counts.neutral > 0 && ["Undecided", format.count(counts.neutral)],
    ["Not yet read", format.count(counts.unlabeled)],
  );
}

function gainCard({ gain }) {
  const points = gain.map(({ read, found }) => ({ x: read, y: found }));
  const chart = lineChart({
    x: { label: "Documents read", format: format.count, whole: true },
    y: { label: "Relevant found", format: format.count, min: 0, whole: true },
    series: [{ name: "Relevant found", tone: 0, dots: points.length < 30, points }],
    height: "15rem",
  });
  return card(
    "Gain curve",
    "It flattens as the relevant documents run out. Only a validation can prove that they have.",
    chart,
  );
}

function batchForm(review, batches) {
  async function action(request, status) {
    const { size } = await run(`/v1/reviews/${review.id}/batches`, request, status);
    refresh(`Batch ${batches.length + 1} is ready, with ${format.documents(size)}.`);
  }
  const size = batches[0]?.size ?? Math.min(200, Math.ceil(review.counts.documents / 30));
  return form({
    fields: [
      field.count("size", "Documents", { value: format.count(size), half: true }),
      field.choice("goal", "Goal", GOALS, { half: true }),
    ],
    submit: "Get the next batch",
    action,
  });
}

function openBatchCard(review, batch, example) {
  const action = () => post(`/v1/reviews/${review.id}/batches/${batch.id}/release`).then(() => refresh());
  const question = {
    title: `Release batch ${batch.number}?`,
    note: "Its uncoded documents may then come up in later batches.",
    agree: "Release the batch",
  };
  return card(
    `Batch ${batch.number} awaits coding`,
    `${format.count(batch.outstanding)} of its ${format.documents(batch.size)} are still to be coded. ${BASES[batch.basis]}.`,
    h(
      "div.row",
      idsButton(batch.ids_url, `batch-${batch.number}`, { families: true }),
      example && answerKeyForm(review.corpus_id, batch.ids_url, `/v1/reviews/${review.id}/labels`),
      askingButton("Release", question, action),
    ),
  );
}

function batchesCard(batches) {
  const coded = (batch) => batch.positive + batch.negative + batch.neutral;
  const rows = table(
    batches,
    [
      "Batch",
      (batch) => noted(`Batch ${batch.number}${batch.released_at ? ", released" : ""}`, BASES[batch.basis]),
    ],
    ["Coded", (batch) => `${format.count(coded(batch))} of ${format.count(batch.size)}`, "number"],
    [
      "Relevant",
      (batch) =>
        coded(batch) > 0 &&
        noted(format.count(batch.positive), format.percent(batch.positive / coded(batch))),
      "number",
    ],
    ["Made", (batch) => format.date(batch.created_at), "number optional muted"],
  );
  return card("Batches", null, capped(rows));
}

function uploadsCard({ items, next_cursor }) {
  const rows = table(
    items,
    [
      "Source",
      (entry) =>
        noted(entry.file?.name ?? "Sent without a file", entry.file && `Column “${entry.file.value_column}”`),
    ],
    ["Labels", receipt],
    ["Received", (entry) => format.date(entry.created_at), "number optional muted"],
  );
  return card("Coding received", next_cursor && `The latest ${LISTED_UPLOADS} uploads.`, capped(rows));
}

export default async function reviewPage(id) {
  const path = `/v1/reviews/${id}`;
  const [review, served, progress, uploads] = await Promise.all([
    getReview(id),
    list(`${path}/batches`),
    get(`${path}/progress`),
    get(`${path}/ledger?limit=${LISTED_UPLOADS}`),
  ]);
  const [example, ...running] = await Promise.all([
    isExample(review.corpus_id),
    activity({ review_id: id }, "batch", "Ranking documents"),
    activity({ review_id: id }, "labels", "Reading coding"),
  ]);
  const batches = served.map((batch, at) => ({ ...batch, number: served.length - at }));
  const open = batches.filter((batch) => batch.outstanding);
  const begun = review.counts.labeled > 0;
  const found =
    review.counts.positive > 0 &&
    idsButton(`${path}/ids`, "relevant", {
      text: "Download the relevant IDs",
      tone: "plain",
      families: true,
    });
  const advice =
    "Get a first batch, have it coded in your review platform, then upload the coding. Each round sharpens the next. If some documents are coded already, upload those first.";
  return [
    reviewFrame(review),
    split(
      [
        running,
        begun && card(null, null, standing(review)),
        open.map((batch) => openBatchCard(review, batch, example)),
        begun ? gainCard(progress) : !open.length && empty("Nothing is coded yet", advice),
        batches.length > 0 && batchesCard(batches),
        uploads.items.length > 0 && uploadsCard(uploads),
      ],
      [
        review.counts.unlabeled > 0 && card("Next batch", null, batchForm(review, batches)),
        reviewCodingCard(review),
        found,
      ],
    ),
  ];
}
