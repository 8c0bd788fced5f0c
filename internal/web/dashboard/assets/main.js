// Draws the page that the address names, whenever that changes, and again now and then.
//
// A page module exports render(view), which returns its content; controls(); and needs, the list
// in the catalog that it has nothing to show without. lib/view.js reads its other exports.

import { ApiError } from "./lib/api.js";
import { forgetCatalog, loadCatalog } from "./lib/catalog.js";
import { keepFresh } from "./lib/refresh.js";
import { current } from "./lib/route.js";
import { viewOf } from "./lib/view.js";
import * as overview from "./pages/overview.js";
import { problem } from "./ui/problem.js";
import { pointAt } from "./ui/querybox.js";
import { buildShell } from "./ui/shell.js";
import { restoreUsers } from "./ui/users.js";

const pages = {
  overview: { title: "Overview", about: "How many users are active" },
  query: { title: "Query", about: "Count and list any set of users" },
  retention: { title: "Retention", about: "How many of each cohort come back" },
  lifecycle: { title: "Lifecycle", about: "Who is new, stays, comes back or leaves" },
  stickiness: { title: "Stickiness", about: "On how many days users are active" },
  funnel: { title: "Funnel", about: "How far users get through some steps" },
  uv: { title: "Page UV", about: "Unique visitors, estimated from HyperLogLogs" },
  user: { title: "User", about: "When one user was active" },
  storage: { title: "Storage", about: "What the data takes, beside what Redis would need" },
};

const shell = buildShell(pages);
let drawing = new AbortController();

/** Only the overview comes with the page, so that it is drawn sooner. */
const load = (name) =>
  import(`./pages/${name}.js`).catch((cause) => {
    throw new ApiError(`This page could not be loaded, perhaps because the server is down or was upgraded. Reload it. (${cause.message})`);
  });

async function contentOf(name, params, signal) {
  const [page, catalog] = await Promise.all([name === "overview" ? overview : load(name), loadCatalog(params.db, signal)]);
  signal.throwIfAborted();
  shell.showCatalog(catalog);
  if (catalog[page.needs].length === 0) {
    forgetCatalog();
    shell.showControls(null);
    return (await load("welcome")).render(catalog, page.needs);
  }
  const view = await viewOf(page, params, catalog, signal);
  signal.throwIfAborted();
  shell.showControls(page, view);
  if (view.error) throw view.error;
  return page.render(view);
}

/** A refresh is silent, and if the server does not answer it leaves the last figures up. */
async function draw({ refreshing = false } = {}) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const { page, params } = current();
  const name = Object.hasOwn(pages, page) ? page : "overview";
  freshness.hold();
  if (refreshing) forgetCatalog();
  else {
    shell.beginPage(name);
    restoreUsers();
  }
  try {
    const content = await contentOf(name, params, signal);
    if (signal.aborted) return;
    shell.showContent(content);
  } catch (error) {
    if (signal.aborted) return;
    if (refreshing && error.passing) shell.showStale(error);
    else shell.showContent(problem(error), { failed: true });
    if (!refreshing) pointAt(error);
    if (!(error instanceof ApiError)) reportError(error);
  }
  // A query may be heavy, and its list of users is being read.
  if (name !== "query") freshness.schedule(params.refresh);
}

const freshness = keepFresh(() => draw({ refreshing: true }));
addEventListener("hashchange", () => draw());
draw();
