// Suggests what could stand at the caret of a query.

import { addDays, earlier, later } from "./days.js";
import { quote } from "./query.js";

const mostSuggestions = 8;
const operators = ["and ", "or ", "and not ", "xor "];
const functions = [
  { text: "first(", hint: "first ever active" },
  { text: "every(", hint: "active on each day" },
  { text: "atleast(", hint: "active on N days" },
  { text: "not ", hint: "" },
];

// A quoted name or a window, either of which may be unfinished; a word; or any other character.
const token = /"(?:\\.?|[^"\\])*"?|'(?:\\.?|[^'\\])*'?|\[[^\]]*\]?|[^\s()[\],"']+|\S/gsu;

const isOperand = (text) => !/^(and|or|xor|not|\(|,)$/i.test(text);
const isClosed = (text) => /^(\[.*\]|".*"|'.*'|[(),])$/s.test(text);

/** Returns suggestions, each with the text that would take the place of the query from start to end. */
export function complete(query, caret, catalog) {
  const tokens = [...query.matchAll(token)].filter(({ index }) => index < caret);
  const last = tokens.at(-1);
  const lastEnd = last ? last.index + last[0].length : -1;
  if (lastEnd === caret && isClosed(last[0]) && isOperand(last[0])) return [];

  const inWord = lastEnd >= caret && isOperand(last[0]);
  const [start, end] = inWord ? [tokens.pop().index, lastEnd] : [caret, caret];
  const typed = query.slice(start, caret);
  const previous = tokens.at(-1)?.[0];

  let candidates;
  if (typed.startsWith("[")) candidates = windows(catalog.events.find(({ name }) => quote(name) === previous), catalog.today);
  else if (previous && isOperand(previous)) candidates = operators.map((text) => ({ text, hint: "" }));
  else candidates = names(catalog);

  // An unfinished quote or window reaches to the end of the query, which is not all part of it.
  const stop = /^["'[]/.test(typed) && !isClosed(last[0]) ? caret : end;
  return matching(candidates, typed).map((candidate) => ({ ...candidate, start, end: stop }));
}

function names({ events, segments }) {
  return [
    ...events.map(({ name }) => ({ text: `${quote(name)}[`, label: name, hint: "event" })),
    ...segments.map(({ name }) => ({ text: quote(name), label: name, hint: "segment" })),
    ...functions,
  ];
}

function windows(event, today) {
  const newest = earlier(event?.last ?? today, today);
  const recent = newest >= addDays(today, -7) ? ["today", "yesterday", "last 7d", "last 30d"] : [];
  const month = `${later(event?.first ?? "", addDays(newest, -29))}..${newest}`;
  return [...recent, newest.slice(0, 7), newest.slice(0, 4), month, ".."].map((days) => ({
    text: `[${days}]`,
    hint: days === ".." ? "all days" : "",
  }));
}

/** Puts those that begin with the typed text before those that only contain it. */
function matching(candidates, typed) {
  const wanted = typed.replace(/^["']/, "").toLowerCase();
  const place = ({ text, label = text }) => (text === typed ? -1 : label.toLowerCase().indexOf(wanted));
  return [...candidates.filter((c) => place(c) === 0), ...candidates.filter((c) => place(c) > 0)].slice(0, mostSuggestions);
}
