// The users of a query: their count, a list, a download and a way to save them. Any cell opens it as a dialog.

import { get, post, timedCount, url } from "../lib/api.js";
import { forgetCatalog } from "../lib/catalog.js";
import { html, replace } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { quote } from "../lib/query.js";
import { current, link, remember } from "../lib/route.js";
import { button, card, download, iconButton } from "./parts.js";
import { problem } from "./problem.js";
import { hideTooltip } from "./tooltip.js";

const pageSize = 60;

export function idList(ids) {
  const longest = ids.reduce((most, id) => Math.max(most, id.length), 6);
  return html("ul.ids", { "--longest": Math.min(longest, 40) }, ids.map((id) => html("li", null, html("a", { href: link("user", { id }), title: id }, id))));
}

export async function usersPanel(query, signal) {
  const [counted, firstPage] = await Promise.all([timedCount(query, signal), get("users", { q: query, limit: pageSize }, signal)]);
  const list = html("div.users");

  function show(ids, cursor) {
    async function more({ target }) {
      target.disabled = true;
      try {
        const page = await get("users", { q: query, limit: 4 * pageSize, cursor }, signal);
        show([...ids, ...page.users], page.next);
        list.querySelectorAll("a")[ids.length]?.focus();
      } catch (error) {
        target.replaceWith(problem(error));
      }
    }
    replace(list, idList(ids), cursor && ids.length < counted.count && button(`Show more than these ${format.count(ids.length)}`, more));
  }
  show(firstPage.users, firstPage.next);

  return html("div.users", null,
    html("div.readout", null,
      html("span.figure", null, format.count(counted.count)),
      html("div", null, html("p", null, counted.count === 1 ? "user" : "users"), html("p.hint", null, `Counted exactly in ${format.duration(counted.serverTime)}`)),
      counted.count > 0 && download(url("users/download", { q: query, format: "csv" }), "users.csv", "Download CSV")),
    counted.count > 0 && [list, saveForm(query)]);
}

function saveForm(query) {
  const name = html("input", { name: "segment", "aria-label": "Segment name", placeholder: "Segment name", required: true, autocomplete: "off", oninput: () => replace(outcome) });
  const outcome = html("span.inline", { role: "status" });

  async function save(overwrite) {
    const segment = name.value;
    try {
      const saved = await post("segments", { query, name: segment, replace: overwrite });
      forgetCatalog();
      replace(outcome, `Saved ${format.plural(saved.count, "user")} as`, html("a", { href: link("query", { q: quote(segment) }) }, segment));
    } catch (error) {
      if (error.status === 409) replace(outcome, `${segment} already exists.`, button("Replace it", () => save(true)));
      else replace(outcome, html("span.down", null, error.message));
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    save(false);
  }
  return html("form.inline", { onsubmit }, name, html("button.button", null, "Save as a segment"), outcome);
}

let loading = new AbortController();
const dialog = document.body.appendChild(html("dialog", { "aria-label": "Users", onclick: ({ target }) => target === dialog && dialog.close() }));
dialog.addEventListener("close", () => {
  if (dialog.open) return; // The event comes late, and it has been opened again.
  loading.abort();
  // After a navigation the address is not the dialog's, and by now Back may have brought its own again.
  if (dialog.returnValue !== "left" && current().params.users) remember({ users: null });
});

export async function showUsers(query, title = "Users") {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const body = html("div", { "aria-busy": "true" }, html("p.hint", null, "Counting…"));
  const subtitle = html("a", { href: link("query", { q: query }), title: "Edit this query" }, html("code", null, query));
  replace(dialog, card({ title, subtitle, actions: iconButton("close", "Close", () => dialog.close()) }, body));
  dialog.querySelector("button").autofocus = true;
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  hideTooltip();
  remember({ users: query });
  replace(body, await usersPanel(query, signal).catch(problem)).ariaBusy = "false";
}

/** Opens or closes the dialog, as the address says. */
export function restoreUsers() {
  const { users } = current().params;
  if (users) showUsers(users);
  else dialog.close("left");
}
