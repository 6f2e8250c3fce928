// What review costs: the fields that the planner and the forecast share, and the table of stages.

import { Problem } from "../ui/api.js";
import { noted, table } from "../ui/blocks.js";
import * as field from "../ui/fields.js";
import * as format from "../ui/format.js";
import { currencyOf } from "../ui/numbers.js";

const USUAL = { hourly_rate: 60, currency: "$", documents_per_hour: 45, reviewers: 5 };

/** The fields start from `given`, an earlier request. */
export function rateFields(given = USUAL) {
  const per = given.pace_spread === 0 ? "document" : "hour";
  const typed = (rate) =>
    rate && field.price(given.currency, per === "hour" ? rate : rate / given.documents_per_hour);
  const price = field.money("hourly_rate", "Review rate", { value: typed(given.hourly_rate), half: true });
  const expert = field.money("expert_hourly_rate", "Senior rate", {
    value: typed(given.expert_hourly_rate),
    optional: true,
    half: true,
    hint: "For samples and training.",
  });
  const budget = field.money("budget", "Budget", {
    optional: true,
    half: true,
    hint: "To see what it buys.",
  });
  const symbols = () =>
    new Set([price, expert, budget].map(({ control }) => currencyOf(control.value)).filter(Boolean));
  return {
    main: [
      price,
      field.choice(
        "per",
        "Billed",
        [
          ["hour", "Per hour"],
          ["document", "Per document"],
        ],
        { value: per, half: true },
      ),
      field.number("documents_per_hour", "Documents an hour", {
        value: field.plain(given.documents_per_hour),
        half: true,
      }),
      field.count("reviewers", "Reviewers", { value: String(given.reviewers), half: true }),
    ],
    expert,
    budget,

    /** The form's values as the API takes them. */
    request({ per, ...values }) {
      if (symbols().size > 1) throw new Problem({ detail: "Give all amounts in the same currency." });
      values.currency = [...symbols()][0] ?? given.currency;
      if (per === "hour") return values;
      const hourly = (each) => each && each * values.documents_per_hour;
      // A price per document does not move with the pace.
      const rates = {
        hourly_rate: hourly(values.hourly_rate),
        expert_hourly_rate: hourly(values.expert_hourly_rate),
      };
      return { ...values, ...rates, pace_spread: 0 };
    },
  };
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
    ["Cost", ([, , effort]) => money(effort.cost.expected), "number"],
    ["Range", ([, , effort]) => format.span(effort.cost, money), "number optional muted"],
  );
  node.classList.add("totalled");
  return node;
}
