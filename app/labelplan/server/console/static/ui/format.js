// Numbers, dates and names as the console writes them.

const write = (value, options) => value.toLocaleString("en-US", options);

// Halves round as in the service's statements and printed pages.
export const count = (value) => write(value, { maximumFractionDigits: 0, roundingMode: "halfEven" });
export const priced = (currency, digits) => currency.replace(/\p{L}$/u, "$&\u00a0") + digits;
export const decimal = (value, places = 1) => write(value, { maximumFractionDigits: places });
export const compact = (value) => write(value, { notation: "compact", maximumSignificantDigits: 3 });
export const fixed = (value, places) => value.toFixed(places);
export const plural = (value, one, many = `${one}s`) =>
  `${count(value)} ${Math.round(value) === 1 ? one : many}`;
export const documents = (value) => plural(value, "document");

/** Hours and days: a decimal only while it matters. */
export const amount = (value) => decimal(value, value < 10 ? 1 : 0);

/** Give a bound `floor` or `ceil`, so that rounding never makes it claim more. */
export function percent(rate, roundingMode = "halfExpand") {
  const places = Math.min(rate, 1 - rate) < 0.01 ? 2 : 1;
  return write(rate, { style: "percent", maximumFractionDigits: places, roundingMode });
}

export const wholePercent = (rate) => write(rate, { style: "percent" });

/** A forecast is never certain. */
export const chance = (rate) => `${wholePercent(Math.min(rate, 0.99))} chance`;

/** A target or a confidence level, with every digit that was chosen. */
export const level = (rate) => write(rate, { style: "percent", maximumFractionDigits: 7 });
export const bounds = ({ low, high }) => `${percent(low, "floor")} to ${percent(high, "ceil")}`;
export const span = ({ low, high }, as) => (as(low) === as(high) ? as(low) : `${as(low)} to ${as(high)}`);

/** As `span`, for a note under the expected value, which one number would only repeat. */
export const spread = (range, as) => as(range.low) !== as(range.high) && span(range, as);

export const date = (moment) =>
  new Date(moment).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });

export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The API marks names with backticks. */
export const unquoted = (text) => text.replaceAll("`", "");
