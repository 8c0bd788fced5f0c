// Chooses the ticks of an axis.

import * as format from "../lib/format.js";

/** Returns about five round values that enclose least and most, at least finest apart. */
export function valueTicks(least, most, finest) {
  const rough = Math.max((most - least) / 5, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [low, high] = [Math.floor(least / step), Math.max(Math.ceil(most / step - 1e-9), 1)];
  return Array.from({ length: high - low + 1 }, (_, i) => (low + i) * step);
}

/** Labels evenly spaced columns. Like timeTicks, it returns a function from the room for labels to [{index, label}]. */
export const evenTicks = (labels) => (room) => {
  const step = Math.ceil(labels.length / room);
  return labels.map((label, index) => ({ index, label })).filter(({ index }) => index % step === 0);
};

/** Labels periods by day while those fit, and else where a month, quarter or year begins. */
export const timeTicks = (periods, per) => (room) => {
  const all = periods.map((day, index) => ({ day, index }));
  const dayStep = { day: [1, 2, 7, 14], week: [1, 2, 4], month: [] }[per].find((step) => periods.length / step <= room);
  if (dayStep) return all.filter(({ index }) => index % dayStep === 0).map(({ day, index }) => ({ index, label: format.dayOfYear(day) }));

  const monthOf = (day) => 12 * day.slice(0, 4) + (day.slice(5, 7) - 1);
  const starts = all.filter(({ day, index }) => (index === 0 ? day.endsWith("-01") : monthOf(day) !== monthOf(periods[index - 1])));
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 600].find((months) => starts.length / months <= room) ?? 1200;
  return starts
    .filter(({ day }) => monthOf(day) % step === 0)
    .map(({ day, index }) => ({ index, label: step < 12 ? format.month(day) : day.slice(0, 4) }));
};
