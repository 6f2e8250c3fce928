// Form fields. Each has a `name` as in the API, a `node`, `read()` and `complain(message)`.
// One with `state()` and `restore(state)` is kept over a reload.

import { Problem } from "./api.js";
import { fill, h, nodes } from "./dom.js";
import * as format from "./format.js";
import { currencyOf, Mistyped, readCount, readCounts, readMoney, readNumber, readRate } from "./numbers.js";

let made = 0;

export function field(name, label, control, read, { hint, half }) {
  const id = `field-${++made}`;
  const fault = h("small.fault", { id: `${id}-fault`, role: "alert" });
  const help = h("small", { id: `${id}-hint` }, hint);
  const group = control.matches("div");
  Object.assign(control, { id });
  control.setAttribute("aria-describedby", `${fault.id} ${help.id}`);
  const title = group ? h("legend", label) : h("label", { for: id }, label);
  const node = h(
    group ? "fieldset.field" : "div.field",
    { class: half && "half" },
    title,
    control,
    fault,
    help,
  );
  const complain = (message = "") => {
    fault.textContent = message;
    control.ariaInvalid = message ? "true" : null;
  };
  control.addEventListener("input", () => complain());
  return { name, label, node, control, help, read, complain };
}

/** Once read, the text is rewritten in full, which shows how it was understood. */
function typed(name, label, { value, optional, placeholder, type = "text", ...options }, parse, write) {
  const input = h("input", { type, value, placeholder, autocomplete: "off", spellcheck: "false" });
  const read = () => {
    const entry = input.value.trim();
    if (!entry && optional) return undefined;
    if (!entry) throw new Mistyped("Fill this in.");
    const parsed = parse(entry);
    input.value = write(parsed, entry);
    return parsed;
  };
  const kept = type === "text" && { state: () => input.value, restore: (state) => (input.value = state) };
  return { ...field(name, label, input, read, options), ...kept, write: (value) => write(value, "") };
}

/** Tells the fields that depend on `control` of a value that was put back. */
const restored = (control) => control.dispatchEvent(new CustomEvent("change", { detail: "restored" }));

// Three decimals would read back as ambiguous: 1.125.
export const plain = (value) => format.decimal(value, 10).replace(/^[1-9]\d{0,2}\.\d{3}$/, "$&0");

export const text = (name, label, options = {}) => typed(name, label, options, String, String);
export const count = (name, label, options = {}) => typed(name, label, options, readCount, format.count);
export const counts = (name, label, options = {}) =>
  typed(name, label, options, readCounts, (all) => all.map(format.count).join(", "));
export const number = (name, label, options = {}) => typed(name, label, options, readNumber, plain);

export const price = (currency, value) => format.priced(currency, plain(value).replace(/\.\d$/, "$&0"));

export function money(name, label, options = {}) {
  const made = typed(name, label, options, readMoney, (value, entry) =>
    price(currencyOf(entry) ?? "", value),
  );
  made.control.classList.add("money");
  return made;
}

/** The currency that is typed in the amounts of these fields, if any is. */
export function currencyIn(...fields) {
  const shown = nodes(fields).filter(({ node }) => !node.hidden);
  const inputs = shown.flatMap(({ node }) => [...node.querySelectorAll(".money")]);
  const symbols = new Set(inputs.map(({ value }) => currencyOf(value)).filter(Boolean));
  const last = shown.findLast(({ node }) => currencyOf(node.querySelector(".money")?.value ?? ""));
  if (symbols.size > 1)
    throw new Problem({ field: last?.name, detail: "Give all amounts in the same currency." });
  return [...symbols][0];
}

export function rate(name, label, { least = 0.01, most = 0.9999, ...options } = {}) {
  // Both 0.95% and 95% fit few fields, which is what lets a bare 0.95 be read.
  return typed(name, label, options, (entry) => readRate(entry, least, most), format.level);
}

/** An AUC or an F1, from 0 to 1. */
export const score = (name, label, options = {}) =>
  typed(name, label, options, (entry) => readRate(entry, 0.011, 1), format.exact);

export const confidence = (value = 0.95) =>
  rate("confidence", "Confidence", { value: format.level(value), least: 0.5, half: true });
export const seed = () => count("seed", "Seed", { optional: true, placeholder: "Chosen for you" });

/** `choices` are `[value, label, hint]`, which `offer` replaces. The value "" reads as not given. */
export function choice(name, label, choices, { value, required, ...options } = {}) {
  const select = h("select");
  const read = () => {
    if (!select.value && required) throw new Mistyped("Choose one.");
    return select.value || undefined;
  };
  const made = field(name, label, select, read, options);
  const offer = (offered) => {
    fill(
      select,
      offered.map(([each, title]) => h("option", { value: each, selected: each === value }, title)),
    );
    select.onchange = () => fill(made.help, offered[select.selectedIndex]?.[2] ?? options.hint);
    select.onchange();
  };
  const restore = (state) => {
    if (![...select.options].some((option) => option.value === state)) return;
    select.value = state;
    restored(select);
  };
  offer(choices);
  return { ...made, offer, state: () => select.value, restore };
}

/** Several of `choices`, which `offer` replaces. */
export function ticks(name, label, choices, { value = [], optional, ...options } = {}) {
  const boxes = h("div.ticks", { tabindex: -1 });
  const offer = (offered, ticked = []) => {
    const box = (each) => h("input", { type: "checkbox", value: each, checked: ticked.includes(each) });
    fill(
      boxes,
      offered.map(([each, title]) => h("label", box(each), title)),
    );
  };
  const state = () => [...boxes.querySelectorAll(":checked")].map((box) => box.value);
  const restore = (ticked) => {
    for (const box of boxes.querySelectorAll("input")) box.checked = ticked.includes(box.value);
    restored(boxes);
  };
  const read = () => {
    const ticked = state();
    if (!ticked.length && !optional) throw new Mistyped("Tick at least one.");
    return ticked.length ? ticked : undefined;
  };
  offer(choices, value);
  return { ...field(name, label, boxes, read, options), offer, state, restore };
}

export function file(name, label, { optional, ...options } = {}) {
  const input = h("input", { type: "file" });
  const read = () => {
    if (!input.files.length && !optional) throw new Mistyped("Choose a file.");
    return input.files[0];
  };
  return field(name, label, input, read, options);
}

/** Shows `dependent` only while `test` holds for the value of `source`. Hidden fields are not read. */
export function when(source, test, dependent) {
  const update = () => (dependent.node.hidden = !test(source.state?.() ?? source.control.value));
  source.control.addEventListener("change", update);
  update();
  return dependent;
}

/** A lone checkbox, read as true or as not given. */
export function tick(name, label, { value } = {}) {
  const control = h("input", { type: "checkbox", checked: value });
  const fault = h("small.fault", { role: "alert" });
  const node = h("div.field", h("div.ticks", h("label", control, label)), fault);
  const complain = (message = "") => (fault.textContent = message);
  const restore = (state) => {
    control.checked = state;
    restored(control);
  };
  const read = () => control.checked || undefined;
  return { name, label, node, control, read, complain, state: () => control.checked, restore };
}
