// Axes: from data to pixels, with round ticks.

function linearTicks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.85);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

/**
 * `axis` may fix `min` and `max`; an end left open grows to the next tick, but not past `ceiling`.
 * With `log`, the ticks are the data's own values, thinned to about `wanted`.
 */
export function scale(axis, values, [from, to], wanted) {
  let [low, high] = [axis.min ?? Math.min(...values), axis.max ?? Math.max(...values)];
  if (high <= low)
    [low, high] = axis.log ? [low / 2, low * 2] : low === axis.ceiling ? [0, low] : [low, low + 1];
  let ticks = [...new Set(values)].sort((a, b) => a - b);
  if (!axis.log) {
    ticks = linearTicks(low, high, wanted).filter((tick) => !axis.whole || Number.isInteger(tick));
    [low, high] = [
      axis.min ?? Math.min(low, ticks[0]),
      axis.max ?? Math.min(Math.max(high, ticks.at(-1)), axis.ceiling ?? Infinity),
    ];
  }
  const warp = axis.log ? Math.log : Number;
  const place = (value) => from + ((to - from) * (warp(value) - warp(low))) / (warp(high) - warp(low));
  const room = Math.abs(to - from) / wanted / 2;
  const kept = [];
  for (const tick of ticks.filter((each) => low <= each && each <= high)) {
    if (!kept.length || Math.abs(place(tick) - place(kept.at(-1))) >= room) kept.push(tick);
  }
  return Object.assign(place, { ticks: kept });
}
