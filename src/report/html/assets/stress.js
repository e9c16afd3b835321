// The page of a search: the input that it ended with, and how far it went.

import { badge, byId, card, facts, make, pageData } from "./dom.js";
import { evidencePanels } from "./evidence.js";

/** @type {Stress} */
const stress = pageData();

for (const found of stress.found) {
  const { title, verdict, message, evidence } = found;
  const body = make(
    "div",
    "stack padded",
    message && make("pre", `notice ${verdict}`, message),
    ...(evidence ? evidencePanels(evidence, stress.texts) : []),
    facts(found.facts),
  );
  byId("search").append(card([badge(verdict), make("h2", "", title)], body));
}
if (stress.notes.length > 0) {
  const notes = stress.notes.map((note) => make("p", "item", note));
  byId("search").append(card([make("h2", "", "The search")], ...notes));
}
