// Draws the page that the address names, whenever that changes, and again now and then.
//
// A page module exports its title, a line about it, controls(), render(view), which returns its content,
// and needs, the list in the catalog that it has nothing to show without. lib/view.js reads its other exports.

import { ApiError } from "./lib/api.js";
import { forgetCatalog, loadCatalog } from "./lib/catalog.js";
import { keepFresh } from "./lib/refresh.js";
import { current } from "./lib/route.js";
import { viewOf } from "./lib/view.js";
import * as funnel from "./pages/funnel.js";
import * as lifecycle from "./pages/lifecycle.js";
import * as overview from "./pages/overview.js";
import * as query from "./pages/query.js";
import * as retention from "./pages/retention.js";
import * as stickiness from "./pages/stickiness.js";
import * as storage from "./pages/storage.js";
import * as user from "./pages/user.js";
import * as uv from "./pages/uv.js";
import { welcome } from "./pages/welcome.js";
import { problem } from "./ui/problem.js";
import { pointAt } from "./ui/querybox.js";
import { buildShell } from "./ui/shell.js";
import { restoreUsers } from "./ui/users.js";

const pages = { overview, query, retention, lifecycle, stickiness, funnel, uv, user, storage };

const shell = buildShell(pages);
const freshness = keepFresh(refresh);
let drawing = new AbortController();

async function contentOf(page, params, signal) {
  const catalog = await loadCatalog(params.db, signal);
  signal.throwIfAborted();
  shell.showCatalog(catalog);
  if (catalog[page.needs].length === 0) {
    forgetCatalog();
    shell.showControls(null);
    return welcome(catalog, page.needs);
  }
  const view = await viewOf(page, params, catalog, signal);
  signal.throwIfAborted();
  // The server works while the controls are made.
  const content = view.error ? Promise.reject(view.error) : page.render(view);
  shell.showControls(page, view);
  return content;
}

async function draw(page, show, showError) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const { params } = current();
  freshness.hold();
  try {
    const content = await contentOf(page, params, signal);
    if (signal.aborted) return;
    show(content);
  } catch (error) {
    if (signal.aborted) return;
    showError(error);
    if (!(error instanceof ApiError)) reportError(error);
  }
  // A query may be heavy, and its list of users is being read.
  if (page !== query || !params.q) freshness.schedule(params.refresh);
}

const currentPage = () => (Object.hasOwn(pages, current().page) ? pages[current().page] : overview);

function navigate() {
  draw(currentPage(), shell.showContent, (error) => {
    shell.showFailure(problem(error));
    pointAt(error);
  });
  shell.beginPage(currentPage());
  restoreUsers();
}

/** A refresh is silent, and if the server does not answer it leaves the last figures up. */
function refresh() {
  forgetCatalog();
  draw(
    currentPage(),
    (content) => freshness.disturbed() || shell.showContent(content),
    (error) => (error.passing ? shell.showStale(error) : shell.showFailure(problem(error))),
  );
}

addEventListener("hashchange", navigate);
navigate();
