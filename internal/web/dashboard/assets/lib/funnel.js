// A funnel report has no query for a step, since that must spell out each day on which the steps before could fall.

import { addDays, lengthOf, periodsOf } from "./days.js";
import { subject } from "./query.js";

/** Two queries of so many ways fit in one request. */
const mostWays = 1100;

/** Returns a function that writes the query for who did all the events in order, or null if it would be too long. */
export function funnelQuery(events, window, within) {
  if (events.length === 1) return () => subject(events[0], window);

  // The first step has a way for each day, and the middle ones for each ordered choice of days after it.
  let ways = lengthOf(window);
  for (let middle = 1; middle <= events.length - 2; middle++) ways *= (within + middle) / middle;
  if (ways > mostWays) return null;

  function from(step, days, deadline) {
    if (step === events.length - 1) return subject(events[step], days);
    const on = (day) => {
      const last = deadline ?? addDays(day.first, within);
      return `${subject(events[step], day)} and ${from(step + 1, { first: day.first, last }, last)}`;
    };
    return `(${periodsOf(days, "day").map(on).join(" or ")})`;
  }
  return () => from(0, window);
}
