// The overview's DAU, WAU, MAU and DAU/MAU.

import { seriesColor } from "../charts/chart.js";
import { sparkline } from "../charts/lines.js";
import { addDays, earlier, later } from "../lib/days.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { subject } from "../lib/query.js";
import { meter, tile, tiles } from "../ui/parts.js";
import { showUsers } from "../ui/users.js";

const trendDays = 31;

// A day is compared with the same day of the week before, since most products have a weekly rhythm.
const measures = [
  { label: "DAU", rolling: 1, against: 7 },
  { label: "WAU", rolling: 7, against: 7 },
  { label: "MAU", rolling: 30, against: 30 },
];

/** The figures are for the window's last day that is over and has data. Today has a tile of its own. */
export async function figures({ params, days, history, catalog: { today }, get }) {
  const day = later(days.first, earlier(earlier(days.last, history.last), addDays(today, -1)));
  const live = day < today && days.last >= today && history.last >= today;
  const first = later(addDays(day, 1 - trendDays), "1900-01-01");
  async function series({ rolling }) {
    const q = subject(params.event, { first, last: live && rolling === 1 ? today : day });
    return (await get("series", { q, rolling, where: params.where })).rows;
  }
  const lines = await Promise.all(measures.map(series));
  const soFar = live && lines[0].pop();

  const [daily, , monthly] = lines;
  const ratios = daily.map(({ users }, i) => ({ users: users / monthly[i].users, complete: monthly[i].complete && monthly[i].users > 0 }));
  const label = (name) => [html("b", null, name), ` · ${day < addDays(today, -300) ? format.date(day) : format.dayOfYear(day)}`];
  return tiles(
    soFar && todayTile(soFar, daily.at(-1)),
    measures.map(({ label: name, against }, i) =>
      tile({
        label: label(name),
        value: format.count(lines[i].at(-1).users),
        detail: change(lines[i], against, (now, then) => (then > 0 ? (now - then) / then : NaN), "%"),
        picture: trendOf(lines[i]),
        onclick: () => showUsers(lines[i].at(-1).query, `${name}, ${format.date(day)}`),
      })),
    tile({
      label: label("DAU/MAU"),
      value: format.share(daily.at(-1).users, monthly.at(-1).users),
      detail: change(ratios, 7, (now, then) => now - then, " pt"),
      picture: trendOf(ratios),
    }),
  );
}

function todayTile({ users, query }, yesterday) {
  return tile({
    label: [html("b", null, "Today"), " · so far"],
    value: format.count(users),
    detail: yesterday.users > 0 && `${format.percent(users / yesterday.users)} of yesterday`,
    picture: yesterday.users > 0 && meter(Math.min(users / yesterday.users, 1), seriesColor(0)),
    onclick: () => showUsers(query, "Today so far"),
  });
}

const trendOf = (rows) => sparkline(rows.filter((row) => row.complete).map((row) => row.users));

/** Compares only complete rows, so that the start of the data is never taken for growth. */
function change(rows, against, difference, unit) {
  const [now, then] = [rows.at(-1), rows.at(-1 - against)];
  if (!now.complete) return "incomplete";
  if (!then?.complete) return "no earlier figure";
  const size = 100 * difference(now.users, then.users);
  if (Number.isNaN(size)) return `from 0 in ${against} days`;
  const text = Math.abs(size).toFixed(1);
  const [style, sign] = text === "0.0" ? [null, ""] : size > 0 ? ["up", "+"] : ["down", "−"];
  return [html("b", { class: style }, `${sign}${text}${unit}`), ` in ${against} days`];
}
