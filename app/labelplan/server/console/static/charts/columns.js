// Columns with error bars.

import { svg } from "../ui/dom.js";
import { axes, frameOf } from "./axes.js";
import { plot } from "./plot.js";

/** `columns` are `{label, y, low, high, lines}`, where `lines` go in the tip. `level` is drawn as a dashed line. */
export function columnPlot({ label, x, y, columns, level }) {
  function draw(width, height) {
    const { box, up } = frameOf(
      { ...y, min: 0 },
      columns.map((column) => column.high),
      width,
      height,
    );
    const step = (box.right - box.left) / columns.length;
    const across = Object.assign((at) => box.left + step * (at + 0.5), { ticks: [...columns.keys()] });
    const bar = (column, at, tone) =>
      svg(`rect.column.tone-${tone}`, {
        x: across(at) - 0.34 * step,
        width: 0.68 * step,
        y: up(column.y),
        height: box.bottom - up(column.y),
      });
    const whisker = ({ low, high }, at) =>
      svg("path.whisker", {
        d: `M${across(at)},${up(low)}V${up(high)}m-3,0h6M${across(at) - 3},${up(low)}h6`,
      });
    return {
      marks: [
        axes({ ...x, format: (at) => columns[at].label }, y, across, up, box),
        columns.map((column, at) => [bar(column, at, 0), whisker(column, at)]),
        svg("path.line.dashed.tone-quiet", { d: `M${box.left},${up(level)}H${box.right}` }),
      ],
      stops: columns.map((column, at) => ({
        x: across(at),
        lines: () => column.lines,
        marks: () => bar(column, at, 0),
      })),
    };
  }
  return plot(label, "14rem", draw);
}
