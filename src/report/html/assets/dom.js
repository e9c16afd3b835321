// Building elements and wording figures. Text only ever enters the page as text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

export function pageData() {
  return JSON.parse(byId("data").textContent);
}

/**
 * @param {string} tone
 * @param {string} text
 */
export function badge(tone, text = tone) {
  return make("span", `badge ${tone}`, text);
}

/**
 * @param {Child[]} heading
 * @param {Child[]} children
 */
export function card(heading, ...children) {
  return make("section", "card", make("header", "", ...heading), ...children);
}

/** @param {[string, string][]} pairs */
export function facts(pairs) {
  const items = pairs.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value)));
  return make("dl", "facts", ...items);
}

/** @param {number} ms */
export function showTime(ms) {
  if (ms >= 1000) return `${Number((ms / 1000).toFixed(2))} s`;
  return `${Number(ms.toFixed(ms >= 10 ? 0 : 1))} ms`;
}

/** @param {number} bytes */
export function showSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
