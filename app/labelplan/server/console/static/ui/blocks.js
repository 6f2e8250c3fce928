// What pages are made of.

import { h, nodes } from "./dom.js";
import { currentPath } from "./navigation.js";

export const link = (path, ...text) => h("a", { href: `#${path}` }, text);
export const linkButton = (path, text) => h("a.button", { href: `#${path}` }, text);
export const badge = (tone, text) => h("span.badge", { class: tone }, text);
export const notice = (tone, ...body) => h("div.notice", { class: tone }, body);
export const stack = (...children) => h("div.stack", children);
export const split = (main, aside) => h("div.split", stack(main), stack(aside));
export const noted = (text, note) => [text, note && h("small", note)];

export function card(title, note, ...body) {
  return h("section.card", title && h("header", h("h2", title), note && h("p", note)), body);
}

export const empty = (title, advice, ...actions) =>
  h("section.card.empty", h("h2", title), h("p", advice), actions);

/** `crumbs` are `[path, label]`. */
export function heading(title, { crumbs = [], note, actions } = {}) {
  const trail = crumbs.map(([path, label], at) => [
    at > 0 && h("span", { "aria-hidden": "true" }, "/"),
    link(path, label),
  ]);
  return h(
    "header.heading",
    h(
      "div",
      trail.length > 0 && h("nav.crumbs", { "aria-label": "Breadcrumb" }, trail),
      h("h1", title),
      note && h("p", note),
    ),
    actions && h("div.row", actions),
  );
}

export function tabs(entries) {
  const tab = ([path, label]) =>
    h("a", { href: `#${path}`, "aria-current": currentPath() === path && "page" }, label);
  return h("nav.tabs", { "aria-label": "Sections" }, entries.map(tab));
}

/** Headline numbers, each `[label, value, note]`. */
export function figures(...entries) {
  const figure = ([label, value, note]) =>
    h("div", h("dt", label), h("dd.figure", value), note && h("dd", note));
  return h("dl.figures", entries.filter(Boolean).map(figure));
}

/** `[label, value]` pairs; those without a value are left out. */
export function facts(...entries) {
  const known = entries.filter((entry) => entry && nodes(entry[1]).length);
  return h(
    "dl.facts",
    known.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

/** Columns are `[title, cell(row, index), classes]`: `number` aligns right, `optional` goes on a phone. */
export function table(rows, ...columns) {
  const shown = columns.filter(Boolean);
  const head = shown.map(([title, , classes]) => h("th", { scope: "col", class: classes }, title));
  const line = (row, at) =>
    h(
      "tr",
      shown.map(([, cell, classes]) => h("td", { class: classes }, cell(row, at))),
    );
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", rows.map(line))));
}

/** Keeps a long table within a screen. It can then be scrolled by keyboard too. */
export function capped(rows) {
  rows.classList.add("capped");
  return Object.assign(rows, { tabIndex: 0 });
}
