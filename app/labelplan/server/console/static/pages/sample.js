import { idsButton, saveButton } from "../parts/downloads.js";
import { getCorpus, trail } from "../parts/frames.js";
import { designOf, marginOf, sampleName, stratumName } from "../parts/sampling.js";
import { limitsOf } from "../parts/values.js";
import { get, list, withQuery } from "../ui/api.js";
import { capped, card, facts, figures, heading, link, notice, split, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { go } from "../ui/navigation.js";

function headline(sample) {
  return figures(
    ["Sampled", format.count(sample.size), `of ${format.documents(sample.population_size)}`],
    ["Margin of error", marginOf(sample), `with ${format.level(sample.confidence)} confidence`],
    sample.strata.length > 1 && ["Strata", format.count(sample.strata.length)],
  );
}

function strataTable({ strata }) {
  const rows = table(
    strata,
    ["Stratum", stratumName],
    ["Documents", (stratum) => format.count(stratum.population), "number"],
    ["Sampled", (stratum) => format.count(stratum.size), "number"],
    ["Each stands for", (stratum) => format.decimal(stratum.weight), "number optional"],
  );
  return strata.length > 12 ? capped(rows) : rows;
}

function nextSteps(sample, reviews) {
  const places = reviews.map((review, at) => [
    at > 0 && ", ",
    link(`/reviews/${review.id}/estimates`, review.name),
  ]);
  return h(
    "ol.steps",
    h("li", "Download the IDs, and have every one of these documents coded."),
    reviews.length
      ? h("li", "Upload the coding to a review, which shows the estimate: ", places, ".")
      : h(
          "li",
          link(`/corpora/${sample.corpus_id}/reviews`, "Start a review"),
          " and upload the coding to it. Its Richness tab shows the estimate.",
        ),
  );
}

function record(sample) {
  return [
    facts(
      ["Design", designOf(sample)],
      ["Limited to", limitsOf(sample.population).map((limit) => h("div", limit))],
      [
        "Enlarges",
        sample.extends &&
          link(`/samples/${sample.extends}`, `The sample of ${format.count(sample.stages.at(-2))}`),
      ],
      ["Seed", [h("code", String(sample.seed)), h("small", `Chosen by the ${sample.seed_chosen_by}`)]],
      ["Corpus version", String(sample.corpus_version)],
      ["Population hash", h("code", sample.population_hash)],
    ),
    h("small", labelled(sample.rule)),
    h(
      "div",
      saveButton(
        "Download the population",
        withQuery(sample.population_url, { format: "csv" }),
        `${sample.id}-population.csv`,
      ),
    ),
  ];
}

function enlargeForm(sample) {
  async function action({ size }, status) {
    const request = { size, extends: sample.id, confidence: sample.confidence };
    go(`/samples/${(await run(`/v1/corpora/${sample.corpus_id}/samples`, request, status)).id}`);
  }
  const newcomers = sample.stale ? " Leave this empty to sample new documents at the same rate." : "";
  const hint = `The documents drawn so far stay in it.${newcomers}`;
  const size = field.count("size", "New total", { hint, optional: sample.stale });
  return h(
    "details.afterword",
    { open: sample.stale },
    h("summary", "Enlarge the sample"),
    form({ fields: [size], submit: "Enlarge", tone: "plain", action }),
  );
}

export default async function samplePage(id) {
  const sample = await get(`/v1/samples/${id}`);
  const [corpus, reviews] = await Promise.all([
    getCorpus(sample.corpus_id),
    list(`/v1/corpora/${sample.corpus_id}/reviews`),
  ]);
  return [
    heading(sampleName(sample), {
      crumbs: trail(corpus, "samples"),
      note: `Drawn on ${format.date(sample.created_at)}.`,
      actions: idsButton(sample.ids_url, id),
    }),
    sample.stale &&
      notice(
        "caution",
        "The corpus has changed since the draw. The sample speaks only for the documents that it was drawn from. Enlarge it to take in new ones.",
      ),
    split(
      [
        card(null, null, headline(sample)),
        card("What next", null, nextSteps(sample, reviews)),
        sample.strata.length > 1 && card("Strata", null, strataTable(sample)),
      ],
      [
        card("How it was drawn", null, record(sample)),
        (sample.stale || sample.size < sample.population_size) && enlargeForm(sample),
      ],
    ),
  ];
}
