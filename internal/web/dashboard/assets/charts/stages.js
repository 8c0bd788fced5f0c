import * as format from "../lib/format.js";
import { legend } from "../ui/parts.js";
import { showUsers } from "../ui/users.js";
import { timeTicks } from "./axes.js";
import { barChart } from "./bars.js";
import { seriesColor } from "./chart.js";

export const stages = [
  { name: "new", label: "New", color: seriesColor(1), meaning: "first ever active" },
  { name: "resurrected", label: "Resurrected", color: seriesColor(2), meaning: "back after a break" },
  { name: "returning", label: "Returning", color: seriesColor(0), meaning: "also active the period before" },
  { name: "dormant", label: "Dormant", color: seriesColor(3), meaning: "active before, but not now" },
];

/** Draws a lifecycle report: active users above the axis, and dormant ones below. */
export function stagesChart({ rows, per }) {
  const title = (index) => format.period(rows[index].period, per);
  const bars = barChart({
    label: "Users by stage",
    columns: rows.map((row) => ({ complete: row.complete, values: stages.map(({ name }) => (name === "dormant" ? -row[name] : row[name])) })),
    colors: stages.map(({ color }) => color),
    ticks: timeTicks(rows.map((row) => row.period), per),
    describe: (index, part) => ({
      title: title(index),
      rows: stages.map(({ name, label, color }, i) => ({ label, color, value: format.count(rows[index][name]), current: i === part })),
      note: !rows[index].complete && "Incomplete",
    }),
    pick: (index, part) => showUsers(rows[index].queries[stages[part].name], `${stages[part].label}, ${title(index)}`),
  });
  return [bars, legend(stages)];
}
