// The database and the theme, at the foot of the sidebar.

import { html, replace } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { current, link } from "../lib/route.js";
import { setOptions } from "./controls.js";

const databases = Array.from({ length: 16 }, (_, n) => ({ value: String(n), label: `Database ${n}` }));

const themes = [
  { value: "system", label: "Auto theme" },
  { value: "light", label: "Light theme" },
  { value: "dark", label: "Dark theme" },
];

/** A browser that refuses storage forgets the theme, and nothing else. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function themePicker() {
  const select = html("select", { name: "theme", "aria-label": "Theme", onchange });
  function onchange() {
    document.documentElement.dataset.theme = select.value;
    withStorage((storage) => storage.setItem("theme", select.value));
  }
  setOptions(select, themes, (document.documentElement.dataset.theme = withStorage((storage) => storage.getItem("theme")) ?? "system"));
  return select;
}

export function settings() {
  // Names mean nothing in another database, so only the page is kept.
  const onchange = () => (location.hash = link(current().page, { db: Number(database.value) || null, event: null, window: null, where: null }));
  const database = html("select", { name: "db", "aria-label": "Database", onchange });
  const facts = html("p");
  return {
    element: html("div.settings", null, database, themePicker(), facts),
    showDatabase: () => setOptions(database, databases, current().params.db ?? "0"),
    show({ today, timezone, readOnly }) {
      document.body.classList.toggle("read-only", readOnly);
      replace(facts, `${format.date(today)}, ${timezone}`, readOnly && [html("br"), "Read-only"]);
    },
  };
}
