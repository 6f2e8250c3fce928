// What the drawn charts share: a frame that redraws at its real width, a legend, a tip and keyboard steps.

import { fill, h, svg } from "../ui/dom.js";

// In pixels: how far from a stop a click still counts.
const FINGER = 16;

/** Entries are `[label, tone, shape]`, the shape one of line, dashed, band, column, dot or speck. */
export function legend(entries) {
  const key = ([label, tone, shape]) => h("li", h(`span.key.${shape}.tone-${tone}`), label);
  return h("ul.legend", entries.filter(Boolean).map(key));
}

/**
 * `draw(width, height)` returns `{marks, stops, minor?}`. A stop, `{x, y?, radius?, lines, marks}`, is what the
 * pointer or the arrow keys can land on: its lines go in the tip, and its marks over the chart. The keys pass over
 * the `minor` ones. A click or Enter calls `open(stop)`.
 */
export function plot(label, cssHeight, draw, open) {
  const tip = h("div.tip", { role: "status" });
  const [canvas, overlay] = [svg("svg", { "aria-hidden": "true" }), svg("g")];
  let [stops, reachable, current] = [[], [], undefined];

  function show(stop) {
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

  function visit(stop) {
    current = stop;
    show(stop);
  }

  /** Visits the stop that is nearest to the pointer, and tells whether the pointer is on it. */
  function point(event) {
    const box = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const gaps = reachable.map((stop) => Math.hypot(stop.x - x, (stop.y ?? y) - y) - (stop.radius ?? 0));
    const least = Math.min(...gaps);
    visit(reachable[gaps.indexOf(least)]);
    const isOn = least < FINGER;
    frame.classList.toggle("opens", Boolean(open) && isOn);
    return isOn;
  }

  function onkeydown(event) {
    const at = stops.indexOf(current);
    const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: stops.length - 1 }[event.key];
    if (event.key === "Escape") visit();
    if (event.key === "Enter" && current && open) {
      // Or the same press would go on to the button that takes the focus.
      event.preventDefault();
      open(current);
    }
    if (next === undefined) return;
    event.preventDefault();
    visit(stops[Math.max(0, Math.min(next, stops.length - 1))]);
  }

  // The keys go on from where they were, as after a document has been opened and closed.
  const leave = () => show();
  const handlers = {
    onpointermove: point,
    onpointerdown: point,
    onclick: (event) => point(event) && open?.(current),
    onmouseleave: leave,
    onblur: leave,
    onkeydown,
  };
  const description = `${label}. The left and right arrow keys step through it${open ? ", and Enter opens a point" : ""}.`;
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
    [stops, reachable] = [drawn.stops, [...drawn.stops, ...(drawn.minor ?? [])]];
    visit();
    canvas.setAttribute("width", width);
    canvas.setAttribute("height", height);
    fill(canvas, drawn.marks, overlay);
  }).observe(frame);
  return frame;
}
