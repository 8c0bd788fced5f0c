import { seriesColor } from "../charts/chart.js";
import { html } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { quote } from "../lib/query.js";
import { link } from "../lib/route.js";
import { switcher } from "../ui/controls.js";
import { card, csvDownload, legend, meter, notes, table, tile, tiles } from "../ui/parts.js";

const pageSize = 100;
const [ours, theirs] = [seriesColor(0), seriesColor(3)];
const kindNames = { event: "event", segment: "segment", uv: "UV" };

export const title = "Storage";
export const about = "What the data takes, beside what Redis would need";
export const needs = "all";
export const defaults = () => ({ kind: "all" });
export const controls = () => [switcher("kind", "Show", { all: "All", event: "Events", segment: "Segments", uv: "UV" })];

/** Says how a size here compares with its size in Redis. */
function comparison(here, redis) {
  if (here === 0 || redis === 0) return "–";
  const times = Number((Math.max(here, redis) / Math.min(here, redis)).toPrecision(2));
  return times === 1 ? "the same" : `${times < 10 ? times : format.count(times)}× ${here < redis ? "smaller" : "larger"}`;
}

function address({ name, kind }) {
  if (kind === "event") return link("overview", { event: name });
  return kind === "uv" ? link("uv", { match: name }) : link("query", { q: quote(name) });
}

export async function render({ params, get }) {
  const kind = params.kind === "all" ? null : params.kind;
  const offset = Math.max(Math.trunc(params.offset) || 0, 0);
  const [memory, { rows, total }] = await Promise.all([get("memory", { limit: 1 }), get("events", { kind, offset, limit: pageSize })]);
  if (offset > 0 && rows.length === 0) return render({ params: { ...params, offset: 0 }, get });

  const largest = Math.max(...rows.flatMap((row) => [row.bytes, row.redis_bytes]));
  const size = (n) => html("span", { title: format.plural(n, "byte") }, format.bytes(n));
  const columns = [
    { label: "Name", cell: (row) => html("a", { href: address(row) }, row.name) },
    { label: "Kind", minor: true, cell: (row) => html("span.hint", null, kindNames[row.kind]) },
    { label: "Rollcall", numeric: true, cell: (row) => size(row.bytes) },
    { label: "Redis", numeric: true, cell: (row) => size(row.redis_bytes) },
    { label: "", cell: (row) => [meter(row.bytes / largest, ours), meter(row.redis_bytes / largest, theirs)] },
    { label: "Rollcall is", minor: true, numeric: true, cell: (row) => comparison(row.bytes, row.redis_bytes) },
    { label: "Days", minor: true, numeric: true, cell: (row) => (row.days ? format.count(row.days) : "–") },
    { label: "Entries", minor: true, numeric: true, cell: (row) => (row.kind === "uv" ? "–" : format.count(row.entries)) },
  ];
  const turn = (label, to) => to >= 0 && to < total && html("a.button", { href: link("storage", { kind, offset: to }) }, label);
  return [
    tiles(
      tile({ label: "In Rollcall", value: format.bytes(memory.bytes), detail: format.plural(memory.keys, "key") }),
      tile({ label: "Indexes", value: format.bytes(memory.index_bytes), detail: "besides, for fast windows" }),
      tile({ label: "Redis would need", value: format.bytes(memory.redis_bytes), detail: "for the same keys, all in memory" }),
      tile({ label: "With its indexes, Rollcall is", value: comparison(memory.bytes + memory.index_bytes, memory.redis_bytes) }),
    ),
    card(
      {
        title: "Size by name",
        subtitle: total > pageSize ? `${format.count(offset + 1)} to ${format.count(offset + rows.length)} of ${format.count(total)}` : format.plural(total, "name"),
        actions: [turn("Previous", offset - pageSize), turn("Next", offset + pageSize), csvDownload("events", { kind, limit: total })],
      },
      table(columns, rows),
      legend([{ label: "Rollcall", color: ours }, { label: "Redis", color: theirs }]),
      notes("Redis keeps a bitmap as a string as long as its highest id, and its allocator adds to that. The totals also count keys that are not listed, such as locks and queues, but not the dictionary of text ids, which all databases share."),
    ),
  ];
}
