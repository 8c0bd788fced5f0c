// The frame of every chart with axes. It has a column for each of count values, and is drawn again to fit its box.

import { clamp, html, replace, svg } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { valueTicks } from "./axes.js";
import { addCursor } from "./cursor.js";

export const seriesColor = (i) => `var(--series-${i % 10})`;

/**
 * The options are label, count, least, most, percent, ticks (see axes.js) and draw, which returns
 * the marks for a plot. The rest are for cursor.js.
 */
export function chart(options) {
  const picture = svg("svg", { "aria-hidden": "true" });
  const element = html("div.chart", { tabindex: 0, role: "application", "aria-label": `${options.label}. The arrow keys read its values.` }, picture);
  const cursor = addCursor(element, options);
  const values = valueTicks(options.least ?? 0, options.most, options.percent ? 0.01 : 1);
  const valueText = (value) => (options.percent ? `${Math.round(100 * value)}%` : format.compact(Math.abs(value)));

  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === 0) return; // It is not on the page yet, or no longer.
    const plot = newPlot(contentRect, parseFloat(getComputedStyle(picture).fontSize), options.count, values);
    const { left, right, bottom, em, x, y } = plot;
    const gridLine = (value) => [
      svg("line.grid", { class: value === 0 && "zero", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text.value", { x: left - em / 2, y: y(value) + em / 3 }, valueText(value)),
    ];
    const tick = ({ index, label }) => svg("text", { x: Math.min(x(index), right - 0.3 * em * label.length), y: bottom + 1.6 * em }, label);
    const room = Math.max((right - left) / ((options.labelWidth ?? 6.5) * em), 2);
    replace(picture, values.map(gridLine), options.ticks(room).map(tick), options.draw(plot), cursor.draw(plot));
  }).observe(element);
  return element;
}

/** A plot turns columns and values into pixels, and back. */
function newPlot({ width, height }, em, count, values) {
  const [left, right, top, bottom] = [3.6 * em, width, 0.7 * em, height - 2.2 * em];
  const [least, most] = [values[0], values.at(-1)];
  const step = (right - left) / count;
  return {
    left, right, top, bottom, em, step,
    x: (index) => left + (index + 0.5) * step,
    y: (value) => bottom - ((value - least) / (most - least)) * (bottom - top),
    indexAt: (x) => clamp(Math.floor((x - left) / step), 0, count - 1),
    valueAt: (y) => least + ((bottom - y) / (bottom - top)) * (most - least),
  };
}
