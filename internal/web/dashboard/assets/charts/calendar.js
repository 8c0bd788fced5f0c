import { periodsOf, weekdayOf } from "../lib/days.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { addGrid } from "./grid.js";

/** Draws the months of a range. isActive(day) fills a day, and describe(day) gives its tooltip. */
export function calendar(range, { today, weekStart, isActive, describe }) {
  const column = (day) => (weekdayOf(day) - weekStart + 7) % 7;
  const initials = format.weekdays.map((_, i) => format.weekdays[(weekStart + i) % 7][0]);
  const months = periodsOf(range, "month").map((month) => periodsOf(month, "day").map(({ first }) => first));

  const cell = (day) =>
    html("span.day", {
      role: "img", "aria-label": `${format.date(day)}${isActive(day) ? ", active" : ""}`, "aria-current": day === today && "date",
      class: isActive(day) ? "active" : day > today && "future", "--column": column(day) + 1,
    }, Number(day.slice(8)));
  const cells = months.map((days) => days.map(cell));
  const month = (days, i) => html("div.month", null, html("h3", null, format.month(months[i][0])), initials.map((initial) => html("span", { "aria-hidden": "true" }, initial)), days);
  const element = html("div.calendar", { role: "application", "aria-label": "Calendar. The arrow keys move by day and by month." }, cells.map(month));
  addGrid(element, cells, { describe: (row, index) => describe(months[row][index]) });
  return element;
}
