import {
  batchFields,
  getBatches,
  kindOf,
  nextBatchForm,
  openBatchCard,
  readerOf,
  reviewActivity,
} from "../parts/batches.js";
import { gainCard } from "../parts/breakdowns.js";
import { receipt, reviewCodingCard } from "../parts/coding.js";
import { idsButton, saveButton } from "../parts/downloads.js";
import { isExample } from "../parts/example.js";
import { getReview, reviewFrame } from "../parts/frames.js";
import { getProof } from "../parts/proof.js";
import { deleteButton, renameButton } from "../parts/upkeep.js";
import { get } from "../ui/api.js";
import { capped, card, empty, figures, link, noted, split, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";

const LISTED_UPLOADS = 20;
// The service names what rests on a review by its ID.
const IN_USE =
  "This review must stay. It has drawn a round or a validation, or another review’s scope, a sample, a selection or a running job rests on its coding.";
const CAUSES = {
  text_changed: "An import changed their text",
  removed: "Documents were removed",
  copied: "Shared with copies",
};

function standing({ id, counts }) {
  const share = (part, whole, of) => `${format.percent(part / whole)} of those ${of}`;
  return figures(
    ["Relevant found", format.count(counts.positive), share(counts.positive, counts.labeled, "coded")],
    ["Coded", format.count(counts.labeled), share(counts.labeled, counts.documents, "in scope")],
    counts.final > 0 && ["Final labels", format.count(counts.final)],
    counts.neutral > 0 && [
      "Undecided",
      format.count(counts.neutral),
      h("span.writes", link(`/reviews/${id}/read`, "Decide them")),
    ],
    ["Not yet read", format.count(counts.unlabeled)],
  );
}

function batchesCard(batches) {
  const labeled = (batch) => batch.positive + batch.negative + batch.neutral;
  // Until the final reader is done, the counts would be those of the earlier codes.
  const isSettled = (batch) => !batch.needs_final || !(batch.outstanding || batch.released_at);
  const coded = (batch) =>
    isSettled(batch) ? labeled(batch) : !batch.released_at && batch.size - batch.outstanding;
  const rows = table(
    batches,
    [
      "Batch",
      (batch) =>
        noted(
          `Batch ${batch.number}${batch.released_at ? ", released" : ""}`,
          `${kindOf(batch)}, for ${readerOf(batch)}`,
        ),
    ],
    [
      "Coded",
      (batch) => coded(batch) !== false && `${format.count(coded(batch))} of ${format.count(batch.size)}`,
      "number",
    ],
    [
      "Relevant",
      (batch) =>
        isSettled(batch) &&
        labeled(batch) > 0 &&
        noted(format.count(batch.positive), format.percent(batch.positive / labeled(batch))),
      "number",
    ],
    ["Made", (batch) => format.date(batch.created_at), "number optional muted"],
  );
  return card("Batches", null, capped(rows));
}

function uploadsCard({ items, next_cursor }) {
  const source = ({ file, cause, final }) =>
    noted(
      file?.name ?? CAUSES[cause?.kind] ?? "Sent without a file",
      !cause &&
        [final ? "Final" : "First pass", file && `, from the column “${file.value_column}”`].filter(Boolean),
    );
  const rows = table(
    items,
    ["Source", source],
    ["Labels", receipt],
    ["Received", (entry) => format.date(entry.created_at), "number optional muted"],
  );
  return card("Coding received", next_cursor && `The latest ${LISTED_UPLOADS} uploads.`, capped(rows));
}

/** No other round is drawn while all of the open one is out in batches. */
function canProve(proof, open) {
  const out = open.filter((batch) => batch.step === "round" || batch.step === "second_look");
  const round = proof?.open_round;
  const awaited = round ? round.unlabeled + round.second_looks : Infinity;
  return proof?.status === "open" && out.reduce((sum, batch) => sum + batch.outstanding, 0) < awaited;
}

export default async function codingPage(id) {
  const [path, review] = [`/v1/reviews/${id}`, await getReview(id)];
  const [batches, progress, uploads, proof, example, running] = await Promise.all([
    getBatches(id),
    get(`${path}/progress`),
    get(`${path}/ledger?limit=${LISTED_UPLOADS}`),
    getProof(id),
    isExample(review.corpus_id),
    reviewActivity(review),
  ]);
  const open = batches.filter((batch) => batch.outstanding);
  const begun = review.counts.labeled > 0;
  const downloads = [
    idsButton(`${path}/ids`, "relevant", {
      text: "Download the relevant IDs",
      tone: "plain",
      families: true,
    }),
    saveButton("Download all labels", `${path}/labels/export?bom=true`, "labels.csv"),
  ];
  const advice = "If some documents are coded already, upload their coding. Otherwise get a first batch.";
  const loss = `“${review.name}” goes for good, with its coding and batches. One that has drawn a round or a validation cannot be deleted.`;
  return [
    reviewFrame(review),
    split(
      [
        running,
        begun && card(null, null, standing(review), h("div.row", downloads)),
        open.toReversed().map((batch) => openBatchCard(review, batch, example)),
        begun ? gainCard(progress) : !open.length && empty("Nothing is coded yet", advice),
        batches.length > 0 && batchesCard(batches),
        uploads.items.length > 0 && uploadsCard(uploads),
      ],
      [
        reviewCodingCard(review),
        card(
          "A batch of your own",
          null,
          nextBatchForm(review, batchFields(review, batches, canProve(proof, open)), "plain"),
        ),
        h(
          "div.afterword.upkeep",
          renameButton("review", path, review),
          deleteButton("review", path, loss, `/corpora/${review.corpus_id}/reviews`, IN_USE),
        ),
      ],
    ),
  ];
}
