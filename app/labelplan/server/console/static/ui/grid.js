// A field that is a table of inputs. Cells copied from a spreadsheet can be pasted into it.

import { fill, h } from "./dom.js";
import { field } from "./fields.js";
import { Mistyped } from "./numbers.js";

const MOST_ROWS = 2000;

const hasHeadings = (cells) => cells.some(Boolean) && !cells.some((cell) => /^\P{L}*\d/u.test(cell));

/** Whether the last row has no name of its own and holds, in two columns or more, the sums of those above. */
function endsInSums(rows) {
  const [last, above] = [rows.at(-1), rows.slice(0, -1)];
  const isSum = ([name, value]) => value > 0 && value === above.reduce((sum, row) => sum + row[name], 0);
  const isUnnamed = /^(all|overall|sum|totals?\b.*)?$/i.test(last.name ?? "");
  return above.length > 1 && isUnnamed && Object.entries(last).filter(isSum).length > 1;
}

/** The cells of a spreadsheet's clipboard, less empty rows, a title and a row of totals. */
function cellsOf(text) {
  const unquoted = (cell) => cell.trim().replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"'));
  const lines = text.split(/\r\n|[\r\n]/).map((line) => line.split("\t").map(unquoted));
  const rows = lines.filter((cells) => cells.some(Boolean) && !/^(grand )?totals?:?$/i.test(cells[0]));
  const isTitle = (cells) => cells.filter(Boolean).length === 1 && !/^\d/.test(cells.find(Boolean));
  const isWide = rows.some((cells) => cells.filter(Boolean).length > 1);
  return isWide && isTitle(rows[0]) ? rows.slice(1) : rows;
}

/** `makeRow()` gives the fields of one row, from `fields.js`. An empty row is not read. */
export function grid(name, label, makeRow, { rows: least = 3, optional, hint } = {}) {
  const columns = makeRow();
  const body = h("tbody");
  let [rows, readRows] = [[], []];

  function grow(length) {
    while (rows.length < length) {
      const [cells, top] = [makeRow(), rows.length];
      cells.forEach(({ control, label: column }, left) => {
        control.removeAttribute("aria-describedby");
        control.ariaLabel = `${column}, row ${top + 1} of ${label}`;
        control.addEventListener("paste", (event) => paste(event, top, left));
      });
      rows.push(cells);
      body.append(
        h(
          "tr",
          cells.map(({ control }) => h("td", control)),
        ),
      );
    }
  }

  function restore(texts) {
    rows = [];
    fill(body);
    grow(Math.max(least, texts.length));
    for (const [top, line] of texts.entries())
      for (const [left, text] of line.entries()) rows[top][left]?.restore(text);
  }

  /** For each pasted column, the one that it fills: by its heading if that is ours, or else in order. */
  function destinations(first, left) {
    const titled = (text) =>
      columns.findIndex((column) => [column.label.toLowerCase(), column.name].includes(text.toLowerCase()));
    const known = hasHeadings(first) ? first.map(titled) : first.map(() => -1);
    const free = Array.from({ length: columns.length + first.length }, (_, at) => left + at).filter(
      (place) => !known.includes(place),
    );
    return known.map((place, at) => (place >= 0 && known.indexOf(place) === at ? place : free.shift()));
  }

  function paste(event, top, left) {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\r\n]/.test(text.trim())) return;
    event.preventDefault();
    const pasted = cellsOf(text);
    if (!pasted.length) return;
    const places = destinations(pasted[0], left);
    if (top + pasted.length > MOST_ROWS) return made.complain("A table takes up to 2,000 rows.");
    if (
      pasted.some((line) => line.slice(places.length).some(Boolean)) ||
      places.some((place, at) => place >= columns.length && pasted.some((line) => line[at]))
    )
      return made.complain(
        `Those cells do not fit. Paste these columns: ${columns.map((each) => each.label).join(", ")}.`,
      );
    const numeric = pasted[0].filter((_, at) => columns[places[at]]?.name !== "name");
    // A whole table takes the place of the old one, or the old one's last rows would stay in the answer.
    const texts = top === 0 && left === 0 && places.length > 1 ? [] : state();
    pasted.slice(hasHeadings(numeric) ? 1 : 0).forEach((line, at) => {
      texts[top + at] ??= columns.map(() => "");
      for (const [from, place] of places.entries()) texts[top + at][place] = line[from] ?? "";
    });
    restore(texts);
    rows[top][left].control.focus();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function readCell(cell, top) {
    try {
      cell.complain();
      return [cell.name, cell.read()];
    } catch (error) {
      if (!(error instanceof Mistyped)) throw error;
      cell.complain(error.message);
      throw new Mistyped(`Row ${top + 1}, ${cell.label}: ${error.message}`);
    }
  }

  function read() {
    readRows = [...rows.keys()].filter((top) => rows[top].some((cell) => cell.state().trim()));
    if (!readRows.length && !optional) throw new Mistyped("Fill in a row, or paste some.");
    const values = readRows.map((top) => Object.fromEntries(rows[top].map((cell) => readCell(cell, top))));
    if (!values.length) return undefined;
    if (columns[0].name === "name" && endsInSums(values))
      throw new Mistyped(
        `Row ${readRows.at(-1) + 1} is the sum of those above. Empty it if it holds totals, or else name it.`,
      );
    return values;
  }

  /** The row and column that the API's path names. */
  function locate([index, column]) {
    const cell = rows[readRows[index]]?.find((each) => each.name === column);
    return (
      index && { where: `Row ${readRows[index] + 1}${cell ? `, ${cell.label}` : ""}: `, write: cell?.write }
    );
  }

  function addRow() {
    grow(rows.length + 1);
    rows.at(-1)[0].control.focus();
  }

  const state = () => rows.map((cells) => cells.map((cell) => cell.state()));
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((column) => h("th", { scope: "col" }, column.label)),
    ),
  );
  const add = h("button.quiet", { type: "button", onclick: addRow }, "Add a row");
  const control = h("div.cells", { tabindex: -1 }, h("div.scroll", h("table", head, body)), add);
  const help = [hint, "Cells can be pasted from a spreadsheet."].filter(Boolean).join(" ");
  const made = field(name, label, control, read, { hint: help });
  grow(least);
  return { ...made, columns, state, restore, locate };
}
