// A view is what a page is drawn from: the address's parameters with their defaults, and the catalog.

import { ApiError, get } from "./api.js";
import { addDays } from "./days.js";
import { subject } from "./query.js";
import { resolve } from "./window.js";

/**
 * A page may export:
 *   usualWindow    its preset, if it has a window, which gives the view its days, history and subject
 *   fullDays       true if its presets end yesterday at the latest
 *   historyOf      the days that presets follow, if not those of the event
 *   defaults       more parameters, from the rest of the view
 *
 * A bad event or window is left in view.error, so that the controls can still be shown.
 */
export async function viewOf(page, given, catalog, signal) {
  const params = { event: catalog.events[0]?.name, window: page.usualWindow, ...given };
  const view = { params, catalog, get: (path, query) => get(path, query, signal), signal };
  if (page.usualWindow) {
    try {
      view.history = await (page.historyOf ?? eventHistory)(view);
      view.days = resolve(params.window, view.history, page.fullDays ? addDays(catalog.today, -1) : catalog.today);
      if (!view.days) throw new ApiError(`"${params.window}" is no window. Choose one above.`);
      view.subject = params.event && subject(params.event, view.days);
    } catch (error) {
      return { ...view, error };
    }
  }
  return { ...view, params: { ...page.defaults?.(view), ...params } };
}

/** The catalog has only the largest events. A report knows the history of any other. */
async function eventHistory({ params, catalog, get }) {
  const today = { first: catalog.today, last: catalog.today };
  const listed = catalog.events.find(({ name }) => name === params.event);
  if (listed) return listed.first ? listed : today;
  return (await get("series", { q: subject(params.event, today) })).history ?? today;
}
