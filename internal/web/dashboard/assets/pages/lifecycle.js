import { stages, stagesChart } from "../charts/stages.js";
import { periodFor } from "../lib/days.js";
import * as format from "../lib/format.js";
import { eventPicker, filterInput, periodPicker } from "../ui/controls.js";
import { coverage, incompleteness, scoped } from "../ui/coverage.js";
import { card, csvDownload, notes, swatch, tile, tiles } from "../ui/parts.js";
import { windowPicker } from "../ui/windowpicker.js";

export const title = "Lifecycle";
export const about = "Who is new, stays, comes back or leaves";
export const needs = "events";
export const usualWindow = "180d";
export const defaults = ({ days }) => ({ per: periodFor(days, 60) });
export const controls = () => [eventPicker(), windowPicker(), periodPicker(), filterInput()];

export async function render({ params: { per, where }, subject, get }) {
  const request = { q: subject, per, where };
  const report = await get("lifecycle", request);
  const { average } = report;
  return [
    tiles(stages.map(({ name, label, color, meaning }) =>
      tile({ label: [swatch(color), `${label} per ${per}`], value: average.periods > 0 ? format.average(average[name]) : "–", detail: meaning }))),
    card(
      {
        title: `${report.event}: users by stage`,
        subtitle: scoped(format.range(report.window), where),
        actions: csvDownload("lifecycle", request),
      },
      stagesChart(report),
      notes(incompleteness(report.rows, "Pale"), coverage(report)),
    ),
  ];
}
