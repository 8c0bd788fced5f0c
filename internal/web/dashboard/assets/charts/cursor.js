// Lets the pointer and the keyboard read a chart, pick a value, and select a run of columns.

import { clamp, replace, svg } from "../lib/dom.js";
import { hideTooltip, showTooltip } from "../ui/tooltip.js";

/** A press that moves fewer pixels is a click. */
const dragDistance = 4;

/**
 * A column has one or more parts, such as lines or stacked bars. The options are:
 *   count, parts             how many columns, and parts in each
 *   partAt(index, value)     the part nearest to a value
 *   describe(index, part)    a tooltip
 *   highlight(plot, index)   marks for the cursor's column
 *   pick(index, part)        called on a click or Enter
 *   selection                {from, to, onchange(range or null)}, if columns can be selected
 */
export function addCursor(element, { count, parts = 1, partAt, describe, highlight, pick, selection }) {
  const layer = svg("g");
  let plot;
  let cursor = null; // {index, part}
  let latest = { index: count - 1, part: 0 }; // where the keyboard goes on from
  let anchor = null; // the column where a selection began
  let press = null; // {x, dragged}
  let selected = selection?.from >= 0 ? { from: selection.from, to: selection.to } : null;

  function paint() {
    const band = (tag, from, to) => svg(tag, { x: plot.x(from) - plot.step / 2, width: (to - from + 1) * plot.step, y: plot.top, height: plot.bottom - plot.top });
    const marks = cursor && (highlight?.(plot, cursor.index) ?? band("rect.hover", cursor.index, cursor.index));
    return replace(layer, selected && band("rect.selection", selected.from, selected.to), marks);
  }

  function moveTo(index, part, clientY) {
    latest = cursor = { index, part };
    paint();
    const box = element.getBoundingClientRect();
    showTooltip(describe(index, part), box.left + plot.x(index), clientY ?? box.top + box.height / 3);
  }

  function leave() {
    cursor = null;
    if (plot) paint();
    hideTooltip();
  }

  function select(range) {
    if (range?.from === selected?.from && range?.to === selected?.to) return;
    selected = range;
    paint();
    selection.onchange(range);
  }

  const selectToCursor = () => select({ from: Math.min(anchor, cursor.index), to: Math.max(anchor, cursor.index) });

  function follow({ clientX, clientY }) {
    const box = element.getBoundingClientRect();
    const index = plot.indexAt(clientX - box.left);
    moveTo(index, partAt?.(index, plot.valueAt(clientY - box.top)) ?? 0, clientY);
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    follow(event);
    [press, anchor] = [{ x: event.clientX, dragged: false }, cursor.index];
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    follow(event);
    if (press) press.dragged ||= Math.abs(event.clientX - press.x) >= dragDistance;
    if (press?.dragged && selection) selectToCursor();
  });
  element.addEventListener("pointerup", () => {
    // A finger has left the chart by the time of its click.
    const clicked = press && !press.dragged && cursor;
    element.onclick = clicked && pick ? () => pick(clicked.index, clicked.part) : null;
    press = anchor = null;
  });
  element.addEventListener("pointercancel", () => (press = anchor = null));
  element.addEventListener("pointerleave", ({ pointerType }) => (pick || pointerType !== "touch") && leave());
  element.addEventListener("blur", leave);
  element.addEventListener("clear", () => select(null));

  element.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { index, part } = latest;
    const step = cursor || event.shiftKey ? 1 : 0;
    const column = { ArrowLeft: index - step, ArrowRight: index + step, PageUp: index - 7, PageDown: index + 7, Home: 0, End: count - 1 }[event.key];
    const rise = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (column !== undefined) {
      anchor = event.shiftKey ? (anchor ?? index) : null;
      moveTo(clamp(column, 0, count - 1), part);
      if (event.shiftKey && selection) selectToCursor();
    } else if (rise && parts > 1) moveTo(index, (part + rise + parts) % parts);
    else if (event.key === "Enter") pick?.(index, part);
    else if (event.key === "Escape" && selection) select(null);
    else return;
    event.preventDefault();
  });

  element.classList.toggle("selectable", Boolean(selection));
  element.classList.toggle("pickable", Boolean(pick));
  return {
    draw(next) {
      plot = next;
      return paint();
    },
  };
}

export const clearSelection = (element) => element.dispatchEvent(new Event("clear"));
