// Each submission's CPU times against its limit: one dot a case, on a logarithmic scale.

import { make, showTime } from "./dom.js";
import { submissionName } from "./grid.js";

const WIDTH = 1000;
const HEIGHT = 26;
const SHORTEST_MS = 0.1;

/** @typedef {{ x: (ms: number) => number, ticks: number[] }} Scale */

/** @param {View} view */
export function plot(view) {
  const shown = new Set(view.columns);
  const series = view.submissions
    .map((submission) => ({ submission, cells: submission.cells.filter(([column]) => shown.has(column)) }))
    .filter(({ cells }) => cells.length > 0);
  if (series.length === 0) return null;

  const scale = scaleFor(series.flatMap(({ submission, cells }) => [submission.limit, ...cells.map(cpuOf)]));
  const labels = scale.ticks.map((ms) => {
    const label = make("span", "", showTime(ms));
    label.style.left = `${(100 * scale.x(ms)) / WIDTH}%`;
    return label;
  });
  const axis = make("div", "strip axis", make("div", "scale", ...labels), make("span", "slowest", "slowest"));
  const strips = make("div", "strips", axis);
  for (const { submission, cells } of series) strips.append(strip(view, submission, cells, scale));
  return make("div", "plot", make("h3", "", "CPU time of each case; the red line is the limit"), strips);
}

/** @param {Cell} cell */
function cpuOf([, , cpuMs]) {
  return cpuMs;
}

/**
 * @param {number[]} times
 * @returns {Scale}
 */
function scaleFor(times) {
  const log = (/** @type {number} */ ms) => Math.log10(Math.max(ms, SHORTEST_MS));
  const low = Math.floor(log(times.reduce((a, b) => Math.min(a, b))));
  const high = log(times.reduce((a, b) => Math.max(a, b))) + 0.2;
  const margin = WIDTH / 50;
  return {
    x: (ms) => Math.round(margin + ((WIDTH - margin) * (log(ms) - low)) / (high - low)),
    ticks: Array.from({ length: Math.floor(high) - low + 1 }, (_, step) => 10 ** (low + step)),
  };
}

/**
 * @param {View} view
 * @param {Submission} submission
 * @param {Cell[]} cells
 * @param {Scale} scale
 */
function strip(view, submission, cells, { x, ticks }) {
  const upright = (/** @type {number} */ ms) => `M${x(ms)} 0V${HEIGHT}`;
  const svg = svgElement("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" });
  svg.append(svgElement("path", { class: "ticks", d: ticks.map(upright).join("") }));
  svg.append(svgElement("path", { class: "limit", d: upright(submission.limit) }));

  // One path for each verdict, with dots that coincide drawn once.
  /** @type {Map<string, Set<string>>} */
  const dots = new Map([["AC", new Set()]]);
  for (const [column, verdict, cpuMs] of cells) {
    const dot = `M${x(cpuMs)} ${HEIGHT / 2 + 4 * (((column + 1) % 3) - 1)}h0`;
    dots.set(verdict, (dots.get(verdict) ?? new Set()).add(dot));
  }
  for (const [verdict, set] of dots) svg.append(svgElement("path", { class: `dots ${verdict}`, d: [...set].join("") }));

  svg.addEventListener("click", (event) => {
    const box = svg.getBoundingClientRect();
    const clicked = (WIDTH * (event.clientX - box.left)) / box.width;
    const distance = (/** @type {Cell} */ cell) => Math.abs(x(cpuOf(cell)) - clicked);
    view.open(submission, cells.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  });
  const slowest = cells.reduce((most, cell) => Math.max(most, cpuOf(cell)), 0);
  return make("div", "strip", submissionName(view, submission), svg, make("span", "slowest", showTime(slowest)));
}

/**
 * @param {"svg" | "path"} tag
 * @param {Record<string, string>} attributes
 * @returns {SVGElement}
 */
function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
