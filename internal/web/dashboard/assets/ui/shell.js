// What stays while pages come and go: the sidebar, the heading, and the places for controls and content.

import { html, replace } from "../lib/dom.js";
import { current, link } from "../lib/route.js";
import { icon, logo } from "./icons.js";
import { iconButton } from "./parts.js";
import { settings } from "./settings.js";
import { hideTooltip } from "./tooltip.js";

export function buildShell(pages) {
  const links = Object.entries(pages).map(([name, { title }]) => html("a", { "data-page": name }, icon(name), title));
  const preferences = settings();
  const [heading, about] = [html("h1", { tabindex: -1 }), html("p")];
  const [freshness, controlsBox, content] = [html("span.freshness"), html("div.controls"), html("div.content")];

  document.body.prepend(
    html("button.button.skip", { onclick: () => heading.focus() }, "Skip to the page"),
    html("div.shell", null,
      html("aside.sidebar", null, html("div.brand", null, logo(), "Rollcall"), html("nav", { "aria-label": "Pages" }, links), preferences.element),
      html("main", null, html("header", null, html("div", null, heading, about), freshness, wallButton()), controlsBox, content)),
  );

  let shownPage, controlled, drawnAt;
  let controls = [];

  function showControls(page, view) {
    if (page !== controlled) {
      [controlled, controls] = [page, page?.controls() ?? []];
      replace(controlsBox, controls.map(({ element }) => element));
    }
    for (const control of controls) control.show?.(view);
  }

  function show(nodes, time) {
    keepingPlace(content, () => replace(content, nodes));
    hideTooltip();
    content.ariaBusy = "false";
    drawnAt = time;
    Object.assign(freshness, { className: "freshness", title: "", textContent: time ? `Updated ${time}` : "" });
  }

  return {
    showControls,
    showCatalog: preferences.show,

    beginPage(page) {
      for (const a of links) Object.assign(a, { href: link(a.dataset.page), ariaCurrent: pages[a.dataset.page] === page ? "page" : null });
      preferences.showDatabase();
      content.ariaBusy = "true";
      if (page === shownPage) return;
      document.title = `${page.title} · Rollcall`;
      replace(heading, page.title);
      replace(about, page.about);
      replace(content);
      showControls(null);
      if (shownPage) heading.focus();
      shownPage = page;
      requestAnimationFrame(() => links.find((a) => a.ariaCurrent).scrollIntoView({ block: "nearest", inline: "center" }));
    },

    showContent(nodes) {
      // The benchmark reads this mark. A task that is queued during a frame runs after its painting.
      if (!performance.getEntriesByName("drawn").length) requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")));
      show(nodes, new Date().toTimeString().slice(0, 8));
    },

    showFailure: (node) => show(node, null),

    showStale(error) {
      if (drawnAt) Object.assign(freshness, { className: "freshness stale", title: error.message, textContent: `No answer since ${drawnAt}` });
    },
  };
}

/** A wall has no sidebar or controls. It is in the address, for a screen that has no keyboard. */
function wallButton() {
  const show = () => document.body.classList.toggle("wall", Boolean(document.fullscreenElement || current().params.wall));
  addEventListener("fullscreenchange", show);
  addEventListener("hashchange", show);
  show();
  const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  return document.fullscreenEnabled && iconButton("wall", "Full screen", toggle);
}

/** Carries the focus and the scrolling of tables over to new content of the same shape. */
function keepingPlace(container, change) {
  const all = (selector) => [...container.querySelectorAll(selector)];
  const focusable = "a, button, input, [tabindex]";
  const focused = all(focusable).indexOf(document.activeElement);
  const scrolled = all(".scroll").map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  change();
  all(".scroll").forEach((box, i) => scrolled[i] && box.scrollTo(...scrolled[i]));
  if (focused >= 0) all(focusable)[focused]?.focus({ preventScroll: true });
}
