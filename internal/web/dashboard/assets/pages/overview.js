import { stagesChart } from "../charts/stages.js";
import { html } from "../lib/dom.js";
import { addDays, later, lengthOf, parseRange } from "../lib/days.js";
import * as format from "../lib/format.js";
import { subject } from "../lib/query.js";
import { link } from "../lib/route.js";
import { choice, eventPicker, filterInput } from "../ui/controls.js";
import { card, table } from "../ui/parts.js";
import { windowPicker } from "../ui/windowpicker.js";
import { figures } from "./overview_figures.js";
import { seriesCard, seriesKinds, usualKind } from "./overview_series.js";

const listedEvents = 5;

export const title = "Overview";
export const about = "How many users are active";
export const needs = "events";
export const usualWindow = "90d";
export const defaults = ({ days }) => ({ show: usualKind(days) });

export const controls = () => [
  eventPicker(),
  windowPicker(),
  choice("show", "Users", () => Object.entries(seriesKinds).map(([value, { label }]) => ({ value, label }))),
  choice("by", "Breakdown", ({ catalog }) => [{ value: "", label: "None" }, ...prefixes(catalog.segments).map((value) => ({ value, label: value }))]),
  filterInput(),
];

export async function render(view) {
  const [tiles, series, stages] = await Promise.all([figures(view), seriesCard(view), stagesCard(view)]);
  return [staleness(view), tiles, series, html("div.columns", null, stages, eventsCard(view))];
}

/** A preset follows the data, so nobody should take its figures for those of today. */
function staleness({ params, history, catalog }) {
  if (history.last >= addDays(catalog.today, -1) || parseRange(params.window)) return null;
  const ago = format.plural(lengthOf({ first: history.last, last: catalog.today }) - 1, "day");
  return html("p.notice", null, `The newest day of ${params.event} is ${format.date(history.last)}, ${ago} ago. The figures end there.`);
}

/** Returns "country" for country:cn, and "geo:eu" for geo:eu:de. */
function prefixes(segments) {
  return [...new Set(segments.map(({ name }) => name.slice(0, Math.max(name.lastIndexOf(":"), 0))))].filter(Boolean).sort();
}

async function stagesCard({ params, days, get }) {
  const recent = { first: later(days.first, addDays(days.last, -29)), last: days.last };
  const report = await get("lifecycle", { q: subject(params.event, recent), where: params.where });
  return card({ title: html("a", { href: link("lifecycle") }, "Lifecycle"), actions: html("span.hint", null, format.range(recent)) }, stagesChart(report));
}

function eventsCard({ params, catalog }) {
  const name = (event) => html("a", { href: link("overview", { event: event.name }), "aria-current": event.name === params.event && "true" }, event.name);
  const columns = [
    { label: "Event", cell: name },
    { label: "Newest day", numeric: true, cell: ({ last }) => (last ? format.date(last) : "–") },
    { label: "Days", numeric: true, minor: true, cell: ({ days }) => format.count(days) },
    { label: "User-days", numeric: true, cell: ({ entries }) => format.count(entries) },
  ];
  return card({ title: html("a", { href: link("storage") }, "Largest events") }, table(columns, catalog.events.slice(0, listedEvents)));
}
