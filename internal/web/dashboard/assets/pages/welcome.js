// What a page shows while the database has nothing for it: how to get data in.

import { home, upload, url } from "../lib/api.js";
import { forgetCatalog } from "../lib/catalog.js";
import { html, replace } from "../lib/dom.js";
import { update } from "../lib/route.js";
import { field } from "../ui/controls.js";
import { card, emptyState } from "../ui/parts.js";
import { problem } from "../ui/problem.js";

const way = (title, subtitle, command, ...more) => card({ title, subtitle }, html("pre.snippet", null, command), more);

/** It is made once, so that a refresh loses neither a chosen file nor an error. */
let form;

export function welcome({ db, today, readOnly, all }, needs) {
  const redis = `redis-cli -p 6380${db > 0 ? ` -n ${Number(db)}` : ""}`;
  const rollcall = `rollcall${db > 0 ? ` --db ${Number(db)}` : ""}`;
  if (needs === "uv") {
    return [
      emptyState("No page visits yet", html("p", null, "This page estimates unique visitors from HyperLogLogs whose keys end in a date.")),
      html("div.columns.pairs", null,
        way("Count a visit", "Use a key for each page and day. 6380 is the default port.", `${redis} PFADD uv:home:${today} visitor-1`),
        way("Import a web server's log", "Each path becomes a page.", `${rollcall} import access.log --uv-by path`)),
    ];
  }
  return [
    emptyState(
      all.length === 0 ? "This database is empty" : "No events yet",
      html("p", null, "An event is a name, such as login, with the users who did it on each day. Send some in any of these ways, and this page fills by itself."),
      readOnly && html("p", null, "Your password can only read. Writing needs the server's main password."),
    ),
    html("div.columns.pairs", null,
      way("Import a file", "CSV, JSON Lines, Parquet or an access log, with a user and a time in each row.", `${rollcall} import logins.csv --event login`, !readOnly && (form ??= uploadForm())),
      way("Track over HTTP", "A user is a number or any text.", `curl '${url("track")}' \\\n  --json '{"event": "login", "users": [42, "ada"]}'`,
        html("a", { href: `${home}openapi.json` }, "All endpoints")),
      way("Point a Redis client here", "A key that ends in a date is that day of an event. 6380 is the default port.", `${redis} SETBIT login:${today} 42 1`),
      way("Look around first", "The demo makes a population in a directory of its own.", "rollcall demo")),
  ];
}

function uploadForm() {
  const file = html("input", { type: "file", name: "file", required: true });
  const event = html("input", { name: "event", placeholder: "active", autocomplete: "off", size: 10 });
  const submit = html("button.button.primary", null, "Import");
  const outcome = html("div");

  async function onsubmit(submission) {
    submission.preventDefault();
    replace(submit, "Importing…").disabled = true;
    try {
      await upload(file.files[0], { event: event.value.trim() });
      replace(outcome);
      forgetCatalog();
      update({});
    } catch (error) {
      replace(outcome, problem(error));
    }
    replace(submit, "Import").disabled = false;
  }
  return [html("form.upload", { onsubmit }, field("Or choose it here", file), field("Event", event), submit), outcome];
}
