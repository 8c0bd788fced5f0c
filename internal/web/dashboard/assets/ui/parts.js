// The static pieces that pages are made of.

import { url } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { icon } from "./icons.js";

export function card({ title, subtitle, actions }, ...content) {
  const heading = html("div", null, html("h2", null, title), subtitle && html("p", null, subtitle));
  return html("section.card", null, html("header", null, heading, actions && html("div.actions", null, actions)), content);
}

export const tiles = (...each) => html("div.tiles", null, each);

/** One figure. With onclick it is a button. */
export function tile({ label, value, detail, picture, onclick }) {
  return html(
    onclick ? "button.tile" : "div.tile",
    { onclick },
    html("span.label", null, label),
    html("span.value", null, value),
    html("span.detail", null, detail),
    picture,
  );
}

export const button = (label, onclick) => html("button.button", { type: "button", onclick }, label);

export const iconButton = (name, label, onclick) =>
  html("button.button.square", { type: "button", "aria-label": label, title: label, onclick }, icon(name));

export const download = (href, name, label = "CSV") => html("a.button", { href, download: name }, icon("download"), label);

export const csvDownload = (path, query) => download(url(path, { ...query, format: "csv" }), `${path}.csv`);

export const swatch = (color) => html("i.swatch", { "--color": color });

export const legend = (entries) => html("ul.legend", null, entries.map(({ label, color }) => html("li", null, swatch(color), label)));

export const notes = (...texts) => html("div.notes", null, texts.flat().map((text) => text && html("p", null, text)));

export const emptyState = (title, ...content) => html("section.card.empty", null, html("h2", null, title), content);

/** A column is {label, cell, numeric, minor}, where cell gives its content for a row. A phone leaves minor ones out. */
export function table(columns, rows) {
  const tag = (name, { numeric, minor }) => `${name}${numeric ? ".numeric" : ""}${minor ? ".minor" : ""}`;
  const head = html("tr", null, columns.map((column) => html(tag("th", column), { scope: "col" }, column.label)));
  const body = rows.map((row) => html("tr", null, columns.map((column) => html(tag("td", column), null, column.cell(row)))));
  return html("div.scroll", null, html("table.table", null, html("thead", null, head), html("tbody", null, body)));
}

/** A bar that fills a share of its cell. */
export const meter = (share, color) => html("span.meter", { "--share": share || 0, "--color": color });
