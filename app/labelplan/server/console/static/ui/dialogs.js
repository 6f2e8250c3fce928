// Modal cards.

import { card } from "./blocks.js";
import { h } from "./dom.js";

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

/** A quiet button that asks `question`, as for `confirmed`, before its action. */
export function askingButton(text, question, action) {
  const onclick = async () => (await confirmed(question)) && action();
  return h("button.quiet.writes", { type: "button", class: question.danger && "danger", onclick }, text);
}
