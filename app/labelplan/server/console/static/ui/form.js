// A form that reads its fields, runs an action, and puts each complaint beside its cause.

import { Problem } from "./api.js";
import { notice } from "./blocks.js";
import { fill, h, nodes } from "./dom.js";
import { keep, recall } from "./kept.js";
import { explain, faultsOf, namedIn, sentenceFor } from "./messages.js";
import { Mistyped } from "./numbers.js";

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

/** Puts a fault beside the field that its path names, or else one of its values. Returns that field. */
function place(fault, fields) {
  const steps = fault.field?.match(/\w+/g) ?? [];
  const names = [...steps, ...Object.keys(fault.values ?? {})];
  const field = names.map((name) => fields.find((each) => each.name === name)).find(Boolean);
  if (!field) return undefined;
  // In a table, the rest of the path is a row and a column.
  const { where = "", write = field.write } =
    field.locate?.(steps.slice(steps.indexOf(field.name) + 1)) || {};
  const sentence = sentenceFor(fault, [...(field.columns ?? []), ...fields], write);
  field.complain(where + sentence.charAt(0).toUpperCase() + sentence.slice(1));
  return field;
}

function complain(problem, fields, status) {
  const placed = faultsOf(problem).map((fault) => place(fault, fields));
  if (placed.every(Boolean)) return reveal(placed[0]);
  namedIn(problem.detail, fields).forEach(unfold);
  fill(status, notice(problem.cancelled ? "caution" : "bad", h("p", explain(problem, fields))));
}

/** Gives the fields those of `states` that bear their names. */
function restore(fields, states) {
  for (const field of fields.filter((each) => each.state && each.name in states)) {
    const before = JSON.stringify(field.state());
    field.restore(states[field.name]);
    field.complain();
    // Nothing may count in an answer unseen.
    if (JSON.stringify(field.state()) !== before) unfold(field);
  }
}

const statesOf = (fields) =>
  Object.fromEntries(fields.filter((field) => field.state).map((field) => [field.name, field.state()]));

/**
 * `action(values, status, isCurrent)` may draw its progress in `status`, and returns what to leave there.
 * `onRefusal(problem?, status)` follows any complaint. `more` are folded away.
 * What is typed is kept under `name` until the action succeeds, and cannot be changed while it runs.
 * A form that only `asks` stays open to corrections, and `isCurrent()` tells whether there has been one.
 * A read-only key is not shown a form that `writes`.
 * Of the element that is returned, `read()` gives the values, or null if one is faulty; `send(states)` fills
 * it in afresh and sends it; `clear()` puts back what it began with, and `isChanged()` tells if that differs;
 * and `resume()` sends it again if it was left just as it had been answered.
 */
export function form({
  fields,
  more = [],
  moreLabel = "More options",
  submit,
  name = submit,
  asks = false,
  writes = !asks,
  tone = "primary",
  action,
  onRefusal,
}) {
  const all = nodes(fields, more);
  const shown = () => all.filter((field) => !field.node.hidden);
  const status = h("div", { role: "status" });
  const button = h("button", { class: tone }, submit);
  const key = `${location.hash || "#/"} ${name}`;
  const [initial, kept] = [statesOf(all), recall(key)];
  let turn = 0;

  function read() {
    const values = {};
    const faulty = shown().filter((field) => !attempt(field, values));
    if (faulty.length) reveal(faulty[0]);
    return faulty.length ? null : values;
  }

  function lock(locked) {
    if (asks) return;
    if (locked) button.focus({ preventScroll: true });
    // Not `disabled`, which would drop the keyboard's focus.
    button.ariaDisabled = locked ? "true" : null;
    for (const field of all) field.node.inert = locked;
  }

  function note(answered) {
    if (element.isConnected && !element.closest("dialog")) keep(key, { states: statesOf(all), answered });
  }

  async function send() {
    if (button.ariaDisabled) return;
    const mine = ++turn;
    const isCurrent = () => !asks || mine === turn;
    fill(status);
    const values = read();
    if (!values) return onRefusal?.(undefined, status);
    lock(true);
    try {
      const outcome = await action(values, status, isCurrent);
      if (!isCurrent()) return;
      fill(status, outcome);
      if (asks) note(true);
      else keep(key);
    } catch (error) {
      if (!isCurrent()) return;
      // A locked field could not take the focus.
      lock(false);
      fill(status);
      if (!(error instanceof Problem)) throw error;
      complain(error, shown(), status);
      onRefusal?.(error, status);
    } finally {
      lock(false);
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
  const handlers = {
    onsubmit(event) {
      event.preventDefault();
      send();
    },
    oninput() {
      turn++;
      // "The answer is up to date" no longer holds.
      if (asks) fill(status);
      note(false);
    },
    // A choice may change other fields, after its input event.
    onchange: ({ target }) => target.type !== "text" && note(false),
  };
  const attributes = { ...handlers, class: writes && "writes", novalidate: true };
  const element = h("form", attributes, list(fields), folded, button, status);
  restore(all, kept?.states ?? {});
  return Object.assign(element, {
    read,
    resume: () => kept?.answered && send(),
    isChanged: () => JSON.stringify(statesOf(all)) !== JSON.stringify(initial),
    clear() {
      turn++;
      restore(all, initial);
      fill(status);
      keep(key);
    },
    send(states) {
      restore(all, { ...initial, ...states });
      return send();
    },
  });
}
