// The one tooltip. It is a live region, so a screen reader follows the keyboard through a chart.

import { clamp, html, replace } from "../lib/dom.js";
import { swatch } from "./parts.js";

const gap = 14;
const element = document.body.appendChild(html("div.tooltip", { role: "status" }));

/** Shows {title, rows, note} beside a point of the viewport. A row is {label, value, color, current}. */
export function showTooltip({ title, rows, note }, x, y) {
  const row = ({ label, value, color, current }) =>
    html("div.row", { class: current && "current" }, color && swatch(color), html("span", null, label), html("b", null, value));
  replace(element, html("div.title", null, title), rows.map(row), note && html("div.hint", null, note));

  const { offsetWidth: width, offsetHeight: height } = element;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = x + gap + width < clientWidth ? x + gap : x - gap - width;
  element.style.translate = `${clamp(left, 4, clientWidth - width - 4)}px ${clamp(y - height / 2, 4, clientHeight - height - 4)}px`;
}

export const hideTooltip = () => element.replaceChildren();

addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
