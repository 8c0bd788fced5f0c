import { addDays, earlier, later } from "../lib/days.js";
import { html } from "../lib/dom.js";
import { quote, subject } from "../lib/query.js";
import { link, update } from "../lib/route.js";
import { queryInput } from "../ui/controls.js";
import { card, table } from "../ui/parts.js";
import { usersPanel } from "../ui/users.js";

export const title = "Query";
export const about = "Count and list any set of users";
export const needs = "sets";

export function controls() {
  const box = queryInput("q", "Query", "Type an event or a segment");
  return [box, { element: html("button.button.primary", { onclick: () => update({ q: box.element.querySelector("input").value.trim() }) }, "Count") }];
}

export async function render(view) {
  return [view.params.q && html("section.card", null, await usersPanel(view.params.q, view.signal)), examplesCard(view)];
}

function examplesCard(view) {
  const columns = [
    { label: "Query", cell: ([query]) => html("a", { href: link("query", { q: query }) }, html("code", null, query)) },
    { label: "Users", cell: ([, meaning]) => meaning },
  ];
  const subtitle = "Combine sets with and, or, xor, and not, and parentheses. Both ends of a window count.";
  return card({ title: "Examples", subtitle }, table(columns, examples(view)));
}

/** The examples use this database's names and days, so each has an answer. */
function examples({ params, catalog: { events, segments, today } }) {
  const segment = segments[0] && quote(segments[0].name);
  const ofSegment = segment ? [[segment, "in a segment now"]] : [];
  const event = [events.find(({ name }) => name === params.event), ...events].find((listed) => listed?.last);
  if (!event) return ofSegment;

  const [name, last] = [quote(event.name), later(event.first, earlier(event.last, today))];
  const recent = (days) => (last === today ? `${name}[last ${days}d]` : subject(event.name, { first: addDays(last, 1 - days), last }));
  return [
    [recent(30), "active on any of these days"],
    [`${name}[${last.slice(0, 7)}]`, "active in a month"],
    [`every(${recent(7)})`, "active on each day"],
    [`atleast(3, ${recent(7)})`, "active on three days or more"],
    [`first(${recent(7)})`, "first ever active in the window"],
    [`${name}[..] and not ${recent(30)}`, "gone quiet"],
    ...ofSegment,
    ...(segment ? [[`${recent(30)} and ${segment}`, "active, and in the segment"]] : []),
  ];
}
