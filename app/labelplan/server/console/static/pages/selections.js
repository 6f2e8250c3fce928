import { corpusSection, getCorpus } from "../parts/frames.js";
import { offered, usable, usual } from "../parts/methods.js";
import { getProfile, limitsOf, populationFields, withPopulation } from "../parts/values.js";
import { get, list } from "../ui/api.js";
import { card, empty, link, noted, split, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { nameOf } from "../ui/names.js";
import { go } from "../ui/navigation.js";

async function idsOf(selections) {
  const ids = [];
  for (const { ids_url } of selections) ids.push((await get(ids_url)).ids);
  return [...new Set(ids.flat())];
}

function summaryOf({ population_size, parameters: { population, already_labeled } }) {
  const adds = already_labeled ? [`adds to ${format.count(already_labeled.length)} earlier`] : [];
  return [`of ${format.count(population_size)}`, ...limitsOf(population), ...adds].join(" · ");
}

function selectionForm(corpus, profile, { methods, representations }, earlier) {
  const population = earlier[0]?.parameters.population;
  const limits = limitsOf(population).join(", ");
  const adding = field.tick("complement", "Add to the earlier selections, with no repeats");
  const sameLimit = field.tick("same_limit", `Keep the latest one’s limit. ${limits}`, { value: true });

  async function action({ complement, same_limit, ...values }, status) {
    const request = { ...withPopulation(values), already_labeled: complement ? await idsOf(earlier) : [] };
    if (same_limit)
      request.population = { ...population, where: { ...population.where, ...request.population.where } };
    go(`/selections/${(await run(`/v1/corpora/${corpus.id}/selections`, request, status)).id}`);
  }
  const size = Math.min(400, Math.ceil(corpus.document_count / 20));
  const readings = usable(representations, corpus);
  return form({
    fields: [
      field.count("size", "Documents to select", { value: String(size) }),
      field.choice("method", "Method", offered(methods), { value: usual(methods) }),
      earlier.length > 0 && adding,
      limits !== "" && field.when(adding, Boolean, sameLimit),
    ],
    more: [
      field.choice("representation", "Representation", offered(readings), { value: usual(readings) }),
      populationFields(profile),
      field.seed(),
    ],
    submit: "Select documents",
    action,
  });
}

export default async function selections(id) {
  const [corpus, profile, catalog, all, running] = await Promise.all([
    getCorpus(id),
    getProfile(id),
    get("/v1/methods"),
    list(`/v1/corpora/${id}/selections`),
    activity({ corpus_id: id }, "selection", "Selecting documents"),
  ]);
  // A review lists its own batches.
  const items = all.filter((each) => !each.parameters.review_id);
  const listing = table(
    items,
    [
      "Selection",
      (each) => noted(link(`/selections/${each.id}`, format.documents(each.size)), summaryOf(each)),
    ],
    ["Method", (each) => noted(nameOf(each.method), nameOf(each.representation))],
    ["Created", (each) => format.date(each.created_at), "number optional muted"],
  );
  const none = empty(
    "No selections yet",
    "A selection is a few documents that stand for the whole corpus. Coding them first shows every subject in it, and teaches a model the most.",
  );
  return corpusSection(corpus, () =>
    split(
      [running, items.length ? card(null, null, listing) : none],
      card("New selection", null, selectionForm(corpus, profile, catalog, items)),
    ),
  );
}
