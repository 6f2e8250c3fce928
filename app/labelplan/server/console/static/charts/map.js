// The corpus in two dimensions, with the picks on top.

import { h, svg } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { legend, plot } from "./plot.js";

const MARGIN = 22;
const VALUE_TONES = [0, 1, 2, 3, 4, 5];

const clamp = (low, value, high) => Math.min(Math.max(low, value), high);

function filling(values, length) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => MARGIN + (high > low ? (value - low) / (high - low) : 0.5) * (length - 2 * MARGIN);
}

/** `[label, tone, documents]` for the commonest values of the field, and one for the rest. */
function groupsByValue(documents) {
  const groups = [...Map.groupBy(documents, ({ value }) => value || "Blank")].sort(
    (a, b) => b[1].length - a[1].length,
  );
  const rest = groups.slice(VALUE_TONES.length).flatMap(([, members]) => members);
  const named = groups
    .slice(0, VALUE_TONES.length)
    .map(([value, members], at) => [value, VALUE_TONES[at], members]);
  return rest.length ? [...named, ["Other", "quiet", rest]] : named;
}

/** The API's map, coloured by `field` if there is one. Choosing a point calls `open` with its ID. */
export function corpusMap({ picks, documents }, field, open) {
  const groups = field ? groupsByValue(documents) : [["Documents", 0, documents]];
  const pickTone = field ? 7 : 1;
  const all = [...picks, ...documents];
  const members = Map.groupBy(documents, ({ pick }) => pick);
  const most = Math.max(1, ...picks.map((pick) => pick.stands_for));

  function draw(width, height) {
    const [across, up] = [
      filling(
        all.map(({ x }) => x),
        width,
      ),
      filling(
        all.map(({ y }) => -y),
        height,
      ),
    ];
    const place = ({ x, y }) => [across(x), up(-y)];
    // The side of the square that each of so many marks would have to itself.
    const room = (marks) => Math.sqrt((width * height) / marks.length);
    const [smallest, largest] = [clamp(2.2, room(picks) / 10, 3.5), clamp(6, room(picks) / 3.5, 9.5)];
    const grain = clamp(2.5, room(all) / 3.5, 6);
    // One path of round strokes without length is far lighter than thousands of circles.
    const cloud = (some, tone) =>
      svg(`path.cloud.tone-${tone}`, {
        "stroke-width": grain,
        d: some.map((each) => `M${place(each)}h0`).join(""),
      });
    const radius = ({ stands_for = 0 }) => Math.max(smallest, largest * Math.sqrt(stands_for / most));
    const dot = (point, grown = 0) => {
      const [cx, cy] = place(point);
      return svg(`circle.dot.tone-${pickTone}`, { cx, cy, r: grown + radius(point) });
    };
    const spokes = (pick) =>
      (members.get(pick.id) ?? []).map((each) => `M${place(pick)}L${place(each)}`).join("");
    const stop = (point) => ({
      id: point.id,
      x: place(point)[0],
      y: place(point)[1],
      radius: radius(point),
      lines: () =>
        [
          point.id,
          point.stands_for !== undefined && `Stands for ${format.documents(point.stands_for)}`,
          point.pick && `Nearest pick: ${point.pick}`,
          field && `${field}: ${point.value || "blank"}`,
        ].filter(Boolean),
      marks: () => [svg(`path.spokes.tone-${pickTone}`, { d: spokes(point) }), dot(point, 2)],
    });
    const marks = [groups.map(([, tone, some]) => cloud(some, tone)), picks.map((pick) => dot(pick))];
    return { marks, stops: picks.map(stop).sort((a, b) => a.x - b.x), minor: documents.map(stop) };
  }

  const keys = [
    ["Picks, sized by what they stand for", pickTone, "dot"],
    ...groups.map(([label, tone]) => [label, tone, "speck"]),
  ];
  return h(
    "figure.chart.map",
    legend(keys),
    plot("Map of the corpus and the picks", "min(25rem, 85vw)", draw, ({ id }) => open(id)),
  );
}
