// Selection methods and representations, as the console names and offers them.

import { labelled } from "../ui/messages.js";
import { nameOf } from "../ui/names.js";

/** Choices from one of the lists of `/v1/methods`. */
export const offered = (offers) =>
  offers.map(({ name, summary }) => [name, nameOf(name), `${labelled(summary)}.`]);

export const usual = (offers) => offers.find((offer) => offer.default)?.name;

/** Only a corpus that came with vectors can use them, and one without text can use nothing else. */
export const usable = (representations, corpus) =>
  representations.filter(({ name }) => (name === "supplied" ? corpus.dimensions : corpus.has_text));
