// A sentence that can go in a letter.

import { fill, h } from "../ui/dom.js";

export function quotable(sentence) {
  const [text, outcome] = [h("p.statement", sentence), h("small", { role: "status" })];
  async function onclick() {
    try {
      await navigator.clipboard.writeText(sentence);
      fill(outcome, "Copied.");
    } catch {
      // A page that came over plain HTTP has no clipboard.
      getSelection().selectAllChildren(text);
      fill(outcome, document.execCommand("copy") ? "Copied." : "It is selected. Copy it with the keyboard.");
    }
  }
  return h("div.stack.answer", text, h("div.row", h("button", { type: "button", onclick }, "Copy"), outcome));
}
