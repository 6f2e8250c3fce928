// The documents that a review's batches and claims are about.

import { get, patch, post } from "../ui/api.js";
import { card, facts, notice } from "../ui/blocks.js";
import { confirmed, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { refresh } from "../ui/navigation.js";
import { fieldAndValues, getProfile, limitsOf, shownWhen } from "./values.js";

function changed(scope, { change, name, values, other }) {
  if (change === "all") return {};
  if (change === "coded") return { ...scope, coded: { ...scope.coded, [other]: ["positive"] } };
  const kept = change === "exclude_where" ? (scope.exclude_where?.[name] ?? []) : [];
  return { ...scope, [change]: { ...scope[change], [name]: [...new Set([...kept, ...values])] } };
}

async function agreesToScope(review, population, reviews) {
  const [after, found] = await Promise.all([
    post(`/v1/corpora/${review.corpus_id}/ids`, { population }),
    get(`/v1/reviews/${review.id}/ids`),
  ]);
  const staying = new Set(after.ids);
  const details = [
    facts(
      ["New scope", limitsOf(population, reviews).join(". ") || "The whole corpus"],
      ["Documents", `${format.count(staying.size)}, from ${format.count(review.counts.documents)}`],
      ["Coded relevant, and leaving", format.count(found.ids.filter((id) => !staying.has(id)).length)],
    ),
    notice(
      "caution",
      "The change and its reason stay on the record. Every claim will disclose what has left.",
    ),
  ];
  return confirmed({ title: "Change the scope?", details, agree: "Change it on the record" });
}

async function scopeDialog(review, reviews) {
  const profile = await getProfile(review.corpus_id);
  const others = reviews.filter(({ id }) => id !== review.id).map(({ id, name }) => [id, name]);
  const changes = [
    ["exclude_where", "Leave out some documents"],
    ["where", "Keep only some documents"],
    others.length > 0 && ["coded", "Keep only what another review found", "As for a privilege review."],
    limitsOf(review.population).length > 0 && ["all", "Cover the whole corpus again"],
  ];
  const change = field.choice("change", "Change", changes.filter(Boolean));
  const fields = [
    change,
    shownWhen(
      change,
      (value) => value.endsWith("where"),
      fieldAndValues(profile, ["name", "By the field"], ["values", "Values"]),
    ),
    field.when(change, (value) => value === "coded", field.choice("other", "Review", others)),
    field.text("reason", "Reason", { hint: "Reports print it." }),
  ];
  async function action({ reason, ...chosen }) {
    const population = changed(review.population, chosen);
    if (!(await agreesToScope(review, population, reviews))) return;
    await patch(`/v1/reviews/${review.id}`, { population, reason });
    refresh("The scope was changed.");
  }
  dialog("Scope", "Batches and claims cover only the documents in scope.", () =>
    form({ fields, submit: "See what would change", action }),
  );
}

/** `changes` are the review's scopes, newest first, and `reviews` those of its corpus. */
export function scopeCard(review, changes, reviews) {
  const { documents, outside_scope } = review.counts;
  const limits = limitsOf(review.population, reviews);
  const entry = ({ created_at, reason, left, joined }) =>
    h(
      "p",
      `${format.date(created_at)}: ${format.count(left)} left, ${format.count(joined)} joined.`,
      reason && ` “${reason}”`,
    );
  return card(
    "Scope",
    null,
    h(
      "div.inline.writes",
      h("button.quiet", { type: "button", onclick: () => scopeDialog(review, reviews) }, "Change the scope"),
    ),
    facts(
      ["Covers", limits.length ? limits.join(". ") : "The whole corpus"],
      ["In scope", format.documents(documents)],
      ["Outside it", outside_scope > 0 && format.documents(outside_scope)],
      ["Batches keep to", limitsOf(review.reading, reviews).join(". ") || null],
    ),
    changes.length > 0 &&
      h(
        "details",
        h("summary", format.plural(changes.length, "change")),
        h("div.aside-note", changes.map(entry)),
      ),
  );
}
