import { svg } from "../lib/dom.js";

const paths = {
  overview: "M2 14l4.5-6 4 3.5L18 4M2 17.5h16",
  query: "M3.5 9a5.5 5.5 0 1 0 11 0 5.5 5.5 0 0 0-11 0M13 13l4.5 4.5",
  retention: "M3 3h14v4.7H3zM3 7.7v4.6h9.3V3M3 12.3V17h4.7V3",
  lifecycle: "M2 12h16M5 12V6M10 12V3M15 12V7M5 15v1M10 15v2.5M15 15v1",
  stickiness: "M4 17V3M8 17V9M12 17v-5M16 17V8",
  funnel: "M2.5 3.5h15L12 10.5V17l-4-2v-4.5z",
  uv: "M1.5 10C4 5.5 7 4.5 10 4.5s6 1 8.5 5.5c-2.5 4.5-5.5 5.5-8.5 5.5s-6-1-8.5-5.5M7.5 10a2.5 2.5 0 1 0 5 0 2.5 2.5 0 0 0-5 0",
  user: "M6.5 6.5a3.5 3.5 0 1 0 7 0 3.5 3.5 0 0 0-7 0M3.5 17.5c.5-6 12.5-6 13 0",
  storage: "M3.5 5c0-3.3 13-3.3 13 0s-13 3.3-13 0v10c0 3.3 13 3.3 13 0V5M3.5 10c0 3.3 13 3.3 13 0",
  download: "M10 3v10M6 9l4 4 4-4M3.5 16.5h13",
  close: "M5 5l10 10M15 5L5 15",
  wall: "M3 7.5V3h4.5M12.5 3H17v4.5M17 12.5V17h-4.5M7.5 17H3v-4.5",
  previous: "M12.5 4.5L7 10l5.5 5.5",
  next: "M7.5 4.5L13 10l-5.5 5.5",
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: paths[name] }));

export const logo = () =>
  svg("svg.logo", { viewBox: "0 0 32 32", "aria-hidden": "true" }, svg("path", { d: "M9.5 9v14M14 9v14M18.5 9v14M23 9v14M6.5 20.5l19.5-9" }));
