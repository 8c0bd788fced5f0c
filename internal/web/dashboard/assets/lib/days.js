// A day is its text, YYYY-MM-DD, which sorts as it should. A range is {first, last}, and both count.
// The browser's clock and time zone play no part: the server says what day it is.

const dayMilliseconds = 86_400_000;

const toDay = (milliseconds) => new Date(milliseconds).toISOString().slice(0, 10);

export const isDay = (text) => /^(19|20|21)\d\d-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && addDays(text, 0) === text;
export const addDays = (day, days) => toDay(Date.parse(day) + days * dayMilliseconds);
export const earlier = (a, b) => (a < b ? a : b);
export const later = (a, b) => (a > b ? a : b);
export const lengthOf = ({ first, last }) => (Date.parse(last) - Date.parse(first)) / dayMilliseconds + 1;

/** Counts from 0 for Sunday. */
export const weekdayOf = (day) => new Date(day).getUTCDay();

export const rangeText = ({ first, last }) => (first === last ? first : `${first}..${last}`);

/** Reads what rangeText writes, or returns null. */
export function parseRange(text = "") {
  const [first, last = first] = text.split("..");
  return isDay(first) && isDay(last) && first <= last ? { first, last } : null;
}

/** Returns the day, week or month that begins on a day. */
export function periodFrom(first, per) {
  if (per === "month") return { first, last: toDay(Date.UTC(first.slice(0, 4), first.slice(5, 7), 0)) };
  return { first, last: per === "week" ? addDays(first, 6) : first };
}

/** Returns the whole periods that a range touches. */
export function periodsOf({ first, last }, per, weekStart) {
  if (per === "month") first = `${first.slice(0, 8)}01`;
  if (per === "week") first = addDays(first, -((weekdayOf(first) - weekStart + 7) % 7));
  const periods = [];
  for (; first <= last; first = addDays(periods.at(-1).last, 1)) periods.push(periodFrom(first, per));
  return periods;
}

/** Returns the shortest period of which a range has no more than so many. */
export function periodFor(range, most) {
  const days = lengthOf(range);
  return days <= most ? "day" : days <= 7 * most ? "week" : "month";
}
