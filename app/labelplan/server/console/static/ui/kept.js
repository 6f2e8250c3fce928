// What this tab remembers over a reload or Back. It belongs to one session, and goes with it.

import { session } from "./api.js";

const KEY = "labelplan.kept";

function everything() {
  const stored = JSON.parse(sessionStorage.getItem(KEY));
  return stored && stored.owner === session()?.csrf_token ? stored.entries : {};
}

export const recall = (name) => everything()[name];

/** With no value, the name is forgotten. */
export function keep(name, value) {
  const entries = { ...everything(), [name]: value };
  sessionStorage.setItem(KEY, JSON.stringify({ owner: session()?.csrf_token, entries }));
}

export const forgetAll = () => sessionStorage.removeItem(KEY);
