// The page of a run: what needs attention, the filters, and a grid and a plot for each problem.

import { badge, button, byId, card, make, pageData } from "./dom.js";
import { openDrawer } from "./drawer.js";
import { grid } from "./grid.js";
import { plot } from "./plot.js";

const VERDICTS = ["AC", "WA", "TLE", "MLE", "OLE", "RE", "CE", "JE"];

/** @type {Run} */
const run = pageData();
const filters = /** @type {HTMLFormElement} */ (byId("filters"));

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 */
function listCard(title, items) {
  return card([make("h2", "", title)], make("div", "items", ...items));
}

function showAttention() {
  const changes = run.changes?.map(({ label, regression, text }) =>
    make("div", "item", badge(regression ? "bad" : "good", label), text),
  );
  if (changes?.length === 0) changes.push(make("p", "item muted", "Nothing changed."));
  if (changes) byId("attention").append(listCard("Since the baseline", changes));

  const surprises = run.problems.flatMap((problem) =>
    problem.submissions.filter(({ surprise }) => surprise).map((submission) => surpriseItem(problem, submission)),
  );
  if (surprises.length > 0) byId("attention").append(listCard("Not as expected", surprises));
}

/**
 * @param {Problem} problem
 * @param {Submission} submission
 */
function surpriseItem(problem, submission) {
  const deciding = submission.cells.find(([column]) => column === submission.deciding);
  const message = (deciding && run.texts[deciding[6]]) || submission.message;
  return button(
    "item",
    () => openDrawer(run, problem, submission),
    badge(submission.outcome),
    make("b", "mono", submission.path),
    make("span", "", submission.headline),
    make("span", "why", message.split("\n", 1)[0]),
  );
}

/** The verdicts of a submission's cases, or its own if it has no cases. */
function verdictsOf(/** @type {Submission} */ { cells, outcome }) {
  return cells.length > 0 ? cells.map(([, verdict]) => verdict) : [outcome];
}

function showVerdictChips() {
  const all = run.problems.flatMap(({ submissions }) => submissions.flatMap(verdictsOf));
  for (const verdict of VERDICTS) {
    const count = all.filter((other) => other === verdict).length;
    if (count === 0) continue;
    const box = Object.assign(make("input", ""), { type: "checkbox", name: "verdict", value: verdict });
    byId("verdicts").append(make("label", `chip ${verdict}`, box, make("b", "", verdict), count.toLocaleString("en")));
  }
}

/**
 * @param {Problem} problem
 * @param {FormData} chosen
 * @returns {View}
 */
function filtered(problem, chosen) {
  /** @type {(text: string, field: string) => boolean} */
  const matches = (text, field) => text.toLowerCase().includes(String(chosen.get(field)).trim().toLowerCase());
  const verdicts = new Set(chosen.getAll("verdict").map(String));
  const isChosen = (/** @type {string} */ verdict) => verdicts.size === 0 || verdicts.has(verdict);
  const submissions = problem.submissions.filter(
    (submission) =>
      matches(submission.path, "submission") &&
      (submission.surprise || !chosen.has("surprises")) &&
      verdictsOf(submission).some(isChosen),
  );
  const onlyFailing = chosen.has("failing");
  const wanted = new Set();
  for (const { cells } of submissions) {
    for (const [column, verdict] of cells) {
      if (isChosen(verdict) && !(onlyFailing && verdict === "AC")) wanted.add(column);
    }
  }
  const columns = [...problem.cases.keys()].filter((at) => wanted.has(at) && matches(problem.cases[at], "case"));
  return { problem, submissions, columns, verdicts, open: (...what) => openDrawer(run, problem, ...what) };
}

function showProblems() {
  const chosen = new FormData(filters);
  const views = run.problems.map((problem) => filtered(problem, chosen));
  const cards = views
    .filter(({ submissions }) => submissions.length > 0)
    .map((view) => {
      const heading = [make("h2", "", view.problem.name), make("span", "muted", view.problem.outline)];
      const element = card(heading, grid(view), plot(view));
      element.classList.add("problem");
      return element;
    });
  const nothing = make("p", "card padded muted", "No submission matches.");
  byId("problems").replaceChildren(...(cards.length > 0 ? cards : [nothing]));
}

filters.addEventListener("input", showProblems);
filters.addEventListener("submit", (event) => event.preventDefault());
showAttention();
showVerdictChips();
showProblems();
