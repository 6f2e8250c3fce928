// Codes that the reader has given and not yet sent. They stay in this tab, for one tenant, even if its session ends.

import { session } from "../ui/api.js";
import { link, notice } from "../ui/blocks.js";
import { askingButton, confirmed } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { refresh } from "../ui/navigation.js";

const KEY = "labelplan.unsent";

const here = () => location.hash.slice(1);
const store = (tasks) => sessionStorage.setItem(KEY, JSON.stringify({ tenant: session()?.tenant, tasks }));

/** Each `{page, title, idsPath, codes}`. */
function tasks() {
  const stored = JSON.parse(sessionStorage.getItem(KEY));
  return stored && (!session() || stored.tenant === session().tenant) ? stored.tasks : [];
}

const without = (page) => tasks().filter((task) => task.page !== page);

export const hasUnsent = () => tasks().length > 0;
export const discardUnsent = () => sessionStorage.removeItem(KEY);

/** The `[id, meaning]` pairs that were given for the list at `idsPath`. */
export const unsentFor = (idsPath) => tasks().find((task) => task.idsPath === idsPath)?.codes ?? [];

/** With no codes, the task is forgotten. */
export function keepUnsent({ page, title, review, idsPath }, codes) {
  const task = { page, title: `${title} of “${review.name}”`, idsPath, codes: [...codes] };
  store([...without(page), ...(codes.size ? [task] : [])]);
}

const tally = ({ title, codes }) =>
  `${title}: ${format.plural(codes.length, "code is", "codes are")} not sent yet.`;

function reminder(task) {
  const question = { title: "Discard these codes?", note: tally(task), agree: "Discard them", danger: true };
  const discard = askingButton("Discard", question, () => {
    store(without(task.page));
    refresh();
  });
  return notice("caution", h("div.row", tally(task), link(task.page, "Go back to them"), discard));
}

/** For every page but the task's own. */
export const unsentReminders = () => without(here()).map(reminder);

export async function agreesToLoseUnsent() {
  const note = tasks().map(tally).join(" ");
  return !note || confirmed({ title: "Sign out?", note, agree: "Discard them and sign out", danger: true });
}
