// Charts that are really lists and tables, so that they read aloud as they are.

import { h } from "../ui/dom.js";

/** `entries` are `[label, value]`. */
export function barList(entries, write) {
  const most = Math.max(...entries.map(([, value]) => value)) || 1;
  const row = ([label, value]) => [
    h("dt", { title: label }, label),
    h("dd.bar", { "aria-hidden": "true", style: { width: `${(100 * value) / most}%` } }),
    h("dd.number", write(value)),
  ];
  return h("dl.bars", entries.map(row));
}

/** An estimate within its interval, on a scale from 0 to `most`. The figures must stand beside it. */
export function rangeBar({ low, estimate, high }, most) {
  const at = (value) => `${(100 * value) / (most || 1)}%`;
  return h("div.range", {
    "aria-hidden": "true",
    style: { "--low": at(low), "--estimate": at(estimate), "--high": at(high) },
  });
}

/** `shares[row][column]` runs from 0 to 1; the diagonal is left blank. */
export function heatMap(names, shares, write) {
  const apart = shares.flatMap((row, at) => row.filter((_, column) => column !== at));
  const [least, most] = [Math.min(...apart), Math.max(...apart)];
  const cell = (share) => {
    const depth = (share - least) / (most - least || 1);
    // The middle shades are skipped, since neither dark nor light type reads well on them.
    const shade = depth > 0.75 ? 100 * depth : 4 + 60 * depth;
    return h("td", { class: depth > 0.75 && "deep", style: { "--heat": `${shade}%` } }, write(share));
  };
  const row = (name, at) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      shares[at].map((share, column) => (column === at ? h("td") : cell(share))),
    );
  const head = h(
    "tr",
    h("td"),
    names.map((name) => h("th", { scope: "col" }, name)),
  );
  return h(
    "div.scroll",
    h(
      "table.heat",
      { style: { "--columns": names.length + 1 } },
      h("thead", head),
      h("tbody", names.map(row)),
    ),
  );
}
