// A text box for a query, with a list of suggestions.

import { complete } from "../lib/complete.js";
import { html, newID, replace } from "../lib/dom.js";

export function queryBox({ name, placeholder }) {
  let catalog = null;
  let suggestions = [];
  let chosen = -1;

  const list = html("ul.suggestions", { id: newID(), role: "listbox", "aria-label": "Suggestions", hidden: true, onmousedown: (event) => event.preventDefault() });
  const input = html("input.code", {
    name, placeholder, role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": "false",
    autocomplete: "off", autocapitalize: "off", spellcheck: "false", enterkeyhint: "go",
    oninput: suggest, onclick: suggest, onblur: close, onkeydown,
  });

  function suggest() {
    show(catalog ? complete(input.value, input.selectionStart, catalog) : [], -1);
  }

  function close() {
    show([], -1);
  }

  function show(offered, index) {
    [suggestions, chosen] = [offered, index];
    const option = (suggestion, i) =>
      html("li", { id: `${list.id}-${i}`, role: "option", "aria-selected": String(i === chosen), onclick: () => accept(suggestion) },
        html("code", null, suggestion.label ?? suggestion.text), html("span", null, suggestion.hint));
    replace(list, suggestions.map(option)).hidden = suggestions.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
  }

  function accept({ text, start, end }) {
    // An event that already has a window keeps it.
    input.setRangeText(text.endsWith("[") && input.value[end] === "[" ? text.slice(0, -1) : text, start, end, "end");
    if (/[[( ]$/.test(text)) suggest();
    else close();
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      if (list.hidden) suggest();
      show(suggestions, (Math.max(chosen, step > 0 ? -1 : 0) + step + suggestions.length) % suggestions.length);
      event.preventDefault();
    } else if (chosen >= 0 && (event.key === "Enter" || event.key === "Tab")) {
      accept(suggestions[chosen]);
      event.preventDefault();
    } else if (["Enter", "Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
      close();
    }
  }

  return {
    element: html("span.querybox", null, input, list),
    input,
    useCatalog: (names) => (catalog = names),
  };
}

/** Puts the caret at the column of an error, if that is in the box that has the focus. */
export function pointAt({ query, column }) {
  const input = document.activeElement;
  if (column > 0 && input.matches(".querybox input") && input.value.trim() === query) {
    const offset = input.value.indexOf(query) + [...query].slice(0, column - 1).join("").length;
    input.setSelectionRange(offset, offset);
  }
}
