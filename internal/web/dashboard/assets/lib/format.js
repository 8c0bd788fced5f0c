// Writes numbers and days for people.

import { periodFrom, weekdayOf } from "./days.js";

const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
export const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

// Intl would take longer to start than the overview takes to draw.
export const count = (n) => String(Math.round(n)).replace(/\B(?=(\d{3})+$)/g, ",");

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Keeps a decimal only while it matters. */
export const average = (n) => (n < 100 ? n.toFixed(1) : count(n));

/** Rounding never turns some into none, or most into all. */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share >= 0.9995 && share < 1 ? ">99.9%" : `${(100 * share).toFixed(1)}%`;
}

/** A share of nobody is a dash, not 0%. */
export const share = (part, whole) => (whole > 0 ? percent(part / whole) : "–");

function scaled(n, step, suffixes) {
  let i = 0;
  for (; Math.abs(n) >= step && i < suffixes.length - 1; i++) n /= step;
  return `${Number(n.toPrecision(3))}${suffixes[i]}`;
}

export const compact = (n) => scaled(n, 1000, ["", "k", "M", "B"]);
export const bytes = (n) => (n < 1024 ? `${n} B` : scaled(n / 1024, 1024, [" KiB", " MiB", " GiB", " TiB"]));
export const duration = (milliseconds) => scaled(1000 * milliseconds, 1000, [" µs", " ms", " s"]);

const monthName = (day) => months[day.slice(5, 7) - 1];
export const month = (day) => `${monthName(day)} ${day.slice(0, 4)}`;
export const dayOfYear = (day) => `${Number(day.slice(8))} ${monthName(day)}`;
export const date = (day) => `${dayOfYear(day)} ${day.slice(0, 4)}`;
export const weekday = (day) => `${weekdays[weekdayOf(day)].slice(0, 3)} ${date(day)}`;

export function range({ first, last }) {
  if (first === last) return date(first);
  return `${first.slice(0, 4) === last.slice(0, 4) ? dayOfYear(first) : date(first)} – ${date(last)}`;
}

export function period(first, per) {
  if (per === "week") return range(periodFrom(first, per));
  return per === "month" ? month(first) : weekday(first);
}

export const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
