// Fields that choose among a corpus's metadata.

import { get } from "../ui/api.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { Mistyped } from "../ui/numbers.js";

const MOST_VALUES = 200;
const CODED = {
  positive: "coded relevant",
  negative: "coded not relevant",
  neutral: "undecided",
  unlabeled: "not coded",
};

export const getProfile = (corpusId) => get(`/v1/corpora/${corpusId}/profile?top=${MOST_VALUES}`);

/** The fields with few enough values to list them all. */
export const categories = (profile) =>
  profile.fields.filter((each) => each.distinct && each.distinct <= MOST_VALUES);

/** Tick boxes for the values of the field that `choice` names. Values past those listed can be typed. */
export function valuesField(profile, choice, name, label, { optional, hint } = {}) {
  const chosen = () => profile.fields.find((each) => each.name === choice.state());
  const ticks = field.when(choice, Boolean, field.ticks(name, label, [], { optional: true, hint }));
  const more = field.text(`${name}_typed`, `${label}, if not listed`, {
    optional: true,
    hint: `Only the ${MOST_VALUES} commonest are listed. Type others with a semicolon between.`,
  });
  field.when(choice, () => chosen()?.distinct > chosen()?.values.length, more);
  choice.control.addEventListener("change", () => {
    ticks.offer(
      (chosen()?.values ?? []).map(({ value, count }) => [value, `${value} (${format.count(count)})`]),
    );
    more.restore("");
  });
  function read() {
    const typed = (more.read() ?? "").split(";").map((value) => value.trim());
    const values = [...(ticks.read() ?? []), ...typed.filter(Boolean)];
    if (!values.length && !optional) throw new Mistyped("Tick at least one.");
    return values.length ? values : undefined;
  }
  return [
    { ...ticks, read },
    { ...more, read: () => undefined },
  ];
}

/** A choice of field, and the fields for its values. `none` labels the choice of no field, if there is one. */
export function fieldAndValues(profile, [fieldName, fieldLabel], [valuesName, valuesLabel], none) {
  const names = profile.fields.filter((each) => each.distinct).map(({ name }) => [name, name]);
  const choice = field.choice(fieldName, fieldLabel, [["", none ?? "Choose a field"], ...names], {
    required: !none,
  });
  return [choice, ...valuesField(profile, choice, valuesName, valuesLabel)];
}

/** The conditions of a population, a phrase each. `reviews` give the names of any whose coding it follows. */
export function limitsOf(
  { where, exclude_where, dates, ids, imports, coded, ...exclusions } = {},
  reviews = [],
) {
  const listed = (values) => values.map((value) => value || "blank").join("; ");
  const each = (conditions, phrase) =>
    Object.entries(conditions ?? {}).map(([name, value]) => phrase(name, value));
  const left = (name, noun) =>
    exclusions[name]?.length > 0 && `Without ${format.plural(exclusions[name].length, noun)}`;
  return [
    ...each(where, (name, values) => `${name}: ${listed(values)}`),
    ...each(exclude_where, (name, values) => `${name}: not ${listed(values)}`),
    ...each(dates, (name, { from, to }) => `${name}: ${from ?? "the start"} to ${to ?? "the end"}`),
    ...each(coded, (id, labels) => {
      const review = reviews.find((each) => each.id === id);
      return `${format.sentence(labels.map((label) => CODED[label]).join(" or "))} in ${review ? `“${review.name}”` : "a review"}`;
    }),
    ids && "Listed documents",
    imports && `The documents of ${format.plural(imports.length, "import")}`,
    left("exclude_ids", "listed document"),
    left("exclude_selections", "selection"),
    left("exclude_samples", "sample"),
  ].filter(Boolean);
}

export const populationFields = (profile) =>
  fieldAndValues(
    profile,
    ["where_field", "Limit to"],
    ["where_values", "Values to keep"],
    "The whole corpus",
  );

/** The form's values, with those of `populationFields` and any exclusions gathered as the API takes them. */
export function withPopulation({ where_field, where_values, ...values }, exclusions = {}) {
  return {
    ...values,
    population: { ...exclusions, where: where_field ? { [where_field]: where_values } : {} },
  };
}

/** Shows the fields of `fieldAndValues` only while `test` holds for `source`. Hiding them clears the choice. */
export function shownWhen(source, test, fields) {
  const [choice] = fields;
  field.when(source, test, choice);
  source.control.addEventListener("change", () => choice.node.hidden && choice.restore(""));
  return fields;
}
