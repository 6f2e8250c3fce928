// What review costs: the fields that the planner and the forecast share, and the table of stages.

import { noted, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";

const USUAL = { hourly_rate: 60, currency: "$", documents_per_hour: 45, reviewers: 5 };

const BILLING = [
  ["hour", "Per hour"],
  ["document", "Per document"],
];

/** The fields start from `given`, an earlier request. */
export function rateFields(given = USUAL) {
  const billed = given.pace_spread === 0 ? "document" : "hour";
  const per = field.choice("per", "Billed", BILLING, { value: billed, half: true });

  // Each unit has a field of its own, so that no price is ever read in the other.
  function price(unit, name, label, hourly, options) {
    const amount = unit === "hour" ? hourly : hourly / given.documents_per_hour;
    const value = unit === billed && hourly ? field.price(given.currency, amount) : undefined;
    return field.when(
      per,
      (chosen) => chosen === unit,
      field.money(name, label, { value, half: true, ...options }),
    );
  }
  const prices = [
    price("hour", "hourly_rate", "Rate an hour", given.hourly_rate),
    price("document", "document_rate", "Rate a document", given.hourly_rate),
  ];
  const optional = { optional: true, hint: "For samples, training and checks." };
  const expert = [
    price("hour", "expert_hourly_rate", "Final reader, an hour", given.expert_hourly_rate, optional),
    price("document", "expert_document_rate", "Final reader, a document", given.expert_hourly_rate, optional),
  ];
  const budget = field.money("budget", "Budget", {
    optional: true,
    half: true,
    hint: "To see what it buys.",
  });

  return {
    main: [
      per,
      prices,
      field.number("documents_per_hour", "Documents an hour", {
        value: field.plain(given.documents_per_hour),
        half: true,
      }),
      field.count("reviewers", "Reviewers", { value: String(given.reviewers), half: true }),
    ],
    expert,
    budget,

    /** The form's values as the API takes them. */
    request({ per: unit, document_rate, expert_document_rate, ...values }) {
      values.currency = field.currencyIn(prices, expert, budget) ?? given.currency;
      if (unit === "hour") return values;
      const hourly = (each) => each && each * values.documents_per_hour;
      const rates = { hourly_rate: hourly(document_rate), expert_hourly_rate: hourly(expert_document_rate) };
      // A price per document does not move with the pace.
      return { ...values, ...rates, pace_spread: 0 };
    },
  };
}

/** The first pass's error rates. `placeholder` says what an empty one means. */
export function errorFields(placeholder, given = {}) {
  const rate = (name, label, most, hint) => {
    const value = typeof given[name] === "number" ? format.level(given[name]) : undefined;
    return field.rate(name, label, { value, placeholder, hint, optional: true, least: 0, most, half: true });
  };
  return [
    rate("miss_rate", "Miss rate", 0.6, "Relevant documents that reviewers reject."),
    rate("false_hit_rate", "False-hit rate", 0.3, "Others that they code relevant."),
  ];
}

export function moneyIn(currency) {
  const write = (value) => format.priced(currency, format.count(value));
  return Object.assign(write, { tick: (value) => format.priced(currency, format.compact(value)) });
}

/** `stages` are `[name, purpose, effort]`, the total last. */
export function effortTable(stages, money) {
  const node = table(
    stages,
    ["Stage", ([name, purpose]) => noted(name, purpose)],
    ["Documents", ([, , effort]) => format.count(effort.documents.expected), "number"],
    ["Hours", ([, , effort]) => format.amount(effort.hours.expected), "number optional"],
    ["Days", ([, , effort]) => format.amount(effort.days.expected), "number optional"],
    ["Cost", ([, , effort]) => money(effort.cost.expected), "number"],
    ["Range", ([, , effort]) => format.span(effort.cost, money), "number optional muted"],
  );
  node.classList.add("totalled");
  return node;
}
