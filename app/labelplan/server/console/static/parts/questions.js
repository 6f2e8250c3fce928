// A form beside its answer, which is never shown as current once the form has changed.

import { card, empty, notice, stack } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";

/** Says at the top of `output`, and by its shade, whether its answer is for other numbers than the form's. */
export function markOutdated(output, isOutdated) {
  output.querySelector(":scope > .outdated")?.remove();
  if (!isOutdated || output.querySelector(":scope > .empty")) return;
  const warning = notice("caution", "The form has changed. What follows is for the earlier numbers.");
  warning.classList.add("outdated");
  output.prepend(warning);
}

/**
 * `answer(values)` resolves to the nodes to show. Until then the `invitation`, `[title, advice]`, offers to fill in
 * the `example`. The other options are those of `form`.
 */
export async function question({ title, note, invitation, example, answer, ...options }) {
  const output = stack();
  const show = (content) => {
    fill(output, content);
    output.classList.remove("waiting");
  };
  async function action(values, _, isCurrent) {
    output.classList.add("waiting");
    const content = await answer(values);
    if (!isCurrent()) return null;
    show(content);
    // On a narrow screen the answer lies below the form.
    if (output.getBoundingClientRect().top > innerHeight / 2) output.scrollIntoView();
    return h("span.unseen", "The answer is up to date.");
  }
  const onRefusal = () => show(empty("No answer for these numbers", "See the message in the form."));
  const inputs = form({ ...options, asks: true, action, onRefusal });
  inputs.addEventListener("input", () => {
    output.classList.remove("waiting");
    markOutdated(output, true);
  });

  const button = (kind, text, onclick) => h(kind, { type: "button", onclick }, text);
  const tryExample = button("button", "Fill in an example", () => inputs.send(example));
  const invite = () => show(empty(...invitation, tryExample));
  const clear = button("button.quiet.inline", "Clear", () => {
    inputs.clear();
    invite();
  });
  invite();
  await inputs.resume();
  return h("div.split.inputs-first", card(title, note, clear, inputs), output);
}
