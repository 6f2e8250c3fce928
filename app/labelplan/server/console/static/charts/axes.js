// The box that a chart is drawn in, with its grid and labels.

import { svg } from "../ui/dom.js";
import { scale } from "./scales.js";

export const LETTER_WIDTH = 7;

/** The box leaves room on its left for the labels of the upright scale. */
export function frameOf(y, heights, width, height) {
  const box = { top: 10, right: width - 16, bottom: height - 42 };
  const up = scale(y, heights, [box.bottom, box.top], 5);
  box.left = 10 + LETTER_WIDTH * Math.max(...up.ticks.map((tick) => (y.tick ?? y.format)(tick).length));
  return { box, up };
}

export function axes(x, y, across, up, box) {
  const [writeX, writeY] = [x.tick ?? x.format, y.tick ?? y.format];
  return [
    up.ticks.map((tick) => [
      svg("line.grid", { x1: box.left, x2: box.right, y1: up(tick), y2: up(tick) }),
      svg("text", { x: box.left - 8, y: up(tick) + 4, "text-anchor": "end" }, writeY(tick)),
    ]),
    svg("line.axis", { x1: box.left, x2: box.right, y1: box.bottom, y2: box.bottom }),
    across.ticks.map((tick) =>
      svg("text", { x: across(tick), y: box.bottom + 18, "text-anchor": "middle" }, writeX(tick)),
    ),
    svg("text", { x: (box.left + box.right) / 2, y: box.bottom + 38, "text-anchor": "middle" }, x.label),
  ];
}
