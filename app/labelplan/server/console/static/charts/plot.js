// What the drawn charts share: a frame that redraws at its real width, a legend, a tip and keyboard steps.

import { fill, h, svg } from "../ui/dom.js";

/** Entries are `[label, tone, shape]`, the shape one of line, dashed, band, column, dot or speck. */
export function legend(entries) {
  const key = ([label, tone, shape]) => h("li", h(`span.key.${shape}.tone-${tone}`), label);
  return h("ul.legend", entries.filter(Boolean).map(key));
}

/**
 * `draw(width, height)` returns `{marks, stops}`. A stop, `{x, y?, lines, marks}`, is what the pointer or the
 * arrow keys can land on: its lines go in the tip, and its marks over the chart.
 */
export function plot(label, cssHeight, draw) {
  const tip = h("div.tip", { role: "status" });
  const [canvas, overlay] = [svg("svg", { "aria-hidden": "true" }), svg("g")];
  let [stops, current] = [[], -1];

  function visit(index) {
    current = index;
    const stop = stops[index];
    fill(overlay, stop?.marks());
    fill(
      tip,
      stop?.lines().map((line, at) => h("div", at ? line : h("strong", line))),
    );
    if (!stop) return;
    const left = stop.x > frame.clientWidth / 2 ? stop.x - tip.offsetWidth - 14 : stop.x + 14;
    tip.style.left = `${Math.max(0, Math.min(left, frame.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${Math.max(0, (stop.y ?? 0) - tip.offsetHeight / 2)}px`;
  }

  function point(event) {
    const box = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const distances = stops.map((stop) => Math.hypot(stop.x - x, (stop.y ?? y) - y));
    visit(distances.indexOf(Math.min(...distances)));
  }

  function onkeydown(event) {
    const next = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: stops.length - 1 }[
      event.key
    ];
    if (event.key === "Escape") visit(-1);
    if (next === undefined) return;
    event.preventDefault();
    visit(Math.max(0, Math.min(next, stops.length - 1)));
  }

  const leave = () => visit(-1);
  const handlers = {
    onpointermove: point,
    onpointerdown: point,
    onmouseleave: leave,
    onblur: leave,
    onkeydown,
  };
  const description = `${label}. The left and right arrow keys step through it.`;
  const frame = h(
    "div.plot",
    { tabindex: 0, role: "group", "aria-label": description, ...handlers },
    canvas,
    tip,
  );
  frame.style.height = cssHeight;
  new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (!width) return;
    const drawn = draw(width, height);
    stops = drawn.stops;
    leave();
    canvas.setAttribute("width", width);
    canvas.setAttribute("height", height);
    fill(canvas, drawn.marks, overlay);
  }).observe(frame);
  return frame;
}
