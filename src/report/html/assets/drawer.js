// The panel that shows one submission on one case.

import { badge, button, byId, facts, make, showSize, showTime } from "./dom.js";
import { evidencePanels, streamPanel } from "./evidence.js";

const drawer = /** @type {HTMLDialogElement} */ (byId("drawer"));

drawer.addEventListener("click", (event) => {
  if (event.target === drawer && event.offsetX < 0) drawer.close();
});
drawer.addEventListener("keydown", (event) => {
  const step = drawer.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (step instanceof HTMLElement) step.click();
});

/**
 * With no `cell`, shows the case that decided the verdict, else the slowest.
 * @param {Run} run
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {Cell | undefined} cell
 */
export function openDrawer(run, problem, submission, cell = tellingCell(submission)) {
  /** @type {(offset: number, key: string, sign: string, label: string) => HTMLElement} */
  const stepButton = (offset, key, sign, label) => {
    const next = cell && submission.cells[submission.cells.indexOf(cell) + offset];
    const element = button("action", () => openDrawer(run, problem, submission, next), sign);
    element.dataset.key = key;
    return Object.assign(element, { disabled: !next, ariaLabel: label, title: label });
  };
  const close = Object.assign(button("action", () => drawer.close(), "✕"), { ariaLabel: "Close" });
  const title = make(
    "div",
    "title",
    make("h2", "", cell ? `Case ${problem.cases[cell[0]]}` : submission.headline),
    make("p", "muted mono", submission.path),
  );
  const header = make(
    "header",
    "",
    badge(cell?.[1] ?? submission.outcome),
    title,
    stepButton(-1, "ArrowLeft", "←", "Previous case"),
    stepButton(1, "ArrowRight", "→", "Next case"),
    close,
  );
  const tone = submission.surprise ? "bad" : submission.outcome;
  const saysMore = submission.message && (!cell || submission.message !== run.texts[cell[6]]);
  const body = make(
    "div",
    "stack padded",
    saysMore && make("pre", `notice ${tone}`, submission.message),
    ...(cell ? caseDetails(run, problem, submission, cell) : []),
    ...(cell && !cell[7] ? borrowedEvidence(run, problem, cell[0]) : []),
  );
  drawer.replaceChildren(header, body);
  if (!drawer.open) drawer.showModal();
  close.focus();
}

/** @param {Submission} submission */
function tellingCell({ cells, deciding }) {
  return cells.find(([column]) => column === deciding) ?? cells.toSorted((a, b) => b[2] - a[2]).at(0);
}

/**
 * @param {Run} run
 * @param {Problem} problem
 * @param {Submission} submission
 * @param {Cell} cell
 */
function caseDetails({ texts }, { notes }, submission, cell) {
  const [column, verdict, cpuMs, wallMs, memoryKib, stored, message, evidence] = cell;
  const { drawn, groups } = notes[column] ?? {};
  /** @type {[string, string][]} */
  const figures = [
    ["CPU time", `${showTime(cpuMs)} of ${showTime(submission.limit)}`],
    ["Wall time", showTime(wallMs)],
    ["Memory", showSize(memoryKib * 1024)],
    ["Submission", `${submission.result}, expected ${submission.expected}`],
  ];
  if (drawn) figures.push(["Drawn by", drawn]);
  if (groups) figures.push(["Groups", groups]);
  if (stored) figures.push(["Result", "stored"]);
  return [
    facts(figures),
    texts[message] && make("pre", `notice ${verdict}`, texts[message]),
    ...(evidence ? evidencePanels(evidence, texts) : []),
  ];
}

/**
 * A large page lacks most outputs, but a case's input and answer are the same for all.
 * @param {Run} run
 * @param {Problem} problem
 * @param {number} column
 */
function borrowedEvidence({ texts }, { submissions }, column) {
  const known = submissions.flatMap(({ cells }) => cells.find((cell) => cell[0] === column)?.[7] ?? []).at(0);
  return [
    known && make("div", "streams", streamPanel("Input", known.input, texts), streamPanel("Answer", known.answer, texts)),
    make("p", "muted", "The output is not in this page. To see it, judge this submission alone with --html."),
  ];
}
