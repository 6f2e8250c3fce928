// A form beside its answer, which is never shown as current once the form has changed.

import { card, empty, stack } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";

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
    if (output.getBoundingClientRect().top > innerHeight) output.scrollIntoView();
    return h("span.unseen", "The answer is up to date.");
  }
  const onRefusal = () => show(empty("No answer for these numbers", "See the message in the form."));
  const inputs = form({ ...options, asks: true, action, onRefusal });
  inputs.addEventListener("input", () => output.classList.toggle("waiting", !output.querySelector(".empty")));

  const tryExample = h(
    "button",
    { type: "button", onclick: () => inputs.send(example) },
    "Fill in an example",
  );
  show(empty(...invitation, tryExample));
  await inputs.resume();
  return h("div.split.inputs-first", card(title, note, inputs), output);
}
