import { evenTicks } from "../charts/axes.js";
import { barChart } from "../charts/bars.js";
import { seriesColor } from "../charts/chart.js";
import * as format from "../lib/format.js";
import { filtered } from "../lib/query.js";
import { eventPicker, filterInput } from "../ui/controls.js";
import { coverage, scoped } from "../ui/coverage.js";
import { card, csvDownload, notes, tile, tiles } from "../ui/parts.js";
import { showUsers } from "../ui/users.js";
import { windowPicker } from "../ui/windowpicker.js";

export const title = "Stickiness";
export const about = "On how many days users are active";
export const needs = "events";
export const usualWindow = "30d";
export const fullDays = true;
export const controls = () => [eventPicker(), windowPicker(), filterInput()];

export async function render({ params: { where }, subject, get }) {
  const request = { q: subject, where };
  const report = await get("stickiness", request);
  const { rows, users } = report;

  const atLeast = (days) => rows.slice(days - 1).reduce((sum, row) => sum + row.users, 0);
  const regulars = (label, days) => {
    const onclick = () => showUsers(filtered(`atleast(${days}, ${subject})`, where), label);
    return tile({ label, value: format.count(atLeast(days)), detail: `${format.share(atLeast(days), users)} of active users`, onclick });
  };
  const half = Math.ceil(rows.length / 2);
  const heading = (index) => `Active on exactly ${format.plural(rows[index].days, "day")}`;
  return [
    tiles(
      tile({ label: "Active users", value: format.count(users), detail: `in ${format.plural(rows.length, "day")}`, onclick: () => showUsers(filtered(subject, where), "Active users") }),
      tile({ label: "Active days", value: users > 0 ? report.average_days.toFixed(1) : "–", detail: "of an average user" }),
      half > 1 && regulars(`${half} days or more`, half),
      rows.length > 1 && regulars("Every day", rows.length),
    ),
    card(
      {
        title: `${report.event}: users by number of active days`,
        subtitle: scoped(format.range(report.window), where),
        actions: csvDownload("stickiness", request),
      },
      barChart({
        label: "Users by number of active days",
        columns: rows.map((row) => ({ values: [row.users], complete: true })),
        colors: [seriesColor(0)],
        ticks: evenTicks(rows.map((row) => String(row.days))),
        labelWidth: 2.5,
        describe: (index) => ({
          title: heading(index),
          rows: [
            { label: "Users", value: format.count(rows[index].users) },
            { label: "Share", value: format.share(rows[index].users, users) },
            { label: "This many or more", value: format.count(atLeast(index + 1)) },
          ],
        }),
        pick: (index) => showUsers(rows[index].query, heading(index)),
      }),
      notes(!report.complete && "The window is not over, or reaches outside the data, so users lack some of their days.", coverage(report)),
    ),
  ];
}
