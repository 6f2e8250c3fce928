import { codingForm } from "../parts/coding.js";
import { idsButton, openPrintable, saveButton } from "../parts/downloads.js";
import { answerKeyForm, isExample } from "../parts/example.js";
import { getReview, reviewTrail } from "../parts/frames.js";
import { designName, recallBound, statusBadge } from "../parts/verdicts.js";
import { get, post, withQuery } from "../ui/api.js";
import { card, facts, figures, heading, link, noted, notice, split, table } from "../ui/blocks.js";
import { askingButton } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { upload } from "../ui/jobs.js";
import { refresh } from "../ui/navigation.js";

const LISTED_MISSES = 200;

function standing(validation) {
  const { verdict, recall, progress, plan } = validation;
  const target = [
    "Target",
    format.level(validation.target_recall),
    `${format.percent(validation.confidence, "floor")} confidence`,
  ];
  const entries = verdict
    ? [
        ["Recall is at least", recallBound(validation), `Best estimate ${format.percent(recall.estimate)}`],
        target,
        verdict.precision && ["Precision is at least", format.percent(verdict.precision.low, "floor")],
        ["Found", format.count(validation.found), "coded relevant"],
        [
          "Missed, at most",
          format.count(recall.missed_high),
          `of ${format.count(validation.discarded)} discarded`,
        ],
      ]
    : [
        progress
          ? [
              "Coded in order",
              format.count(progress.prefix),
              progress.needed && `of ${format.count(progress.needed)}, if no more are relevant`,
            ]
          : ["Coded", format.count(validation.labeled), `of ${format.documents(validation.size)}`],
        target,
        recall && ["Proved so far", recallBound(validation)],
        plan.max_hits !== null && ["Relevant allowed", format.count(plan.max_hits), "in the sample"],
      ];
  const node = card(
    null,
    null,
    h("div", statusBadge(validation)),
    h("p.statement", validation.statement),
    figures(...entries),
  );
  node.classList.add("verdict");
  return node;
}

/** The documents to read next. A sequential draw is the whole pile, of which only the start is wanted. */
function awaited({ ids_url, progress, size }) {
  const limit = progress && Math.max(1, (progress.needed ?? size) - progress.prefix);
  return withQuery(ids_url, { unlabeled: true, limit });
}

function work(validation, example) {
  const labelsPath = `/v1/validations/${validation.id}/labels`;
  const send = async (body, status) => (await upload(labelsPath, body, status)).received;
  if (validation.verdict) {
    return h(
      "details.afterword",
      h("summary", "Record a later change of coding"),
      h("p.aside-note", "It goes in the report. The verdict stands."),
      codingForm(send),
    );
  }
  const order = validation.progress
    ? " Read them in the order of the list."
    : " The verdict comes with the last of them.";
  return h(
    "div.pairs.narrow",
    card(
      "1. Read the sample",
      `Have these documents coded afresh, by someone who does not see their earlier coding.${order}`,
      idsButton(awaited(validation), validation.id),
      example && answerKeyForm(validation.corpus_id, awaited(validation), labelsPath),
    ),
    card("2. Upload its coding", null, codingForm(send)),
  );
}

function findings({ counts, missed }) {
  const number = (title, key, classes = "number") => [
    title,
    (stratum) => format.count(stratum[key]),
    classes,
  ];
  const rows = table(
    counts,
    ["Set", (stratum) => noted(format.sentence(stratum.name.split("-")[0]), stratum.group)],
    number("Documents", "population"),
    number("Sampled", "sample"),
    ["Relevant", (stratum) => stratum.sample > 0 && format.count(stratum.positive), "number"],
    counts.some((stratum) => stratum.neutral) && number("Undecided", "neutral", "number optional"),
  );
  const more = missed.length > LISTED_MISSES ? ` These are the first ${LISTED_MISSES}.` : "";
  return [
    card("What the sample showed", null, rows),
    missed.length > 0 &&
      card(
        `${format.plural(missed.length, "relevant document")} that the review missed`,
        `Read them: a kind that the review overlooked matters more than their number.${more}`,
        h(
          "ul.ids",
          missed.slice(0, LISTED_MISSES).map((id) => h("li", id)),
        ),
      ),
  ];
}

function others({ other_validations }) {
  const rows = table(
    other_validations,
    [
      "Validation",
      (each) =>
        noted(
          link(`/validations/${each.id}`, `Attempt ${each.attempt} of ${each.attempts}`),
          each.review_name,
        ),
    ],
    ["Status", statusBadge],
    ["Drawn", (each) => format.date(each.created_at), "number optional muted"],
  );
  return (
    other_validations.length > 0 && card("Other draws on this corpus", "The report lists them all.", rows)
  );
}

function record(validation) {
  const { id, report_url, population_url, nonce } = validation;
  return card(
    "The record",
    null,
    facts(
      ["Design", designName(validation.design)],
      ["Drawn", format.date(validation.created_at)],
      ["Decided", validation.decided_at && format.date(validation.decided_at)],
      ["Seed", h("code", String(validation.seed))],
      ["Nonce", nonce ? h("code", nonce) : "Withheld until the verdict"],
      [
        "Commitment",
        noted(
          h("code", validation.commitment),
          !validation.verdict && "Send it to the other side before any document is read.",
        ),
      ],
    ),
    nonce && [
      h(
        "small",
        "With these two files, anyone can check the draw and the bound by ",
        h("code", "labelplan verify"),
        ".",
      ),
      h(
        "div.row",
        saveButton("Report as JSON", withQuery(report_url, { format: "json" }), `${id}.json`),
        saveButton("All IDs", population_url, `${id}-population.csv`),
      ),
    ],
  );
}

function abandonButton({ id }) {
  const action = () => post(`/v1/validations/${id}/abandon`).then(() => refresh());
  const note = "It ends as not proved, and still counts as an attempt.";
  const question = { title: "Abandon this validation?", note, agree: "Abandon for good", danger: true };
  return h("div.afterword", askingButton("Abandon this validation", question, action));
}

export default async function validationPage(id) {
  const validation = await get(`/v1/validations/${id}`);
  const [review, example] = await Promise.all([
    getReview(validation.review_id),
    isExample(validation.corpus_id),
  ]);
  const { verdict } = validation;
  const onclick = () => openPrintable(withQuery(validation.report_url, { format: "html" }));
  return [
    heading(`Validation, attempt ${validation.attempt} of ${validation.attempts}`, {
      crumbs: [...reviewTrail(review), [`/reviews/${review.id}/validations`, "Validation"]],
      actions: h("button", { type: "button", class: verdict && "primary", onclick }, "Open the report"),
    }),
    split(
      [
        standing(validation),
        validation.cautions.length > 0 &&
          notice(
            "caution",
            validation.cautions.map((caution) => h("p", caution)),
          ),
        verdict ? findings(verdict) : work(validation, example),
        others(validation),
      ],
      [record(validation), verdict ? work(validation) : abandonButton(validation)],
    ),
  ];
}
