import { evenTicks } from "../charts/axes.js";
import { seriesColor } from "../charts/chart.js";
import { heatMap } from "../charts/heatmap.js";
import { lineChart } from "../charts/lines.js";
import { periodFor } from "../lib/days.js";
import * as format from "../lib/format.js";
import { choice, eventPicker, filterInput, named, periodPicker, switcher, textInput } from "../ui/controls.js";
import { coverage, incompleteness, scoped } from "../ui/coverage.js";
import { card, csvDownload, notes } from "../ui/parts.js";
import { windowPicker } from "../ui/windowpicker.js";

/** A browser takes seconds to lay out a table that has many more cells. */
const mostCells = 12_000;

export const title = "Retention";
export const about = "How many of each cohort come back";
export const needs = "events";
export const usualWindow = "90d";
export const defaults = ({ days }) => ({ per: periodFor(days, 31), cohort: "first", unbounded: "false", cells: "shares" });

export const controls = () => [
  eventPicker(),
  windowPicker(),
  periodPicker(),
  filterInput(),
  switcher("cohort", "Cohort", { first: "New users", any: "All active" }),
  choice("return", "Comes back to", ({ catalog }) => [{ value: "", label: "The same" }, ...named(catalog.events)]),
  switcher("unbounded", "Comes back", { false: "In the period", true: "Then or later" }),
  textInput("periods", "Periods", { type: "number", min: 1, placeholder: "Auto" }),
  switcher("cells", "Cells", { shares: "Shares", users: "Users" }),
];

export async function render({ params, subject, get }) {
  const { per, cohort, unbounded, periods, where } = params;
  const request = { q: subject, per, cohort, unbounded, periods, where, return: params.return };
  const report = await get("retention", request);

  const cohorts = [...Map.groupBy(report.rows, (row) => row.cohort).values()];
  const shown = cohorts.slice(-Math.ceil(mostCells / report.averages.length));
  const who = `Users who did ${report.event}${report.cohort === "first" ? " for the first time" : ""}`;
  const subtitle = scoped(`${who}, and then ${report.return?.event ?? "again"}`, where);
  return [
    curve(report),
    card(
      { title: `Cohorts by ${report.per}`, subtitle, actions: csvDownload("retention", request) },
      heatMap(report, shown, params.cells === "users"),
      notes(
        shown.length < cohorts.length && `These are the newest ${format.count(shown.length)} of ${format.count(cohorts.length)} cohorts. The averages and the CSV have all.`,
        incompleteness(report.rows, "Hatched"),
        report.cohort === "first" && report.history?.first >= report.window.first && "Everyone counts as new when the data begins, which swells the first cohorts.",
        coverage(report),
        report.return && coverage(report.return),
      ),
    ),
  ];
}

function curve({ per, averages, event, return: other }) {
  // With one event offset 0 is everyone, which would flatten the rest.
  const measured = averages.filter(({ offset, size }) => size > 0 && (offset > 0 || other));
  if (measured.length < 2) return null;
  const name = ({ offset }) => `${format.capitalized(per)} ${offset}`;
  return card(
    { title: `${event}: average retention`, subtitle: "Complete cells only, weighted by the size of their cohorts" },
    lineChart({
      label: "Average retention",
      percent: true,
      lines: [{ color: seriesColor(0), points: measured.map(({ rate }) => ({ value: rate, complete: true })) }],
      ticks: evenTicks(measured.map(name)),
      describe: (index) => ({
        title: name(measured[index]),
        rows: [
          { label: "Share", value: format.percent(measured[index].rate) },
          { label: "Came back", value: format.count(measured[index].users) },
          { label: `In ${format.plural(measured[index].cohorts, "cohort")}`, value: format.count(measured[index].size) },
        ],
      }),
    }),
  );
}
