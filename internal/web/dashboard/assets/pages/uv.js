import { timeTicks } from "../charts/axes.js";
import { barChart } from "../charts/bars.js";
import { seriesColor } from "../charts/chart.js";
import { ApiError } from "../lib/api.js";
import { csvAddress } from "../lib/csv.js";
import { periodFor, periodsOf } from "../lib/days.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { quote, subject } from "../lib/query.js";
import { current, link } from "../lib/route.js";
import { periodPicker, textInput } from "../ui/controls.js";
import { card, download, emptyState, meter, notes, table, tile, tiles } from "../ui/parts.js";
import { windowPicker } from "../ui/windowpicker.js";

// Each page and each period is a request.
const mostPages = 25;
const mostPeriods = 400;
const requestsAtOnce = 4;

export const title = "Page UV";
export const about = "Unique visitors, estimated from HyperLogLogs";
export const needs = "uv";
export const usualWindow = "30d";
export const defaults = ({ days }) => ({ per: periodFor(days, 92) });
export const controls = () => [windowPicker(), periodPicker(), textInput("match", "Filter", { type: "search", placeholder: "Part of a page's name" })];

export function historyOf({ catalog: { uv, today } }) {
  const days = uv.flatMap(({ first, last }) => (first ? [first, last] : [])).sort();
  return { first: days[0] ?? today, last: days.at(-1) ?? today };
}

export async function render(view) {
  const { params, catalog, days, get } = view;
  const matches = catalog.uv.filter(({ name }) => name.toLowerCase().includes(params.match?.toLowerCase() ?? ""));
  if (matches.length === 0) return emptyState("No page matches", html("p", null, `No name contains "${params.match}".`));

  const estimate = (pages, range) => get("uv", { q: pages.map(({ name, first }) => (first ? subject(name, range) : quote(name))) });
  const listed = matches.slice(0, mostPages);
  const estimates = await inTurns(listed, (page) => estimate([page], days));
  const rows = listed.map((page, i) => ({ ...page, ...estimates[i] })).sort((a, b) => b.estimate - a.estimate);

  // A key without a date belongs to no window, so it joins no total.
  const dated = rows.filter(({ first }) => first);
  const chosen = matches.filter(({ name, first }) => first && name === params.page);
  const together = `${matches.length > listed.length ? "The largest" : "All"} ${dated.length} pages together`;
  const name = chosen[0]?.name ?? (dated.length === 1 ? dated[0].name : together);
  return [
    dated.length > 0 && (await visitors(view, name, (range) => estimate(chosen.length > 0 ? chosen : dated, range))),
    pagesCard(view, rows, matches.length, chosen[0]),
  ];
}

async function inTurns(items, ask) {
  const answers = [];
  for (let i = 0; i < items.length; i += requestsAtOnce) answers.push(...(await Promise.all(items.slice(i, i + requestsAtOnce).map(ask))));
  return answers;
}

async function visitors({ params: { per }, days, history, catalog }, name, estimate) {
  if (!["day", "week", "month"].includes(per)) throw new ApiError(`"${per}" is no period. Choose one above.`);
  const periods = periodsOf(days, per, catalog.weekStart);
  if (periods.length > mostPeriods) throw new ApiError(`The window has ${format.plural(periods.length, per)}, and the chart takes ${mostPeriods}. Choose a longer period.`);
  const [total, ...estimates] = await inTurns([days, ...periods], estimate);
  const rows = periods.map(({ first, last }, i) => ({ ...estimates[i], period: first, complete: first >= history.first && last <= history.last && last < catalog.today }));
  const complete = rows.filter((row) => row.complete);
  const peak = rows.reduce((best, row) => (row.estimate > best.estimate ? row : best));
  const average = complete.reduce((sum, row) => sum + row.estimate, 0) / complete.length;
  return [
    tiles(
      tile({ label: name, value: format.count(total.estimate), detail: `± ${format.count(total.standard_error)} visitors in ${format.range(days)}` }),
      tile({ label: `Average ${per}`, value: complete.length > 0 ? format.average(average) : "–", detail: `of ${format.plural(complete.length, `complete ${per}`)}` }),
      tile({ label: `Best ${per}`, value: format.count(peak.estimate), detail: format.period(peak.period, per) }),
    ),
    card(
      { title: `Visitors per ${per}`, subtitle: name, actions: download(csvAddress(["period", "estimate", "standard_error", "complete"], rows), "uv.csv") },
      barChart({
        label: `Visitors per ${per}`,
        columns: rows.map((row) => ({ values: [row.estimate], complete: row.complete })),
        colors: [seriesColor(0)],
        ticks: timeTicks(rows.map((row) => row.period), per),
        describe: (index) => ({
          title: format.period(rows[index].period, per),
          rows: [{ label: "Visitors", value: format.count(rows[index].estimate) }, { label: "Standard error", value: `± ${format.count(rows[index].standard_error)}` }],
          note: !rows[index].complete && "Incomplete",
        }),
      }),
      notes("These are estimates, in which a visitor of several pages or days counts once. A HyperLogLog keeps no ids, so its visitors cannot be listed or filtered by a segment."),
    ),
  ];
}

function pagesCard({ days }, rows, matches, chosen) {
  const address = (page) => link("uv", { ...current().params, page });
  const columns = [
    { label: "Page", cell: ({ name, first }) => (first ? html("a", { href: address(name), "aria-current": name === chosen?.name && "true" }, name) : `${name} (no date: all time)`) },
    { label: "", cell: ({ estimate }) => meter(estimate / rows[0].estimate, seriesColor(0)) },
    { label: "Visitors", numeric: true, cell: ({ estimate }) => format.count(estimate) },
    { label: "Standard error", numeric: true, minor: true, cell: (row) => `± ${format.count(row.standard_error)}` },
  ];
  const actions = [chosen && html("a.button", { href: address(null) }, "All pages"), download(csvAddress(["name", "estimate", "standard_error"], rows), "pages.csv")];
  return card(
    { title: "Pages", subtitle: format.range(days), actions },
    table(columns, rows),
    notes(matches > rows.length && `These are the ${rows.length} largest of ${format.count(matches)} pages. Use the filter to find another.`),
  );
}
