// A form that reads its fields, runs an action, and puts each complaint beside its cause.

import { Problem } from "./api.js";
import { notice } from "./blocks.js";
import { fill, h, nodes } from "./dom.js";
import { Mistyped } from "./numbers.js";
import { namedIn, reworded } from "./wording.js";

function attempt(field, values = {}) {
  try {
    const value = field.read();
    if (value !== undefined) values[field.name] = value;
    field.complain();
    return true;
  } catch (error) {
    if (!(error instanceof Mistyped)) throw error;
    field.complain(error.message);
    return false;
  }
}

const unfold = (field) => field.node.closest("details")?.setAttribute("open", "");

function reveal(field) {
  unfold(field);
  field.control.focus();
}

/** What a problem says of single fields: its `errors`, or a detail that starts with a field's name. */
function fieldErrors({ errors, detail }) {
  const subject = (message) =>
    message.replace(/^Input/, "This").replace(/^(?=is |must |holds |needs )/, "This ");
  const [, field, message] = detail.match(/^(\w+): (.*)/s) ?? [];
  return (errors ?? (field ? [{ field, message }] : [])).map((each) => [
    each.field.replace(/\[\d+\]$/, ""),
    subject(each.message),
  ]);
}

function complain(problem, fields, status) {
  const placed = fieldErrors(problem).map(([name, message]) => {
    const field = fields.find((each) => each.name === name && !each.node.hidden);
    field?.complain(
      reworded(
        message.replace(/^[a-z]/, (letter) => letter.toUpperCase()),
        fields,
      ),
    );
    return field;
  });
  if (placed.length && placed.every(Boolean)) return reveal(placed[0]);
  namedIn(problem.detail, fields).forEach(unfold);
  fill(status, notice(problem.cancelled ? "caution" : "bad", h("p", reworded(problem.detail, fields))));
}

/**
 * `action(values, status)` may draw its progress in `status`, and returns what to leave there.
 * `onRefusal(problem?, status)` follows any complaint. `more` are folded away.
 * Of the element that is returned, `read()` gives the values, or null if one is faulty.
 */
export function form({
  fields,
  more = [],
  moreLabel = "More options",
  submit,
  tone = "primary",
  action,
  onRefusal,
}) {
  const all = nodes(fields, more);
  const shown = () => all.filter((field) => !field.node.hidden);
  const status = h("div", { role: "status" });
  const button = h("button", { class: tone }, submit);

  function read() {
    const values = {};
    const faulty = shown().filter((field) => !attempt(field, values));
    if (faulty.length) reveal(faulty[0]);
    return faulty.length ? null : values;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (button.ariaDisabled) return;
    fill(status);
    const values = read();
    if (!values) return onRefusal?.(undefined, status);
    // Not `disabled`, which would drop the keyboard's focus.
    button.ariaDisabled = "true";
    try {
      fill(status, await action(values, status));
    } catch (error) {
      fill(status);
      if (!(error instanceof Problem)) throw error;
      complain(error, all, status);
      onRefusal?.(error, status);
    } finally {
      button.ariaDisabled = null;
    }
  }

  for (const field of all.filter(({ control }) => control.type === "text")) {
    // Not on the way to a button: a message would move it from under the pointer.
    field.control.addEventListener("blur", ({ relatedTarget }) => {
      if (field.control.value && relatedTarget?.matches("input, select")) attempt(field);
    });
  }
  const list = (some) => nodes(some).map((field) => field.node);
  const folded = nodes(more).length > 0 && h("details", h("summary", moreLabel), h("div.fields", list(more)));
  return Object.assign(h("form", { onsubmit, novalidate: true }, list(fields), folded, button, status), {
    read,
  });
}
