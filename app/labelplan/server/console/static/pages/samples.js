import { corpusSection, getCorpus } from "../parts/frames.js";
import { marginOf, sampleName, summaryOf } from "../parts/sampling.js";
import { categories, getProfile, populationFields, withPopulation } from "../parts/values.js";
import { list } from "../ui/api.js";
import { card, empty, link, noted, split, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { go } from "../ui/navigation.js";

const STRATA = [
  ["", "None", "A simple random sample, the easiest to defend."],
  ["field", "By a field", "Gives an estimate for each of its values."],
  ["clusters", "By subject", "Groups documents by their words, with an estimate for each group."],
];
const ALLOCATIONS = [
  ["proportional", "In proportion", "Best for the overall estimate."],
  ["equal", "Equally", "Best for comparing the strata."],
];

function sampleForm(corpus, profile, isFirst) {
  async function action({ sized, strata, by_field, clusters, ...values }, status) {
    const stratify_by = by_field ? { field: by_field } : clusters === undefined ? undefined : { clusters };
    go(
      `/samples/${(await run(`/v1/corpora/${corpus.id}/samples`, { ...withPopulation(values), stratify_by }, status)).id}`,
    );
  }
  const names = categories(profile).map(({ name }) => [name, name]);
  const sized = field.choice(
    "sized",
    "Size by",
    [
      ["margin", "Margin"],
      ["size", "Count"],
    ],
    { half: true },
  );
  const strata = field.choice(
    "strata",
    "Strata",
    STRATA.filter(([kind]) => kind !== "field" || names.length),
  );
  const only = (source, value, dependent) => field.when(source, (chosen) => chosen === value, dependent);
  return form({
    fields: [
      sized,
      only(
        sized,
        "margin",
        field.rate("margin", "Margin of error", {
          value: corpus.document_count < 2000 ? "8%" : "5%",
          least: 0.001,
          most: 0.25,
          half: true,
        }),
      ),
      only(sized, "size", field.count("size", "Documents", { half: true })),
      strata,
      only(strata, "field", field.choice("by_field", "Field", names, { half: true })),
      only(strata, "clusters", field.count("clusters", "Groups", { value: "8", half: true })),
      field.when(strata, Boolean, field.choice("allocation", "Shared out", ALLOCATIONS, { half: true })),
    ],
    more: [
      field.text("name", "Name", { optional: true, half: true, placeholder: "Control set" }),
      field.confidence(),
      populationFields(profile),
      !isFirst && field.tick("disjoint", "Leave out the documents of earlier samples"),
      field.seed(),
    ],
    submit: "Draw the sample",
    action,
  });
}

export default async function samples(id) {
  const [corpus, profile, items, running] = await Promise.all([
    getCorpus(id),
    getProfile(id),
    list(`/v1/corpora/${id}/samples`),
    activity({ corpus_id: id }, "sample", "Drawing a sample"),
  ]);
  const listing = table(
    items,
    ["Sample", (sample) => noted(link(`/samples/${sample.id}`, sampleName(sample)), summaryOf(sample))],
    [
      "Documents",
      (sample) => noted(format.count(sample.size), `of ${format.count(sample.population_size)}`),
      "number",
    ],
    ["Margin", marginOf, "number"],
    ["Drawn", (sample) => format.date(sample.created_at), "number optional muted"],
  );
  const none = empty(
    "No samples yet",
    "A random sample, once coded, tells how much of the corpus is relevant. Anyone can redo the draw from its seed.",
  );
  return corpusSection(corpus, () =>
    split(
      [running, items.length ? card(null, null, listing) : none],
      card("New sample", null, sampleForm(corpus, profile, !items.length)),
    ),
  );
}
