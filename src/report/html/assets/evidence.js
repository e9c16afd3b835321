// All that is known of one run on one input: diff, picture, streams and replay command.

import { button, make, showSize } from "./dom.js";

/**
 * @param {Evidence} evidence
 * @param {string[]} texts
 */
export function evidencePanels(evidence, texts) {
  const { input, test, output, answer, stderr, transcript, diff, replay, picture } = evidence;
  const hasBytes = (/** @type {Stream} */ [, bytes]) => bytes > 0;
  return [
    diff && panel("Diff", diff.spacing_only ? "only the spacing differs" : "", diffTable(diff)),
    test && streamPanel(`Wrong on ${test[0]}`, test[1], texts),
    make(
      "div",
      "streams",
      streamPanel("Input", input, texts),
      streamPanel("Output", output, texts),
      hasBytes(answer) && streamPanel("Answer", answer, texts),
    ),
    picture !== null && panel("Picture", "", image(texts[picture])),
    transcript && streamPanel("Dialogue", transcript, texts),
    hasBytes(stderr) && streamPanel("Standard error", stderr, texts),
    replay && panel("Replay", "", command(replay)),
  ];
}

/**
 * @param {string} title
 * @param {Stream} stream
 * @param {string[]} texts
 */
export function streamPanel(title, [text, bytes, cut], texts) {
  const note = cut ? `part of ${showSize(bytes)}` : "";
  return panel(title, note, make("pre", "", texts[text] || make("i", "muted", "empty")));
}

/**
 * @param {string} title
 * @param {string} note
 * @param {Node} content
 */
function panel(title, note, content) {
  return make("section", "panel", make("h3", "", title, note && make("span", "", note)), content);
}

/** @param {Diff} diff */
function diffTable({ rows, truncated }) {
  const table = make("div", "diff", make("div", "side good", "answer"), make("div", "side bad", "output"));
  let previous = Infinity;
  for (const { differs, answer, output } of rows) {
    if (output && output.number > previous + 1) table.append(make("div", "gap", "⋯"));
    previous = output?.number ?? previous;
    table.append(...diffCells(answer, differs ? "differs good" : ""));
    table.append(...diffCells(output, differs ? "differs bad" : ""));
  }
  if (truncated) table.append(make("div", "gap", "later lines are not shown"));
  return table;
}

/**
 * @param {DiffLine | null} line
 * @param {string} tone
 */
function diffCells(line, tone) {
  if (!line) return [make("div", ""), make("div", "")];
  const spans = line.spans.map(({ text, marked }) => (marked ? make("mark", "", text) : text));
  return [make("div", `line-number ${tone}`, String(line.number)), make("div", tone, ...spans)];
}

/**
 * An SVG that is shown as an image runs no script and loads nothing.
 * @param {string} base64
 */
function image(base64) {
  const element = make("img", "");
  element.alt = "The visualizer's picture of this case";
  element.src = `data:image/svg+xml;base64,${base64}`;
  return element;
}

/** @param {string} text */
function command(text) {
  const code = make("code", "", text);
  const copy = button("action", copyOrSelect, "Copy");
  async function copyOrSelect() {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      getSelection()?.selectAllChildren(code);
    }
  }
  return make("div", "command", code, copy);
}
