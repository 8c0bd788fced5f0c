import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { showUsers } from "../ui/users.js";
import { addGrid } from "./grid.js";

/** Draws a retention report's cohorts, each a list of its rows, as shares or as counts. */
export function heatMap({ per, averages }, cohorts, asCounts) {
  const unit = format.capitalized(per);
  const rate = ({ users, size }) => (size > 0 ? users / size : 0);
  const name = ({ cohort }) => (per === "week" ? format.date(cohort) : format.period(cohort, per));

  // The scale follows the best later average. Offset 0, or one tiny cohort, would leave the rest pale.
  const best = averages.slice(1).reduce((most, average) => Math.max(most, average.rate), 0) || 1;
  const cell = (row) =>
    html("td.heat", { "--heat": Math.min(rate(row) / Math.min(1.4 * best, 1), 1).toFixed(2), class: !row.complete && "incomplete" },
      asCounts ? format.count(row.users) : format.share(row.users, row.size));
  const cells = cohorts.map((rows) => [html("td.size", null, format.count(rows[0].size)), ...rows.map(cell)]);
  const offsets = averages.slice(0, cohorts[0].length);

  const element = html(
    "table.heatmap",
    { role: "grid", "aria-label": "Cohorts" },
    html("thead", null,
      html("tr", null, ["Cohort", "Users", ...offsets.map(({ offset }) => `${unit} ${offset}`)].map((label) => html("th", { scope: "col" }, label))),
      html("tr.average", null, html("th", { scope: "row" }, "Average"), html("td"), offsets.map(({ users, size }) => html("td", null, format.share(users, size))))),
    html("tbody", null, cohorts.map((rows, i) => html("tr", null, html("th", { scope: "row" }, name(rows[0])), cells[i]))),
  );

  // Column 0 is the whole cohort.
  const title = (cohort, column) => `Cohort of ${format.period(cohorts[cohort][0].cohort, per)}${column > 0 ? `, ${per} ${column - 1}` : ""}`;
  addGrid(element, cells, {
    describe(cohort, column) {
      const row = cohorts[cohort][column - 1];
      const size = { label: "In the cohort", value: format.count(cohorts[cohort][0].size) };
      const back = row ? [{ label: "Came back", value: format.count(row.users) }, { label: "Share", value: format.share(row.users, row.size) }] : [];
      return { title: title(cohort, column), rows: [size, ...back], note: row?.complete === false && "Incomplete" };
    },
    pick: (cohort, column) => showUsers(cohorts[cohort][column - 1]?.query ?? cohorts[cohort][0].cohort_query, title(cohort, column)),
  });
  return html("div.scroll.tall", null, element);
}
