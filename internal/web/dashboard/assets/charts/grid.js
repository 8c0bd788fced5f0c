// Lets the pointer and the keyboard move over the cells of a table, which is one stop for Tab.

import { hideTooltip, showTooltip } from "../ui/tooltip.js";

/**
 * Rows holds the elements that can be reached. describe(row, column) gives a tooltip,
 * and pick(row, column), if there is one, is called on a click or Enter.
 */
export function addGrid(container, rows, { describe, pick }) {
  const places = new Map(rows.flatMap((cells, row) => cells.map((cell, column) => [cell, [row, column]])));
  let stop = rows[0][0];
  for (const cell of places.keys()) cell.tabIndex = cell === stop ? 0 : -1;

  function explain({ target }) {
    if (!places.has(target)) return hideTooltip();
    const { right, top, height } = target.getBoundingClientRect();
    showTooltip(describe(...places.get(target)), right - 8, top + height / 2);
  }

  container.addEventListener("pointerover", explain);
  container.addEventListener("pointerleave", hideTooltip);
  container.addEventListener("focusout", hideTooltip);
  container.addEventListener("focusin", (event) => {
    if (!places.has(event.target)) return;
    stop.tabIndex = -1;
    (stop = event.target).tabIndex = 0;
    explain(event);
  });
  container.addEventListener("click", ({ target }) => places.has(target) && pick?.(...places.get(target)));
  container.addEventListener("keydown", (event) => {
    if (!places.has(event.target) || event.altKey || event.metaKey) return;
    const [row, column] = places.get(event.target);
    const nearest = (cells) => cells?.[Math.min(column, cells.length - 1)];
    const moves = {
      ArrowLeft: rows[row][column - 1], ArrowRight: rows[row][column + 1],
      ArrowUp: nearest(rows[row - 1]), ArrowDown: nearest(rows[row + 1]),
      Home: rows[row][0], End: rows[row].at(-1),
    };
    if (event.key in moves) moves[event.key]?.focus();
    else if (pick && (event.key === "Enter" || event.key === " ")) pick(row, column);
    else return;
    event.preventDefault();
  });
}
