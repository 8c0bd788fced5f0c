// Writes queries.

import { rangeText } from "./days.js";

const bareName = /^(?!(?:and|or|xor|not)$)[\p{L}\p{M}\p{N}:_./-]+$/iu;

const escape = (c) => (c === '"' || c === "\\" ? `\\${c}` : `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Returns a name as a query must write it. */
export const quote = (name) => (bareName.test(name) ? name : `"${name.replace(/["\\\p{Cc}]/gu, escape)}"`);

export const subject = (name, days) => `${quote(name)}[${rangeText(days)}]`;

export const filtered = (query, where) => (where ? `${query} and (${where})` : query);
