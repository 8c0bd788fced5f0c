import { isDay, rangeText } from "../lib/days.js";
import { html } from "../lib/dom.js";
import { update } from "../lib/route.js";
import { presets } from "../lib/window.js";
import { group, onChange, setOptions } from "./controls.js";

/** Chooses a preset, or the first and last day. The days of a preset are shown too. */
export function windowPicker() {
  const dateInput = (name, label) => html("input", { type: "date", name, "aria-label": label, min: "1900-01-01", max: "2199-12-31", onchange: useDates });
  const [first, last] = [dateInput("first", "First day"), dateInput("last", "Last day")];
  const select = html("select", { name: "window", "aria-label": "Length", onchange: () => (select.value ? update({ window: select.value }) : useDates()) });

  // A date passes through many values while it is typed, so those that make no window are only marked.
  function useDates() {
    const valid = isDay(first.value) && isDay(last.value) && first.value <= last.value;
    first.ariaInvalid = last.ariaInvalid = String(!valid);
    if (valid) update({ window: rangeText({ first: first.value, last: last.value }) });
  }

  const fill = onChange((text, days) => {
    setOptions(select, [...presets, { value: "", label: "Custom" }], presets.some(({ value }) => value === text) ? text : "");
    if (first.value !== days.first) first.value = days.first;
    if (last.value !== days.last) last.value = days.last;
    first.ariaInvalid = last.ariaInvalid = "false";
  });
  return { element: group("Window", select, first, last), show: ({ params, days }) => fill(params.window, days ?? { first: "", last: "" }) };
}
