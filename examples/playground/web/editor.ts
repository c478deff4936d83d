// The policy's editor: a text area over a copy of its lines, which carry the numbers and the marks.

import { find, make, withCode } from "./dom.js";
import type { Answer, Mistake } from "./protocol.js";

export const editor = find("policy", HTMLTextAreaElement);
const backdrop = find("policy-lines", HTMLElement);
const mistakeList = find("mistakes", HTMLElement);
const presetView = find("preset-view", HTMLDetailsElement);

/** The copy also gives the editor its height, so it follows every key. */
export function showLines(mistakes: Mistake[]): void {
  const lines = editor.value.split("\n");
  const rows = document.createDocumentFragment();
  for (const [index, text] of lines.entries()) {
    const row = make("div", "", text);
    // An error at the end of the file may be placed just past its last line.
    const mistake = mistakes.find(
      ({ line }) => line !== null && Math.min(line, lines.length) === index + 1,
    );
    if (mistake !== undefined) {
      row.dataset["decision"] = mistake.is_fatal ? "deny" : "ask";
    }
    rows.append(row);
  }
  backdrop.replaceChildren(rows);
}

export function showPolicy({ mistakes, preset }: Answer): void {
  showLines(mistakes);
  editor.ariaInvalid = String(mistakes.some((mistake) => mistake.is_fatal));
  mistakeList.replaceChildren(...mistakes.map(mistakeView));
  presetView.hidden = preset === null;
  if (preset !== null) {
    find("preset-title", HTMLElement).textContent = `The rules of ${preset.name}`;
    find("preset-text", HTMLElement).textContent = preset.text;
  }
}

function mistakeView(mistake: Mistake): HTMLElement {
  const item = make("p", "", ...withCode(mistake.message));
  if (mistake.line !== null) {
    item.prepend(make("b", "", `Line ${mistake.line}: `));
  }
  item.dataset["decision"] = mistake.is_fatal ? "deny" : "ask";
  return item;
}
