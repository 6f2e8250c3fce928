import { barList } from "../charts/bars.js";
import { importCounts, importNotes, mappingFacts } from "../parts/column-check.js";
import { faultList } from "../parts/faults.js";
import { corpusFrame, getCorpus } from "../parts/frames.js";
import { removalButton, removalsCard } from "../parts/removal.js";
import { archiveButton, deleteButton, renameButton } from "../parts/upkeep.js";
import { uploadForm } from "../parts/upload.js";
import { get, list } from "../ui/api.js";
import { badge, card, empty, figures, link, split, stack } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { activity } from "../ui/jobs.js";

const [TOP_VALUES, OPEN_FIELDS] = [6, 6];

function summary(profile) {
  const { document_count: all, text_length: length, families } = profile;
  const part = (label, value) => [
    label,
    format.count(value),
    value > 0 && `${format.percent(value / all)} of the corpus`,
  ];
  return figures(
    [
      "Documents",
      format.count(all),
      families.count > 0 && format.plural(families.count, "family", "families"),
    ],
    part("Exact copies", profile.exact_copies),
    part("Without text", profile.without_text),
    length && ["Median length", format.count(length.median), "characters"],
  );
}

function fieldTiles(fields) {
  // Where values hardly repeat, the commonest say nothing.
  const repeats = (each) => each.distinct <= Math.max(TOP_VALUES, each.filled / 10);
  const tile = (each) => {
    const note = [format.plural(each.distinct, "value"), each.blank && `${format.count(each.blank)} blank`];
    return h(
      "div.tile",
      h("div.row", h("h3", each.name), h("small", note.filter(Boolean).join(", "))),
      repeats(each)
        ? barList(
            each.values.map(({ value, count }) => [value, count]),
            format.count,
          )
        : h("small.clipped", `Such as ${each.values.map(({ value }) => value).join(", ")}`),
    );
  };
  const dullness = (each) => (each.distinct ? Number(!repeats(each)) : 2);
  const tiles = fields.toSorted((a, b) => dullness(a) - dullness(b)).map(tile);
  const rest = tiles.slice(OPEN_FIELDS);
  return [
    h("div.tiles", tiles.slice(0, OPEN_FIELDS)),
    rest.length > 0 &&
      h("details", h("summary", format.plural(rest.length, "more field")), h("div.tiles", rest)),
  ];
}

function importEntry(report, at) {
  const { counts } = report;
  const corrected = counts.updated + counts.replaced;
  const title = [
    h("span.name", report.filename),
    counts.rejected > 0 && badge("caution", format.plural(counts.rejected, "bad row")),
    h(
      "small",
      `${format.count(counts.added)} added, `,
      corrected > 0 && `${format.count(corrected)} corrected, `,
      format.date(report.created_at),
    ),
  ];
  return h(
    "details.entry",
    { open: at === 0 && (counts.rejected > 0 || report.notes.length > 0) },
    h("summary", title),
    stack(importCounts(report), importNotes(report), mappingFacts(report), faultList(report)),
  );
}

function upkeep(corpus) {
  const path = `/v1/corpora/${corpus.id}`;
  const loss = `“${corpus.name}” goes for good, with its documents, coding, samples and proofs.`;
  return h(
    "div.afterword.upkeep",
    renameButton("corpus", path, corpus),
    corpus.document_count > 0 && [archiveButton(corpus), removalButton(corpus)],
    deleteButton("corpus", path, loss, "/corpora"),
  );
}

function nextSteps({ id }, [review]) {
  const step = (section, text, rest) => h("p", link(`/corpora/${id}/${section}`, text), rest);
  const [path, text] = review
    ? [`/reviews/${review.id}`, `Open the review “${review.name}”`]
    : [`/corpora/${id}/reviews`, "Start a review"];
  const node = card(
    "What next",
    "A review finds the relevant documents, and proves what share it has found.",
    h("a.button.primary", { href: `#${path}` }, text),
    h(
      "small.writes",
      step("samples", "Draw a sample", " to learn how much is relevant."),
      step("selections", "Select documents", " that teach a model the most."),
    ),
  );
  node.classList.toggle("writes", !review);
  return node;
}

export default async function corpusPage(id) {
  const [corpus, profile, imports, removals, reviews, ...running] = await Promise.all([
    getCorpus(id),
    get(`/v1/corpora/${id}/profile?top=${TOP_VALUES}`),
    list(`/v1/corpora/${id}/imports`),
    list(`/v1/corpora/${id}/removals`),
    get(`/v1/corpora/${id}/reviews?limit=1`),
    activity({ corpus_id: id }, "import", "Reading a file"),
    activity({ corpus_id: id }, "removal", "Removing documents"),
  ]);
  const check = h("div.slot");
  const stored = imports.filter((each) => !each.dry_run);
  const filled = corpus.document_count > 0;
  const advice =
    "Upload an export from your review platform. It needs a column of document IDs and one of text; you can check both before anything is stored.";
  return [
    corpusFrame(corpus),
    split(
      [
        check,
        running,
        filled ? card(null, null, summary(profile)) : empty("No documents yet", advice),
        profile.fields.length > 0 &&
          card("Fields", "The commonest values of each.", fieldTiles(profile.fields)),
        stored.length > 0 && card("Imports", null, h("div", stored.map(importEntry))),
        removalsCard(removals),
      ],
      [
        filled && nextSteps(corpus, reviews.items),
        card(
          filled ? "Add or update documents" : "Add documents",
          null,
          uploadForm(corpus, check, imports[0]),
        ),
        upkeep(corpus),
      ],
    ),
  ];
}
