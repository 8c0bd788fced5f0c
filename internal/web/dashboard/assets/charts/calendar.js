import { periodFrom, periodsOf, weekdayOf } from "../lib/days.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { addGrid } from "./grid.js";

/** Draws a year's months. isActive(day) fills a day, and describe(day) gives its tooltip. */
export function calendar(year, { today, weekStart, isActive, describe }) {
  const column = (day) => (weekdayOf(day) - weekStart + 7) % 7;
  const initials = format.weekdays.map((_, i) => format.weekdays[(weekStart + i) % 7][0]);
  const months = periodsOf({ first: `${year}-01-01`, last: `${year}-12-31` }, "month")
    .map(({ first }) => periodsOf(periodFrom(first, "month"), "day").map((day) => day.first));

  const cell = (day) =>
    html("span.day", {
      role: "img", "aria-label": `${format.date(day)}${isActive(day) ? ", active" : ""}`, "aria-current": day === today && "date",
      class: isActive(day) ? "active" : day > today && "future", "--column": column(day) + 1,
    }, Number(day.slice(8)));
  const cells = months.map((days) => days.map(cell));
  const month = (days, i) => html("div.month", null, html("h3", null, format.months[i]), initials.map((initial) => html("span", { "aria-hidden": "true" }, initial)), days);
  const element = html("div.calendar", { role: "application", "aria-label": `Days of ${year}. The arrow keys move by day and by month.` }, cells.map(month));
  addGrid(element, cells, { describe: (row, index) => describe(months[row][index]) });
  return element;
}
