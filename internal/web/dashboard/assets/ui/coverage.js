import { earlier, later, lengthOf } from "../lib/days.js";
import * as format from "../lib/format.js";

const mostRuns = 3;

/** Says what data stands behind a report, so that a lack of data is not taken for a lack of users. */
export function coverage({ event, history, missing }) {
  if (!history) return `${event} has no users.`;
  const gaps = missing
    .map(({ first, last }) => ({ first: later(first, history.first), last: earlier(last, history.last) }))
    .filter(({ first, last }) => first <= last);
  const text = `${event} has data from ${format.date(history.first)} to ${format.date(history.last)}`;
  if (gaps.length === 0) return `${text}.`;
  if (gaps.length <= mostRuns) return `${text}, but none for ${gaps.map(format.range).join("; ")}.`;
  return `${text}, but none for ${format.plural(gaps.reduce((sum, gap) => sum + lengthOf(gap), 0), "day")} of this window.`;
}

/** Explains how a chart draws its incomplete rows, if it has any. */
export const incompleteness = (rows, look) =>
  rows.some((row) => !row.complete) && `${look} periods are not over, or reach outside the data. Averages leave them out.`;

/** Names the filter in a subtitle, since a wall shows no controls. */
export const scoped = (text, where) => (where ? `${text} · only ${where}` : text);
