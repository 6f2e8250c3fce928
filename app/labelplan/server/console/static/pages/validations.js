import { getReview, reviewFrame } from "../parts/frames.js";
import { DESIGNS, designName, recallBound, statusBadge } from "../parts/verdicts.js";
import { list, post } from "../ui/api.js";
import { card, empty, facts, link, linkButton, noted, notice, split, table } from "../ui/blocks.js";
import { confirmed } from "../ui/dialogs.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { activity, run } from "../ui/jobs.js";
import { go } from "../ui/navigation.js";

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

function prospects({ plan, size, design, attempt, attempts, target_recall, confidence, warnings }) {
  const premise = `If recall is ${format.percent(plan.expected_recall)}, ${RECALL_SOURCES[plan.expected_recall_from]}`;
  const hopeless =
    attempt > attempts || plan.best_low >= target_recall
      ? "Earlier draws have used the declared attempts, so this draw cannot pass."
      : `This sample cannot pass: at best it proves ${format.percent(plan.best_low, "floor")} recall.`;
  return [
    facts(
      [
        "Claim to prove",
        `${format.level(target_recall)} recall, with ${format.percent(confidence, "floor")} confidence`,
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
    plan.can_pass ? warnings.map((warning) => notice("caution", warning)) : notice("bad", hopeless),
  ];
}

function validationForm(review, latest) {
  const isFirst = !latest;
  const path = `/v1/reviews/${review.id}`;
  async function action(request, status) {
    const preview = await post(`${path}/validation-plan`, request);
    const note = "A draw spends an attempt, and stays on the record whatever it shows.";
    const question = {
      title: "Draw this sample?",
      note,
      details: prospects(preview),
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
  return form({
    fields: [
      field.rate("target_recall", "Recall target", {
        value: format.level(latest?.target_recall ?? 0.8),
        least: 0.1,
        half: isFirst,
      }),
      isFirst && field.confidence(),
      design,
      isFirst &&
        field.count("attempts", "Attempts", {
          value: "1",
          hint: "Fixed by the first draw. More allow a retry, but each sample is larger.",
        }),
    ],
    more: [
      field.count("size", "Sample size", { optional: true, half: true, placeholder: "Automatic" }),
      field.when(design, (value) => value === "two_sided" || value === "elusion", expected),
      field.seed(),
    ],
    submit: "Plan the sample",
    action,
  });
}

export default async function validations(id) {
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
    "No validation yet",
    "When the review is done, a random sample proves its recall. You will see the sample’s size and its chance of passing before anything is drawn.",
  );
  return [
    reviewFrame(review),
    split(
      [running, latest ? card(null, null, listing) : none],
      card("New validation", latest && attemptsLeft(latest), validationForm(review, latest)),
    ),
  ];
}
