// What stays while pages come and go: the sidebar, the heading, and the places for controls and content.

import { html, replace } from "../lib/dom.js";
import { current, link } from "../lib/route.js";
import { icon } from "./icons.js";
import { iconButton } from "./parts.js";
import { settings } from "./settings.js";
import { hideTooltip } from "./tooltip.js";

export function buildShell(pages) {
  const links = Object.entries(pages).map(([name, { title }]) => html("a", { "data-page": name }, icon(name), title));
  const preferences = settings();
  const [heading, about] = [html("h1", { tabindex: -1 }), html("p")];
  const [freshness, controlsBox, content] = [html("span.freshness"), html("div.controls"), html("div.content")];
  const logo = html("img", { src: document.querySelector("link[rel=icon]").href, alt: "" });

  document.body.prepend(
    html("button.button.skip", { onclick: () => heading.focus() }, "Skip to the page"),
    html("div.shell", null,
      html("aside.sidebar", null, html("div.brand", null, logo, "Rollcall"), html("nav", { "aria-label": "Pages" }, links), preferences.element),
      html("main", null, html("header", null, html("div", null, heading, about), freshness, wallButton()), controlsBox, content)),
  );

  let shownName, shownPage, drawnAt;
  let controls = [];

  function showControls(page, view) {
    if (page !== shownPage) controls = page?.controls() ?? [];
    if (page !== shownPage) replace(controlsBox, controls.map(({ element }) => element));
    shownPage = page;
    for (const control of controls) control.show?.(view);
  }

  return {
    showControls,
    showCatalog: preferences.show,

    beginPage(name) {
      for (const a of links) Object.assign(a, { href: link(a.dataset.page), ariaCurrent: a.dataset.page === name ? "page" : null });
      preferences.showDatabase();
      content.ariaBusy = "true";
      if (name === shownName) return;
      document.title = `${pages[name].title} · Rollcall`;
      replace(heading, pages[name].title);
      replace(about, pages[name].about);
      replace(content);
      showControls(null);
      if (shownName) heading.focus();
      shownName = name;
      requestAnimationFrame(() => links.find((a) => a.ariaCurrent).scrollIntoView({ block: "nearest", inline: "center" }));
    },

    showContent(nodes, { failed = false } = {}) {
      keepingPlace(content, () => replace(content, nodes));
      hideTooltip();
      content.ariaBusy = "false";
      content.dataset.address = location.hash;
      drawnAt = failed ? null : new Date().toTimeString().slice(0, 8);
      Object.assign(freshness, { className: "freshness", title: "", textContent: drawnAt ? `Updated ${drawnAt}` : "" });
      // The frame after this one begins when this one has been painted.
      requestAnimationFrame(() => setTimeout(() => performance.getEntriesByName("drawn").length || performance.mark("drawn")));
    },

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
