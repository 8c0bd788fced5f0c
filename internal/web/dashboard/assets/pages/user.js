import { calendar } from "../charts/calendar.js";
import { addDays, periodFrom } from "../lib/days.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { quote } from "../lib/query.js";
import { link, update } from "../lib/route.js";
import { eventPicker, textInput } from "../ui/controls.js";
import { card, csvDownload, iconButton, table, tile, tiles } from "../ui/parts.js";
import { idList } from "../ui/users.js";

export const title = "User";
export const about = "When one user was active";
export const needs = "events";
export const controls = () => [textInput("id", "User", { type: "search", placeholder: "An id, then Enter" }), eventPicker()];

export async function render(view) {
  const { params: { id, event }, catalog, get } = view;
  if (!id) return samples(view);

  // The server looks in every event only if they are few.
  const [chosen, everywhere] = await Promise.all([get("user", { id, q: quote(event) }), catalog.allListed ? get("user", { id }) : null]);
  const [row] = chosen.rows;
  const rows = everywhere?.rows ?? chosen.rows;
  const date = (day) => (day ? format.date(day) : "–");
  const columns = [
    { label: "Event", cell: (each) => html("a", { href: link("user", { id, event: each.event }), "aria-current": each.event === event && "true" }, each.event) },
    { label: "Active days", numeric: true, cell: (each) => format.count(each.active_days) },
    { label: "First", numeric: true, minor: true, cell: (each) => date(each.first) },
    { label: "Last", numeric: true, cell: (each) => date(each.last) },
    { label: "Current streak", numeric: true, minor: true, cell: (each) => format.count(each.current_streak) },
    { label: "Longest streak", numeric: true, minor: true, cell: (each) => format.count(each.longest_streak) },
  ];
  if (rows.length === 0) return card({ title: `No event has the user ${id}`, subtitle: "An id must match exactly: 007 is not 7." });
  return [
    tiles(
      tile({ label: "Active days", value: format.count(row.active_days), detail: row.first ? `since ${date(row.first)}` : `never did ${event}` }),
      tile({ label: "Current streak", value: format.plural(row.current_streak, "day"), detail: "ending today or yesterday" }),
      tile({ label: "Longest streak", value: format.plural(row.longest_streak, "day"), detail: "in a row" }),
      tile({ label: "Last active", value: date(row.last), detail: event }),
    ),
    row.active_days > 0 && yearCard(view, row, rows),
    card({ title: `Events of ${id}`, actions: csvDownload("user", { id, q: everywhere ? null : quote(event) }) }, table(columns, rows)),
  ];
}

/** A year here is twelve months that end in the month of the user's last day, so that January does not show an empty one. */
function yearCard({ params, catalog }, row, rows) {
  const lastMonth = row.last.slice(5, 7);
  const endOf = (year) => periodFrom(`${year}-${lastMonth}-01`, "month").last;
  const [oldest, newest] = [row.first, row.last].map((day) => Number(day.slice(0, 4)) + (day.slice(5, 7) > lastMonth ? 1 : 0));
  const year = params.year >= oldest && params.year <= newest ? Math.trunc(params.year) : newest;
  const range = { first: addDays(endOf(year - 1), 1), last: endOf(year) };
  const active = new Set(row.days);
  const turn = (name, to) => Object.assign(iconButton(name, `${format.capitalized(name)} year`, () => update({ year: to })), { disabled: to < oldest || to > newest });
  return card(
    {
      title: `${row.event}: ${format.month(range.first)} – ${format.month(range.last)}`,
      subtitle: `Active on ${format.plural(row.days.filter((day) => day >= range.first && day <= range.last).length, "day")}`,
      actions: [turn("previous", year - 1), turn("next", year + 1)],
    },
    calendar(range, {
      today: catalog.today,
      weekStart: catalog.weekStart,
      isActive: (day) => active.has(day),
      describe(day) {
        const done = rows.filter(({ days }) => days.includes(day));
        return { title: format.weekday(day), rows: done.slice(0, 12).map(({ event }) => ({ label: event, value: "✓" })), note: done.length === 0 && "Not active" };
      },
    }),
  );
}

async function samples({ params: { event }, catalog, get }) {
  const newest = catalog.events.find(({ name }) => name === event)?.last;
  const { users } = await get("users", { q: `${quote(event)}[${newest ?? ".."}]`, limit: 48 });
  return card({ title: "Enter an id, or choose a user", subtitle: `Some users of ${event}${newest ? ` on ${format.date(newest)}` : ""}` }, idList(users));
}
