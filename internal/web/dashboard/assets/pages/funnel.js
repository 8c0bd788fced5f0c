import { html, replace } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { funnelQuery } from "../lib/funnel.js";
import { filtered } from "../lib/query.js";
import { update } from "../lib/route.js";
import { choice, filterInput, group, named, onChange, setOptions, textInput } from "../ui/controls.js";
import { coverage, scoped } from "../ui/coverage.js";
import { button, card, csvDownload, emptyState, iconButton, notes, tile, tiles } from "../ui/parts.js";
import { showUsers } from "../ui/users.js";
import { windowPicker } from "../ui/windowpicker.js";

const mostLaterSteps = 15;

export const title = "Funnel";
export const about = "How far users get through some steps";
export const needs = "events";
export const usualWindow = "30d";

/** Events are listed largest first, which is usually the order of a funnel. */
export function defaults({ params, catalog }) {
  const names = catalog.events.map(({ name }) => name);
  const at = names.indexOf(params.event);
  return { within: "7", step: [...names.slice(at + 1), ...names.slice(0, Math.max(at, 0))].slice(0, 1) };
}

export const controls = () => [
  choice("event", "First step", ({ catalog }) => named(catalog.events)),
  stepsPicker(),
  windowPicker(),
  textInput("within", "Within days", { type: "number", min: 0 }),
  filterInput(),
];

function stepsPicker() {
  const element = group("Then");
  const box = element.lastChild;
  const fill = onChange((options, first, steps) => {
    function picker(step, i) {
      const select = html("select", { name: "step", "aria-label": `Step ${i + 2}`, onchange: () => update({ step: steps.with(i, select.value) }) });
      setOptions(select, options, step);
      return [select, steps.length > 1 && iconButton("close", `Remove step ${i + 2}`, () => update({ step: steps.toSpliced(i, 1) }))];
    }
    const unused = options.find(({ value }) => value !== first && !steps.includes(value)) ?? options[0];
    const focused = [...box.children].indexOf(document.activeElement);
    replace(box, steps.map(picker), steps.length < mostLaterSteps && button("Add a step", () => update({ step: [...steps, unused.value] })));
    if (focused >= 0) (box.children[focused] ?? box.lastChild).focus();
  });
  return { element, show: ({ params, catalog }) => fill(named(catalog.events), params.event, params.step ?? []) };
}

export async function render({ params: { step, within, where }, subject, get }) {
  if (step.length === 0) return emptyState("A funnel needs a second event", html("p", null, "This database has only one. Track or import another, such as a purchase."));
  const request = { q: subject, step, within, where };
  const report = await get("funnel", request);
  const events = report.rows.map(({ event }) => event);
  const steps = report.rows.map((row) => ({ ...row, query: funnelQuery(events.slice(0, row.step), report.window, report.within) }));
  const [first, last] = [steps[0], steps.at(-1)];
  const time = report.within === 0 ? "on the same day" : `within ${format.plural(report.within, "day")}`;
  return [
    tiles(
      tile({ label: "Entered", value: format.count(first.users), detail: first.event }),
      tile({ label: "Finished", value: format.count(last.users), detail: last.event }),
      tile({ label: "Conversion", value: format.share(last.users, first.users), detail: time }),
    ),
    card(
      {
        title: "Users at each step",
        subtitle: scoped(`Entered ${format.range(report.window)}`, where),
        actions: csvDownload("funnel", request),
      },
      html("ol.funnel", null, steps.map((each, i) => stepBar(each, steps[i - 1], first, where))),
      notes(
        !report.complete && "Incomplete: some users still have time to finish, or the window reaches outside the data.",
        !last.query && "To list the users of the later steps, shorten the window or the days allowed.",
        "Order within a day is not known, so steps on the same day count as in order.",
        [...new Set([report, ...report.later].map(coverage))],
      ),
    ),
  ];
}

/** A step is a row of the report, with a function that writes its query if it can have one. */
function stepBar({ step, event, users, rate, query }, before, first, where) {
  const lister = (text, title, write) => (query ? html("button.link", { onclick: () => showUsers(filtered(write(), where), title) }, text) : text);
  const reached = lister(html("b.reached", null, format.count(users)), `Reached step ${step}: ${event}`, query);
  const loss = before && [
    `${format.share(users, before.users)} of step ${before.step} · `,
    lister(`${format.count(before.users - users)} dropped off`, `Dropped off before step ${step}: ${event}`, () => `${before.query()} and not ${query()}`),
  ];
  return html("li", null,
    html("div", null, html("h3", null, `${step}. ${event}`), html("span.hint", null, loss), reached, html("span", null, format.share(users, first.users))),
    html("div.track", { "--rate": rate, "--before": before?.rate ?? 0, class: query && "pickable", onclick: query && (() => reached.click()) }));
}
