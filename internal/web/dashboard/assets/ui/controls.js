// The controls above a page. Each is {element, show}: it changes the address, and show(view) makes it
// agree with the address. They outlive a page's content, so that drawing again never disturbs typing.

import { html, replace } from "../lib/dom.js";
import { update } from "../lib/route.js";
import { queryBox } from "./querybox.js";

export const field = (label, ...content) => html("label.field", null, html("span", null, label), content);

export const group = (label, ...content) => html("div.field", { role: "group", "aria-label": label }, html("span", null, label), html("div.inline", null, content));

/** Returns a function that calls show only if it has not just been given the same, which keeps what is being edited. */
export function onChange(show) {
  let shown;
  return (...values) => {
    const next = JSON.stringify(values);
    if (next !== shown) show(...values);
    shown = next;
  };
}

export const named = (entries) => entries.map(({ name }) => ({ value: name, label: name }));

/** Fills a select. A value that is not among the options gets one, so the select never claims another. */
export function setOptions(select, options, value) {
  if (!options.some((option) => option.value === value)) options = [...options, { value, label: value }];
  replace(select, options.map((option) => html("option", { value: option.value }, option.label))).value = value;
}

/** A select whose options, each {value, label}, come from the view. */
export function choice(name, label, optionsOf) {
  const select = html("select", { name, onchange: () => update({ [name]: select.value }) });
  const fill = onChange((options, value) => setOptions(select, options, value));
  return { element: field(label, select), show: (view) => fill(optionsOf(view), view.params[name] ?? "") };
}

/** A row of radio buttons, from labels by value. */
export function switcher(name, label, labels) {
  const radios = Object.keys(labels).map((value) => html("input", { type: "radio", name, value, onchange: () => update({ [name]: value }) }));
  return {
    element: group(label, html("div.switcher", null, radios.map((radio) => html("label", null, radio, labels[radio.value])))),
    show: ({ params }) => radios.forEach((radio) => (radio.checked = radio.value === params[name])),
  };
}

/** Makes a control of an input, which applies on Enter or on leaving it. */
function typed(name, label, input, content = input) {
  let applied = "";
  const apply = () => update({ [name]: (applied = input.value.trim()) });
  const applyEdit = () => input.value.trim() !== applied && apply();
  input.addEventListener("change", applyEdit);
  input.addEventListener("blur", applyEdit);
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.defaultPrevented && !event.isComposing && apply());
  return {
    element: field(label, content),
    show({ params: { [name]: value = "" } }) {
      if (value !== applied) input.value = applied = value;
    },
  };
}

export function textInput(name, label, attributes) {
  return typed(name, label, html("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }));
}

export function queryInput(name, label, placeholder) {
  const box = queryBox({ name, placeholder });
  const { element, show } = typed(name, label, box.input, box.element);
  element.classList.add("wide");
  return {
    element,
    show(view) {
      box.useCatalog(view.catalog);
      show(view);
    },
  };
}

export const eventPicker = () => choice("event", "Event", ({ catalog }) => named(catalog.events));
export const periodPicker = () => switcher("per", "Per", { day: "Day", week: "Week", month: "Month" });
export const filterInput = () => queryInput("where", "Filter", "All users");
