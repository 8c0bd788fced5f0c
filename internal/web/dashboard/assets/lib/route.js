// All state is in the address: #/PAGE?NAME=VALUE.

/** Returns the page and its parameters. Only step, which may be repeated, is a list. */
export function current() {
  const [, page, text] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const search = new URLSearchParams(text);
  const params = Object.fromEntries([...search].filter(([, value]) => value !== ""));
  if (params.step) params.step = search.getAll("step");
  return { page: page || "overview", params };
}

/** Leaves out what is empty, and repeats a name for each value in a list. */
export function encode(params) {
  const pairs = Object.entries(params).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
}

const address = (page, params) => `#/${page}?${encode(params)}`.replace(/\?$/, "");

/** Returns the address of another page, on the same database and event, with the same window and filter. */
export function link(page, params) {
  const { db, event, window, where, refresh, wall } = current().params;
  return address(page, { db, event, window, where, refresh, wall, ...params });
}

function changed(changes) {
  const { page, params } = current();
  return address(page, { ...params, ...changes });
}

/** Changes some parameters and draws the page again. Back undoes it. */
export function update(changes) {
  const next = changed(changes);
  if (next !== location.hash) history.pushState(null, "", next);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Records a change that is already on screen. */
export const remember = (changes) => history.replaceState(null, "", changed(changes));
