// The catalog is what a database holds, largest first, and the server's settings.

import { get } from "./api.js";
import { weekdays } from "./format.js";

/** Listing the names reads every key, so one list serves for so many milliseconds of clicking around. */
const lifetime = 10_000;

let kept = null;

/** Makes the next load ask the server. */
export const forgetCatalog = () => (kept = null);

export async function loadCatalog(db, signal) {
  if (kept && kept.db === db && performance.now() - kept.loaded < lifetime) return kept;
  const [status, names] = await Promise.all([get("status", null, signal), get("events", null, signal)]);

  // If the first page is not all, one kind may have crowded the others out.
  const allListed = names.rows.length === names.total;
  const ofKind = async (kind) => (allListed ? names.rows.filter((row) => row.kind === kind) : (await get("events", { kind }, signal)).rows);
  const [events, segments, uv] = await Promise.all(["event", "segment", "uv"].map(ofKind));
  return (kept = {
    db, events, segments, uv, allListed,
    sets: [...events, ...segments],
    all: names.rows,
    today: status.today,
    timezone: status.timezone,
    weekStart: weekdays.findIndex((name) => name.toLowerCase() === status.week_start),
    readOnly: status.read_only,
    loaded: performance.now(),
  });
}
