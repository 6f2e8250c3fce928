// Numbers as people type them. What could mean two things is refused, with both readings named.

export class Mistyped extends Error {}

const SCALES = { k: 3, thousand: 3, m: 6, mm: 6, million: 6 };
// Only real codes, so that 5 MIL is not read as five of a currency.
const CODES = Intl.supportedValuesOf("currency").join("|");
const CURRENCY = new RegExp(`^(?:[A-Z]{0,3}\\p{Sc}|${CODES})|(?:\\p{Sc}|${CODES})$`, "u");
const PERCENT = /\s*(%|per ?cent)$/i;

const tidy = (text) => text.normalize("NFKC").trim();
const shown = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 10 });

// Moving the point in the text keeps 0.07 from becoming 7.000000000000001.
const shifted = (digits, places) => Number(`${digits}e${places}`);

/** The digits of a number, without grouping and with a point for its decimal mark. */
function digitsOf(text, example, { groups = true, whole = false } = {}) {
  if (/^[-−]/.test(text)) throw new Mistyped("This cannot be negative.");
  if (groups && /^[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    const decimal = text.endsWith("0") ? Number(text) : `${text}0`;
    throw new Mistyped(`Is that ${text.replace(".", ",")} or ${decimal}? Type the one that you mean.`);
  }
  const grouped =
    groups && text.match(/^([1-9]\d{0,2}([,. '’])(?:\d{3}\2|\d{2},)*\d{3})(?:(?!\2)[.,](\d+))?$/);
  if (grouped) return `${grouped[1].replace(/\D/g, "")}.${grouped[3] ?? 0}`;
  // 60,00 and 6,0000 are more likely slips of the finger than decimals.
  const slip = groups && /^[1-9]\d*,(00|\d{3,})$/.test(text) && (whole || !text.endsWith(",00"));
  if (!slip && /^(\d+[.,]?|\d*[.,]\d+)$/.test(text)) return text.replace(",", ".");
  throw new Mistyped(`Type a number, such as ${example}.`);
}

export function readNumber(typed, example = "45", whole = false) {
  const [, figure, scale] = tidy(typed).match(/^(.*?)\s*(k|thousand|mm?|million)?$/is);
  // Before a scale a point can only be a decimal mark: 1.250m.
  const groups = !(scale && /^\d+\.\d+$/.test(figure));
  return shifted(digitsOf(figure, example, { groups, whole }), SCALES[scale?.toLowerCase()] ?? 0);
}

export function readCount(typed) {
  const value = readNumber(typed, "60,000 or 60k", true);
  if (!Number.isInteger(value)) throw new Mistyped("Type a whole number.");
  if (!Number.isSafeInteger(value)) throw new Mistyped("This number is too large.");
  return value;
}

/** A list. In 50,100,200 the commas could as well group thousands, unless other marks part the numbers. */
export function readCounts(typed) {
  const parts = tidy(typed)
    .split(/\s*(?:;|,(?!\d{3}(?!\d)))\s*|\s+/)
    .filter(Boolean);
  if (parts.some((part) => /\d{2},|,\d+,/.test(part)) && !/[\s;]/.test(tidy(typed)))
    throw new Mistyped("Is that one number or several? Leave out the comma, or put a space after it.");
  return parts.map(readCount);
}

export const currencyOf = (typed) => tidy(typed).match(CURRENCY)?.[0];

export const readMoney = (typed) => readNumber(tidy(typed).replace(CURRENCY, ""), "$60 or $1.50");

/** A fraction from `least` to `most`. A bare number is a percentage or a fraction, whichever fits. */
export function readRate(typed, least, most) {
  const text = tidy(typed).replace(/^(±|\+\/?-)\s*/, "");
  const digits = digitsOf(text.replace(PERCENT, ""), "95%", { groups: false });
  const readings = new Set([shifted(digits, -2), ...(PERCENT.test(text) ? [] : [Number(digits)])]);
  const percentage = (rate) => `${shown(rate * 100)}%`;
  const fitting = [...readings].filter((rate) => least <= rate && rate <= most);
  if (fitting.length === 1) return fitting[0];
  if (fitting.length)
    throw new Mistyped(`Is that ${fitting.map(percentage).join(" or ")}? Type it with a % sign.`);
  throw new Mistyped(`Type a percentage from ${percentage(least)} to ${percentage(most)}.`);
}
