// A window in the address is a range of days, or one of these, which move with the data.

import { addDays, earlier, later, parseRange } from "./days.js";

export const presets = [
  { value: "7d", label: "7 days", days: 7 },
  { value: "30d", label: "30 days", days: 30 },
  { value: "90d", label: "90 days", days: 90 },
  { value: "180d", label: "180 days", days: 180 },
  { value: "365d", label: "365 days", days: 365 },
  { value: "all", label: "All time" },
];

/**
 * Returns a window's days, or null if the text is none. A preset ends on the history's newest day,
 * so that old data shows, but not after today, so that one bad timestamp hides nothing.
 */
export function resolve(text, history, today) {
  const preset = presets.find(({ value }) => value === text);
  if (!preset) return parseRange(text);
  if (!preset.days) return { first: history.first, last: history.last };
  const last = history.first > today ? history.last : earlier(history.last, today);
  return { first: later(history.first, addDays(last, 1 - preset.days)), last };
}
