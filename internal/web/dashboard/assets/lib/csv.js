// CSV for the tables that a page puts together from several replies. The server writes all others.

function cell(value) {
  if (typeof value !== "string") return String(value);
  const text = /^ *[=+\-@\t\r\n]/.test(value) ? `'${value}` : value; // or a spreadsheet would run it
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Returns an address from which some fields of the rows can be downloaded. */
export function csvAddress(fields, rows) {
  const lines = [fields, ...rows.map((row) => fields.map((field) => row[field]))].map((values) => `${values.map(cell).join(",")}\n`);
  return `data:text/csv;charset=utf-8,${encodeURIComponent(lines.join(""))}`;
}
