// Calls the HTTP API, on the database that the address names.

import { current, encode } from "./route.js";

/** The server's address. It leaves out any password in the page's own, with which fetch would refuse to work. */
export const home = new URL(".", location.origin + location.pathname).href;

/** A failure with a message for people. Its status is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(message, { status = 400, query, column } = {}) {
    super(message);
    Object.assign(this, { status, query, column, passing: status === 0 || status === 429 || status >= 500 });
  }
}

export const url = (path, query) => `${home}api/v1/${path}?${encode({ ...query, db: current().params.db })}`.replace(/\?$/, "");

/** Longer than the server lets a query wait and run, so only a dead connection takes this many milliseconds. */
const patience = 300_000;

async function call(path, query, options) {
  let response, body;
  try {
    response = await fetch(url(path, query), options);
    body = await response.json();
  } catch {
    const status = response && !response.ok ? response.status : 0;
    throw new ApiError(status ? `The server answered with status ${status}.` : "The server does not answer.", { status });
  }
  if (!response.ok) throw new ApiError(body.detail, body);
  return { body, headers: response.headers };
}

const read = (path, query, signal) => call(path, query, { signal: AbortSignal.any([signal, AbortSignal.timeout(patience)].filter(Boolean)) });

export const get = async (path, query, signal) => (await read(path, query, signal)).body;

export const post = async (path, request) =>
  (await call(path, null, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) })).body;

export const upload = async (file, options) =>
  (await call("import", { ...options, name: file.name }, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file })).body;

/** Returns a count with the milliseconds that it took, in the server and in all. */
export async function timedCount(q, signal) {
  const began = performance.now();
  const { body, headers } = await read("count", { q }, signal);
  return { count: body.count, serverTime: Number(headers.get("Server-Timing")?.match(/dur=([\d.]+)/)?.[1] ?? 0), roundTrip: performance.now() - began };
}
