// Modal cards.

import { Problem } from "./api.js";
import { card, notice } from "./blocks.js";
import { h } from "./dom.js";
import { explain } from "./messages.js";

/** `body(close)` gives the content. Resolves, once closed, to the text that `close` was given. */
export function dialog(title, note, body, { wary, wide, leave = "Cancel" } = {}) {
  const close = (answer) => box.close(answer ?? "");
  const content = card(
    title,
    note,
    body(close),
    h("button", { type: "button", onclick: () => close(), autofocus: wary }, leave),
  );
  const box = h("dialog", { "aria-label": title, class: wide && "wide" }, content);
  document.querySelector("main").append(box);
  box.showModal();
  return new Promise((resolve) =>
    box.addEventListener("close", () => {
      box.remove();
      resolve(box.returnValue);
    }),
  );
}

/** Whether the user agrees to a step that cannot be undone. A hasty Enter declines. */
export async function confirmed({ title, note, details, agree, danger, wide }) {
  const body = (close) => [
    details,
    h("button.primary", { type: "button", class: danger && "danger", onclick: () => close("yes") }, agree),
  ];
  return (await dialog(title, note, body, { wary: true, wide })) === "yes";
}

/** A quiet button that asks `question`, as for `confirmed`, before its action. Its `conflict` tells what a 409 means. */
export function askingButton(text, question, action) {
  async function onclick() {
    try {
      if (await confirmed(question)) await action();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // The sign-in page tells of that.
      if (error.status === 401) return;
      const why = (error.status === 409 && question.conflict) || explain(error);
      dialog(text, null, () => notice("bad", why), { leave: "Close" });
    }
  }
  return h("button.quiet.writes", { type: "button", class: question.danger && "danger", onclick }, text);
}
