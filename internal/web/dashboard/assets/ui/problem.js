import { html } from "../lib/dom.js";

/** Shows an error, and marks its column if it is in a query. */
export function problem(error) {
  return html("div.problem", { role: "alert" }, html("p", null, error.message), error.column > 0 && marked(error));
}

function marked({ query, column }) {
  const characters = [...query]; // A column counts code points.
  const [before, at, after] = [characters.slice(0, column - 1), characters[column - 1], characters.slice(column)];
  return html("pre", null, before.join(""), html("mark", null, at ?? " "), after.join(""));
}
