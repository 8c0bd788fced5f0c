import { svg } from "../lib/dom.js";
import { chart } from "./chart.js";

/** Up to this many points of a line each get a dot. */
const mostDots = 16;

const highest = (points) => points.reduce((most, { value }) => Math.max(most, value), 0);

/** Draws lines, each {color, points}. A point is {value, complete}, and a stretch to an incomplete one is dashed. */
export function lineChart({ lines, ...options }) {
  const distance = (line, index, value) => Math.abs(line.points[index].value - value);
  return chart({
    ...options,
    count: lines[0].points.length,
    parts: lines.length,
    most: Math.max(...lines.map(({ points }) => highest(points))),
    draw: (plot) => lines.map((line) => drawLine(plot, line, lines.length === 1)),
    partAt: (index, value) => lines.reduce((best, line, i) => (distance(line, index, value) < distance(lines[best], index, value) ? i : best), 0),
    highlight: ({ x, y, top, bottom }, index) => [
      svg("line.crosshair", { x1: x(index), x2: x(index), y1: top, y2: bottom }),
      lines.map(({ color, points }) => svg("circle.dot", { "--color": color, cx: x(index), cy: y(points[index].value), r: 4.5 })),
    ],
  });
}

function drawLine({ x, y }, { color, points }, filled) {
  const places = points.map(({ value }, i) => `${x(i).toFixed(1)},${y(value).toFixed(1)}`);
  const isSolid = (i) => points[i - 1].complete && points[i].complete;
  const stretches = (solid) => places.map((place, i) => (i > 0 && isSolid(i) === solid ? "L" : "M") + place).join("");
  return svg(
    "g",
    { "--color": color },
    filled && svg("path.area", { d: `M${x(0)},${y(0)}L${places.join("L")}V${y(0)}z` }),
    svg("path.line", { d: stretches(true) }),
    svg("path.line.incomplete", { d: stretches(false) }),
    points.length <= mostDots && points.map(({ value }, i) => svg("circle.dot", { cx: x(i), cy: y(value), r: 3.5 })),
  );
}

/** Draws the shape of some values, with no axes. */
export function sparkline(values) {
  if (values.length < 2) return null;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const places = values.map((value, i) => `${i},${most > least ? 1 - (value - least) / (most - least) : 0.5}`);
  return svg("svg.sparkline", { viewBox: `0 0 ${values.length - 1} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, svg("path.line", { d: `M${places.join("L")}` }));
}
