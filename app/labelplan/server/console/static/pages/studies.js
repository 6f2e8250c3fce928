import { corpusSection, getCorpus } from "../parts/frames.js";
import { offered, usable, usual } from "../parts/methods.js";
import { fieldAndValues, getProfile, valuesField } from "../parts/values.js";
import { get, list } from "../ui/api.js";
import { card, empty, link, noted, split, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { nameOf } from "../ui/names.js";
import { go } from "../ui/navigation.js";

const FIRST_METHODS = ["coverage", "kmeans", "d_optimal", "farthest_cosine"];

function studyForm(corpus, profile, { methods, representations }) {
  const action = async (request, status) =>
    go(`/studies/${(await run(`/v1/corpora/${corpus.id}/studies`, request, status)).id}`);
  const readings = usable(representations, corpus);
  const rivals = offered(methods.filter(({ name }) => name !== "random"));
  const [coding, ...relevant] = fieldAndValues(
    profile,
    ["label_field", "Field with the coding"],
    ["positive_values", "Values that mean relevant"],
  );
  const others = {
    optional: true,
    hint: "With none ticked, every other value does. A document in neither list is left out.",
  };
  return form({
    fields: [
      coding,
      relevant,
      valuesField(profile, coding, "negative_values", "Values that mean not relevant", others),
      field.when(coding, Boolean, field.tick("blank_is_negative", nameOf("blank_is_negative"))),
      field.ticks("methods", "Methods", rivals, {
        value: FIRST_METHODS,
        hint: "Each is compared with random picks.",
      }),
    ],
    more: [
      field.ticks("representations", "Representations", offered(readings), {
        value: [usual(readings) ?? readings[0]?.name],
      }),
      field.counts("budgets", "Budgets", { optional: true, placeholder: "50, 100, 200, 400, 800" }),
      field.choice("classifier", "Classifier", [
        ["naive_bayes", "Naive Bayes"],
        ["logistic_regression", "Logistic regression"],
      ]),
      field.count("splits", "Repeats", { value: "5", hint: "More give narrower intervals." }),
      field.seed(),
    ],
    submit: "Run the study",
    action,
  });
}

export default async function studies(id) {
  const [corpus, profile, catalog, items, running] = await Promise.all([
    getCorpus(id),
    getProfile(id),
    get("/v1/methods"),
    list(`/v1/corpora/${id}/studies`),
    activity({ corpus_id: id }, "study", "Running a study"),
  ]);
  const listing = table(
    items,
    [
      "Study",
      (study) => noted(link(`/studies/${study.id}`, study.parameters.label_field), labelled(study.statement)),
    ],
    ["Created", (study) => format.date(study.created_at), "number optional muted"],
  );
  const none = empty(
    "No studies yet",
    "On a corpus that is coded already, a study replays each way of selecting documents and shows which would have trained the best model.",
  );
  return corpusSection(corpus, () =>
    split(
      [running, items.length ? card(null, null, listing) : none],
      card("New study", null, studyForm(corpus, profile, catalog)),
    ),
  );
}
