// The grid of submissions and cases. Only the part in view exists, so its size does not matter.

import { badge, button, make, showTime } from "./dom.js";

const COLUMN = 30;
const ROW = 28;
/** Rows and columns are drawn in blocks of this many, so that most scrolling draws nothing. */
const BLOCK = 16;
const NAME_LENGTH = 18;

/** @param {View} view */
export function grid(view) {
  const { problem, submissions, columns } = view;
  const lengths = columns.map((at) => Math.max(problem.cases[at].length, problem.notes[at]?.groups.length ?? 0));
  const longestName = lengths.reduce((most, length) => Math.max(most, length), 0);
  const head = Math.max(34, 18 + 7 * Math.min(longestName, NAME_LENGTH));
  const sheet = make("div", "sheet");
  sheet.style.cssText = `--column: ${COLUMN}px; --row: ${ROW}px; --head: ${head}px;
    width: calc(var(--names) + ${columns.length * COLUMN + 16}px);
    height: ${head + submissions.length * ROW + 12}px`;
  const scroller = make("div", "grid", sheet);

  let drawn = "";
  const draw = () => {
    const across = inView(scroller.scrollLeft, innerWidth, COLUMN, columns.length);
    const down = inView(scroller.scrollTop, innerHeight, ROW, submissions.length);
    if (drawn === `${across} ${down}`) return;
    drawn = `${across} ${down}`;
    const rows = down.map((at) => {
      const row = gridRow(view, submissions[at], across);
      row.style.top = `${head + at * ROW}px`;
      return row;
    });
    sheet.replaceChildren(gridHead(view, across), ...rows);
  };
  scroller.addEventListener("scroll", draw, { passive: true });
  new ResizeObserver(draw).observe(scroller);
  draw();
  return scroller;
}

/**
 * The indices of the items that may be in view.
 * @param {number} scrolled
 * @param {number} room
 * @param {number} size
 * @param {number} count
 */
function inView(scrolled, room, size, count) {
  const first = BLOCK * Math.floor(scrolled / size / BLOCK);
  const end = Math.min(count, first + BLOCK + Math.ceil(room / size));
  return Array.from({ length: end - first }, (_, offset) => first + offset);
}

/**
 * @param {View} view
 * @param {number[]} across
 */
function gridHead({ problem, columns }, across) {
  const names = across.map((at) => {
    const name = problem.cases[columns[at]];
    const { drawn, groups } = problem.notes[columns[at]] ?? {};
    const title = [name, drawn && `Drawn by: ${drawn}`, groups && `Groups: ${groups}`].filter(Boolean).join("\n");
    const label = make("span", "case-label", make("span", "case-name", shortened(name)));
    if (groups) label.append(make("span", "case-groups", groups));
    return placed(label, at, title);
  });
  return make("div", "grid-head", make("h3", "name", "Submission"), ...names);
}

/**
 * Cases differ at the end of their names, so a long one loses its folders, then its start.
 * @param {string} name
 */
function shortened(name) {
  if (name.length <= NAME_LENGTH) return name;
  return `…${name.slice(Math.max(name.lastIndexOf("/"), name.length - NAME_LENGTH + 1))}`;
}

/**
 * @param {View} view
 * @param {Submission} submission
 * @param {number[]} across
 */
function gridRow(view, submission, across) {
  const byColumn = new Map(submission.cells.map((cell) => [cell[0], cell]));
  const cells = across.map((at) => {
    const cell = byColumn.get(view.columns[at]);
    if (!cell) return placed(make("span", "not-run", "•"), at, "not run");
    const [column, verdict, cpuMs] = cell;
    const faded = view.verdicts.size > 0 && !view.verdicts.has(verdict) ? " faded" : "";
    const element = button(`cell ${verdict}${faded}`, () => view.open(submission, cell), verdict);
    return placed(element, at, `${view.problem.cases[column]}: ${verdict}, ${showTime(cpuMs)}`);
  });
  return make("div", "grid-row", submissionName(view, submission), ...cells);
}

/**
 * @param {HTMLElement} element
 * @param {number} at
 * @param {string} title
 */
function placed(element, at, title) {
  element.style.setProperty("--at", String(at));
  element.title = title;
  return element;
}

/**
 * @param {View} view
 * @param {Submission} submission
 */
export function submissionName(view, submission) {
  const { path, outcome, result, surprise, headline } = submission;
  const [tone, sign] = surprise ? ["bad", "✕"] : outcome === "skipped" ? ["skipped", "–"] : ["good", "✓"];
  const element = button(
    "name",
    () => view.open(submission),
    make("span", `mark ${tone}`, sign),
    // Right to left, so that a long path loses its start rather than its file name.
    make("span", "path mono", make("bdi", "", path)),
    badge(outcome, result),
  );
  element.title = `${path}: ${headline}`;
  return element;
}
