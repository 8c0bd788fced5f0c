// The overview's chart, on which any run of periods can be selected and counted.

import { timeTicks } from "../charts/axes.js";
import { seriesColor } from "../charts/chart.js";
import { clearSelection } from "../charts/cursor.js";
import { lineChart } from "../charts/lines.js";
import { timedCount } from "../lib/api.js";
import { lengthOf, parseRange, periodFor, periodsOf, rangeText } from "../lib/days.js";
import { html, replace } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { filtered, subject } from "../lib/query.js";
import { remember } from "../lib/route.js";
import { coverage, incompleteness, scoped } from "../ui/coverage.js";
import { button, card, csvDownload, legend, notes } from "../ui/parts.js";
import { showUsers } from "../ui/users.js";

export const seriesKinds = {
  day: { label: "Per day", per: "day" },
  week: { label: "Per week", per: "week" },
  month: { label: "Per month", per: "month" },
  wau: { label: "Rolling 7 days", per: "day", rolling: 7 },
  mau: { label: "Rolling 30 days", per: "day", rolling: 30 },
};

export const usualKind = (days) => periodFor(days, 1100);

export async function seriesCard(view) {
  const { event, where, by, show, selected } = view.params;
  const { label, per, rolling } = Object.hasOwn(seriesKinds, show) ? seriesKinds[show] : seriesKinds.day;
  const request = { q: view.subject, per, rolling, by, where };

  const periods = periodsOf(view.days, per, view.catalog.weekStart);
  const initial = columnsOf(parseRange(selected), periods);
  const daysOf = (columns) => ({ first: periods[columns?.from ?? 0].first, last: periods.at(columns?.to ?? -1).last });
  const readout = newReadout((columns) => ({ days: daysOf(columns), query: filtered(subject(event, daysOf(columns)), where) }), () => clearSelection(picture));
  const [report] = await Promise.all([view.get("series", request), readout.begin(initial, view.signal)]);

  const lines = report.lines.map(({ segment }, i) => {
    const rows = report.rows.slice(i * periods.length, (i + 1) * periods.length);
    return { label: segment ?? "Users", color: seriesColor(i), rows, points: rows.map(({ users, complete }) => ({ value: users, complete })) };
  });
  const title = (index) => `${rolling ? `${rolling} days to ` : ""}${format.period(periods[index].first, per)}`;
  const picture = lineChart({
    label: `Users ${label.toLowerCase()}`,
    lines,
    ticks: timeTicks(periods.map(({ first }) => first), per),
    describe: (index, part) => ({
      title: title(index),
      rows: lines.map(({ label, color, rows }, i) => ({ label, color, value: format.count(rows[index].users), current: i === part })),
      note: !lines[0].rows[index].complete && "Incomplete",
    }),
    pick: (index, part) => showUsers(lines[part].rows[index].query, `${lines[part].label}, ${title(index)}`),
    selection: { ...initial, onchange: readout.select },
  });

  const average = !by && report.lines[0].periods > 0 ? ` · ${format.average(report.lines[0].average)} on average` : "";
  return card(
    {
      title: `${event}: users ${rolling ? `in ${rolling} days` : label.toLowerCase()}`,
      subtitle: scoped(`${format.range(report.window)}${average}`, where),
      actions: csvDownload("series", request),
    },
    readout.element,
    picture,
    by && legend(lines),
    notes([coverage(report), incompleteness(report.rows, "Dashed"), report.omitted > 0 && `${format.plural(report.omitted, "smaller segment")} left out.`].filter(Boolean).join(" ")),
  );
}

/** Returns the columns that some days touch, or null. */
function columnsOf(days, periods) {
  if (!days) return null;
  const [from, to] = [periods.findIndex(({ last }) => last >= days.first), periods.findLastIndex(({ first }) => first <= days.last)];
  return from >= 0 && from <= to ? { from, to } : null;
}

/** Shows the users of the selected columns, or of all. During a drag one count is under way at a time, and the latest wins. */
function newReadout(question, clear) {
  const [figure, text, hint, actions] = [html("span.figure"), html("p"), html("p.hint"), html("div.actions")];
  const element = html("div.readout.band", { "aria-live": "polite" }, figure, html("div", null, text, hint), actions);
  let wanted, saving;
  let asking = false;

  async function show(columns, signal) {
    const { days, query } = question(columns);
    const counted = await timedCount(query, signal);
    replace(figure, format.count(counted.count));
    replace(text, `distinct ${counted.count === 1 ? "user" : "users"} in `, html("b", null, format.range(days)), ` (${format.plural(lengthOf(days), "day")})`);
    // While the page loads, a round trip says more about its other requests.
    const roundTrip = element.isConnected ? `, or ${format.duration(counted.roundTrip)} with the round trip` : "";
    replace(hint, `Counted exactly in ${format.duration(counted.serverTime)}${roundTrip}.`, !columns && " Drag over the chart to count any window.");
    replace(actions, columns && button("Clear", clear), button("List users", () => showUsers(query, format.range(days))));
  }

  async function select(columns) {
    wanted = { columns };
    // Browsers refuse to change the address as often as a drag would.
    clearTimeout(saving);
    saving = setTimeout(() => element.isConnected && remember({ selected: columns && rangeText(question(columns).days) }), 150);
    if (asking) return;
    asking = true;
    for (let asked; asked !== wanted; ) {
      asked = wanted;
      await show(asked.columns).catch((error) => [replace(figure, "–"), replace(text, error.message), replace(hint), replace(actions)]);
    }
    asking = false;
  }

  return { element, begin: show, select };
}
