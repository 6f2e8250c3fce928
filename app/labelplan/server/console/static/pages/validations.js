import { getReview, reviewFrame } from "../parts/frames.js";
import { DESIGNS, designName, recallBound, statusBadge, strictTerms } from "../parts/verdicts.js";
import { list, post } from "../ui/api.js";
import { card, empty, facts, link, linkButton, noted, notice, split, table } from "../ui/blocks.js";
import { confirmed } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { go } from "../ui/navigation.js";

const MOST_GROUPS = 50;
const RECALL_SOURCES = {
  request: "as you expect",
  forecast: "as forecast",
  validation: "by the last validation",
  proof: "by the running proof",
};

function attemptsLeft({ attempt, attempts }) {
  if (attempt >= attempts) return "The declared attempts are used up. A further draw cannot pass.";
  return `${format.plural(attempts - attempt, "attempt")} left of the ${attempts} declared.`;
}

function stakes(review, { attempt, attempts }) {
  const left = attempts - attempt;
  return notice(
    "caution",
    h(
      "strong",
      left > 0
        ? `If it fails, ${format.plural(left, "attempt is", "attempts are")} left.`
        : "If it fails, that is for good: no later draw of this review can pass.",
    ),
    h("p", link(`/reviews/${review.id}`, "The running proof"), " has no attempts to spend, and cannot fail."),
  );
}

function prospects(review, preview, fields) {
  const { plan, size, design, attempt, attempts, target_recall, target_precision, confidence, warnings } =
    preview;
  const precision = target_precision ? ` and ${format.level(target_precision)} precision` : "";
  const premise = `If recall is ${format.percent(plan.expected_recall)}, ${RECALL_SOURCES[plan.expected_recall_from]}`;
  const hopeless =
    attempt > attempts || plan.best_low >= target_recall
      ? "Earlier draws have used the declared attempts, so this draw cannot pass."
      : `This sample cannot pass: at best it proves ${format.percent(plan.best_low, "floor")} recall.`;
  return [
    facts(
      [
        "Claim to prove",
        `${format.level(target_recall)} recall${precision}, with ${format.percent(confidence, "floor")} confidence`,
      ],
      design === "sequential"
        ? [
            "Documents to read",
            plan.fewest_labels !== null &&
              `${format.count(plan.fewest_labels)} if none is relevant, ${format.count(size)} at most`,
          ]
        : ["Documents to read", format.count(size)],
      ["Relevant allowed", plan.max_hits !== null && format.count(plan.max_hits)],
      [
        "Chance of passing",
        plan.can_pass &&
          (plan.power === null ? "Unknown" : noted(format.percent(plan.power, "floor"), premise)),
      ],
      ["Attempt", `${attempt} of ${attempts}`],
    ),
    plan.can_pass
      ? [stakes(review, preview), warnings.map((warning) => notice("caution", labelled(warning, fields)))]
      : notice("bad", hopeless),
  ];
}

/** `asked` is the address's query, which holds the terms of the forecast that led here. */
function validationForm(review, latest, asked) {
  const term = (name, usual) => Number(asked[name]) || usual;
  const isFirst = !latest;
  const path = `/v1/reviews/${review.id}`;
  async function action({ stratify_by: by, ...terms }, status) {
    const request = { ...terms, stratify_by: by && { field: by, top: MOST_GROUPS - 1 } };
    const preview = await post(`${path}/validation-plan`, request);
    const note = "A draw spends an attempt, and stays on the record whatever it shows.";
    const question = {
      title: "Draw this sample?",
      note,
      details: prospects(review, preview, [...fields, ...more].filter(Boolean)),
      agree: "Draw the sample",
      danger: !preview.plan.can_pass,
    };
    if (await confirmed(question))
      go(`/validations/${(await run(`${path}/validations`, request, status)).id}`);
  }
  const design = field.choice("design", "Design", DESIGNS);
  const expected = field.rate("expected_recall", "Recall you expect", {
    optional: true,
    least: 0.1,
    most: 1,
    half: true,
    placeholder: "Automatic",
  });
  const only = (designs, dependent) => field.when(design, (value) => designs.includes(value), dependent);
  const strict = strictTerms(latest);
  const groups = review.corpus.fields.map((name) => [name, name]);
  const fields = [
    field.rate("target_recall", "Recall target", {
      value: format.level(term("target_recall", latest?.target_recall ?? 0.8)),
      least: 0.1,
      half: isFirst,
    }),
    isFirst && field.confidence(term("confidence", 0.95)),
    design,
    isFirst &&
      field.count("attempts", "Attempts", {
        value: String(term("attempts", 1)),
        hint: "Fixed by the first draw. More allow a retry, but each sample is larger.",
      }),
  ];
  const more = [
    field.count("size", "Sample size", { optional: true, half: true, placeholder: "Automatic" }),
    only(["two_sided", "elusion"], expected),
    only(["two_sided", "blind"], strict.precision),
    strict.sensitivity,
    only(
      ["two_sided", "blind", "elusion"],
      field.choice("stratify_by", "Limits for each value of", [["", "No field"], ...groups]),
    ),
    field.seed(),
    strict.secondLook,
    only(["two_sided", "blind"], field.tick("include_family", "Test the production with its families")),
  ];
  return form({ fields, more, submit: "Plan the sample", action });
}

export default async function validations(id, asked) {
  const [review, items] = await Promise.all([getReview(id), list(`/v1/reviews/${id}/validations`)]);
  const running = await activity({ review_id: id }, "validation", "Drawing a sample");
  if (!review.counts.positive && !items.length) {
    const advice =
      "A validation proves what share of the relevant documents the review found. Code some first.";
    return [
      reviewFrame(review),
      empty("Nothing to validate yet", advice, linkButton(`/reviews/${id}`, "Go to the review")),
    ];
  }
  const [latest] = items;
  const listing = table(
    items,
    [
      "Validation",
      (each) =>
        noted(
          link(`/validations/${each.id}`, `Attempt ${each.attempt} of ${each.attempts}`),
          designName(each.design),
        ),
    ],
    ["Status", (each) => noted(statusBadge(each), each.stale && "The review has changed since")],
    ["Target", (each) => format.level(each.target_recall), "number"],
    ["At least", (each) => each.recall && recallBound(each), "number"],
    ["Drawn", (each) => format.date(each.created_at), "number optional muted"],
  );
  const none = empty(
    "No fixed validation yet",
    "Use one where a protocol orders it: a single random sample gives a final verdict on recall. Otherwise the running proof makes the same claim, and cannot fail.",
    linkButton(`/reviews/${id}`, "Go to the running proof"),
  );
  return [
    reviewFrame(review),
    split(
      [running, latest ? card(null, null, listing) : none],
      card("New validation", latest && attemptsLeft(latest), validationForm(review, latest, asked)),
    ),
  ];
}
