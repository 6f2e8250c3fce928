// Numbers, dates and names as the console writes them. It rounds as `certification/wording.py` does.

const write = (value, options) => value.toLocaleString("en-US", { roundingMode: "halfEven", ...options });

export const count = (value) => write(value, { maximumFractionDigits: 0 });
export const priced = (currency, digits) => currency.replace(/\p{L}$/u, "$&\u00a0") + digits;
export const decimal = (value, places = 1) => write(value, { maximumFractionDigits: places });
export const exact = (value) => decimal(value, 10);
export const compact = (value) => write(value, { notation: "compact", maximumSignificantDigits: 3 });
export const fixed = (value, places, roundingMode = "halfEven") =>
  write(value, { minimumFractionDigits: places, maximumFractionDigits: places, roundingMode });
export const plural = (value, one, many = `${one}s`) =>
  `${count(value)} ${Math.round(value) === 1 ? one : many}`;
export const documents = (value) => plural(value, "document");

/** Hours and days: a decimal only while it matters. */
export const amount = (value) => decimal(value, value < 10 ? 1 : 0);

/**
 * One decimal, or two significant digits under 1%. Only an upper limit is ever rounded up to 100%.
 * Give a limit `floor` or `ceil`, so that rounding never makes it claim more.
 */
export function percent(rate, roundingMode = "halfEven") {
  if (rate > 0.999 && rate < 1 && roundingMode === "halfEven") return "99.9%";
  const digits = { maximumFractionDigits: 1, maximumSignificantDigits: 2, roundingPriority: "morePrecision" };
  return write(Number(rate.toPrecision(14)), { style: "percent", roundingMode, ...digits });
}

/** For shares that need no decimal, short of calling a little none or nearly all of it all. */
export const wholePercent = (rate) =>
  rate < 0.01 || rate > 0.99 ? percent(rate) : write(rate, { style: "percent" });

/** A forecast is never certain. */
export const chance = (rate) => `${wholePercent(Math.min(rate, 0.99))} chance`;

/** A target or a confidence level, with every digit that was chosen. */
export const level = (rate) => write(rate, { style: "percent", maximumFractionDigits: 7 });
export const bounds = ({ low, high }) => `${percent(low, "floor")} to ${percent(high, "ceil")}`;

/** Limits that are no percentages, rounded outwards. */
export const limits = ({ low, high }, places, unit = "") =>
  `${fixed(low, places, "floor")}${unit} to ${fixed(high, places, "ceil")}${unit}`;

export const span = ({ low, high }, as) => (as(low) === as(high) ? as(low) : `${as(low)} to ${as(high)}`);

/** As `span`, for a note under the expected value, which one number would only repeat. */
export const spread = (range, as) => as(range.low) !== as(range.high) && span(range, as);

export const date = (moment) =>
  new Date(moment).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });

export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
