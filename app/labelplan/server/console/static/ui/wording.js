// The API's messages name its fields and routes. The console's user sees labels and tabs.

const TABS = { samples: "Samples", batches: "Progress", "control-sets": "Richness" };
// What the service quotes, such as a column, is the user's own and stays as it is. So does a file's name.
const NAME = /\B'.*?'\B|`([\w.]+)`|\boptions\.(\w+)|\b([a-z]+(?:_[a-z]+)+)\b(?!\.\w)/g;

/** Those of `fields` that a message names. */
export function namedIn(message, fields) {
  const names = [...message.matchAll(NAME)].flatMap(([, ...groups]) => groups);
  return fields.filter((field) => names.includes(field.name));
}

/** `fields` are `{name, label}`. */
export function reworded(message, fields = []) {
  return message
    .replace(NAME, (match, quoted, option, bare) => {
      const label = fields.find((field) => field.name === (quoted ?? option ?? bare))?.label ?? quoted;
      return label ? `“${label}”` : match;
    })
    .replace(
      /\b([Ss])et (“[^”]+”) to true/g,
      (_, first, label) => `${first === "S" ? "Tick" : "tick"} ${label}`,
    )
    .replace(
      /(?:with|from) POST \/v1\/\S+\/(samples|batches|control-sets)/g,
      (_, route) => `on the ${TABS[route]} tab`,
    );
}
