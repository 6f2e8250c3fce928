// Fields that choose among a corpus's metadata.

import { get } from "../ui/api.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";

const MOST_VALUES = 200;

export const getProfile = (corpusId) => get(`/v1/corpora/${corpusId}/profile?top=${MOST_VALUES}`);

/** The fields with few enough values to list them all. */
export const categories = (profile) =>
  profile.fields.filter((each) => each.distinct && each.distinct <= MOST_VALUES);

/** A choice of field, and tick boxes for that field's values. `none` labels the choice of no field, if there is one. */
export function fieldAndValues(profile, [fieldName, fieldLabel], [valuesName, valuesLabel], none) {
  const offered = categories(profile);
  const choice = field.choice(
    fieldName,
    fieldLabel,
    [["", none ?? "Choose a field"], ...offered.map(({ name }) => [name, name])],
    { required: !none },
  );
  const values = field.when(choice, Boolean, field.ticks(valuesName, valuesLabel, []));
  choice.control.addEventListener("change", () => {
    const listed = offered.find(({ name }) => name === choice.control.value)?.values ?? [];
    values.offer(listed.map(({ value, count }) => [value, `${value} (${format.count(count)})`]));
  });
  return [choice, values];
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
