// The line chart.

import { capped, table } from "../ui/blocks.js";
import { h, svg } from "../ui/dom.js";
import { span } from "../ui/format.js";
import { axes, frameOf, LETTER_WIDTH } from "./axes.js";
import { legend, plot } from "./plot.js";
import { scale } from "./scales.js";

const path = (pairs) => `M${pairs.map((pair) => pair.map((value) => value.toFixed(1))).join("L")}`;
const banded = (series) => series.points.filter((point) => point.low !== undefined);
const dot = (cx, cy, tone, r = 4) => svg(`circle.dot.tone-${tone}`, { cx, cy, r });

function seriesMarks(series, across, up) {
  const { points, tone, shape = "line" } = series;
  const along = (some, key) => some.map((point) => [across(point.x), up(point[key])]);
  const band = banded(series);
  const outline = [...along(band, "high"), ...along(band, "low").reverse()];
  return [
    band.length > 1 && svg(`path.band.tone-${tone}`, { d: `${path(outline)}Z` }),
    shape !== "dot" &&
      points.length > 1 &&
      svg(`path.line.tone-${tone}`, { class: shape, d: path(along(points, "y")) }),
    (shape === "dot" || series.dots || points.length === 1) &&
      along(points, "y").map(([cx, cy]) => dot(cx, cy, tone)),
  ];
}

function markerMarks(marker, across, up, box) {
  const [cx, cy] = [across(marker.x), up(marker.y)];
  const width = marker.label.length * LETTER_WIDTH;
  // A rising curve leaves room above to the left and below to the right; a valley, straight above.
  const beside =
    cx - width > box.left
      ? { x: cx - 6, y: cy - 12, "text-anchor": "end" }
      : { x: cx + 10, y: Math.min(cy + 20, box.bottom - 6) };
  const place = marker.valley ? { x: Math.min(cx - 6, box.right - width), y: cy - 20 } : beside;
  return [dot(cx, cy, 1, 6), svg("text.callout", place, marker.label)];
}

/** The chart as a table, folded away and made only when it is asked for. */
export function numbers(makeTable) {
  const folded = h("details", h("summary", "Show the numbers"));
  folded.addEventListener("toggle", () => folded.append(capped(makeTable())), { once: true });
  return folded;
}

/**
 * Axes are `{label, format, tick?, min?, max?, ceiling?, log?, whole?}`. A series is `{name, tone, points, shape?, dots?,
 * band?, guide?}` with points `{x, y, low?, high?}`; `band` names its range, and a `guide` is drawn but not read.
 * `marker` is one labelled point, `{x, y, label, valley?}`.
 */
export function lineChart({ x, y, series, marker, height = "17rem" }) {
  const drawn = series.filter((each) => each?.points?.length);
  const read = drawn.filter((each) => !each.guide);
  const points = drawn.flatMap((each) => each.points);
  const heights = points.flatMap((point) => [point.y, point.low ?? point.y, point.high ?? point.y]);
  const positions = [...new Set(read.flatMap((each) => each.points.map((point) => point.x)))].sort(
    (a, b) => a - b,
  );
  const pointAt = (each, position) => each.points.find((point) => point.x === position);
  const reading = (point) =>
    y.format(point.y) + (point.low === undefined ? "" : ` (${span(point, y.format)})`);

  function draw(width, fullHeight) {
    const { box, up } = frameOf(y, heights, width, fullHeight);
    const wanted = Math.max(4, (box.right - box.left) / 90);
    const all = points.map((point) => point.x);
    const across = scale(
      { min: Math.min(...all), max: Math.max(...all), ...x },
      all,
      [box.left, box.right],
      wanted,
    );
    const stops = positions.map((position) => {
      const here = () => read.map((each) => [each, pointAt(each, position)]).filter(([, point]) => point);
      const at = across(position);
      return {
        x: at,
        lines: () => [
          `${x.label}: ${x.format(position)}`,
          ...here().map(([each, point]) => `${each.name}: ${reading(point)}`),
        ],
        marks: () => [
          svg("line.axis", { x1: at, x2: at, y1: box.top, y2: box.bottom }),
          here().map(([each, point]) => dot(at, up(point.y), each.tone, 5)),
        ],
      };
    });
    const lines = drawn.toReversed().map((each) => seriesMarks(each, across, up));
    return {
      stops,
      marks: [axes(x, y, across, up, box), lines, marker && markerMarks(marker, across, up, box)],
    };
  }

  const keys = drawn.flatMap((each) => [
    [each.name, each.tone, each.shape ?? "line"],
    each.band && [each.band, each.tone, "band"],
  ]);
  const column = (each) => [
    each.name,
    (position) => (pointAt(each, position) ? reading(pointAt(each, position)) : ""),
    "number",
  ];
  const rows = () => table(positions, [x.label, x.format], ...read.map(column));
  return h(
    "figure.chart",
    legend(keys),
    plot(`${y.label} by ${x.label.toLowerCase()}`, height, draw),
    numbers(rows),
  );
}
