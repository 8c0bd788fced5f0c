import { svg } from "../lib/dom.js";
import { chart } from "./chart.js";

/**
 * Draws columns, each {values, complete}, with a color for each value. Values are
 * stacked away from zero, upwards or downwards. An incomplete column is pale.
 */
export function barChart({ columns, colors, ...options }) {
  const stacks = columns.map(({ values }) => stack(values));
  const ends = stacks.flat(2);
  const distance = ([low, high], value) => (low === high ? Infinity : Math.max(low - value, value - high));

  function draw({ x, y, step, em }) {
    const width = Math.min(step > 4 ? 0.76 * step : step, 7 * em);
    const bar = (i, [low, high]) => `M${x(i) - width / 2},${y(low)}V${y(high)}h${width}V${y(low)}z`;
    const bars = (part, complete) => stacks.map((parts, i) => (columns[i].complete === complete ? bar(i, parts[part]) : "")).join("");
    return colors.map((color, part) => svg("g", { "--color": color }, svg("path.bar", { d: bars(part, true) }), svg("path.bar.incomplete", { d: bars(part, false) })));
  }

  return chart({
    ...options,
    count: columns.length,
    parts: colors.length,
    least: ends.reduce((a, b) => Math.min(a, b), 0),
    most: ends.reduce((a, b) => Math.max(a, b), 0),
    draw,
    partAt: (index, value) => stacks[index].reduce((best, part, i, all) => (distance(part, value) < distance(all[best], value) ? i : best), 0),
  });
}

/** Returns the low and high end of each value. The first is on top, as in a legend. */
function stack(values) {
  let [top, bottom] = [values.reduce((sum, value) => sum + Math.max(value, 0), 0), 0];
  return values.map((value) => (value >= 0 ? [(top -= value), top + value] : [(bottom += value), bottom - value]));
}
