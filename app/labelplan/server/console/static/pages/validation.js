import { agreesTo, codingForm, receipt } from "../parts/coding.js";
import { documentList } from "../parts/documents.js";
import { idsButton, openPrintable, saveButton, saveList } from "../parts/downloads.js";
import { answerKeyForm, isExample } from "../parts/example.js";
import { getReview, reviewTrail } from "../parts/frames.js";
import { awaited, cautionsOf, designName, recallBound, statusBadge } from "../parts/verdicts.js";
import { get, list, post, withQuery } from "../ui/api.js";
import { card, facts, figures, heading, link, noted, split, table } from "../ui/blocks.js";
import { askingButton } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { upload } from "../ui/jobs.js";
import { labelled } from "../ui/messages.js";
import { refresh } from "../ui/navigation.js";

const LISTED = 200;

function standing(validation) {
  const { verdict, recall, progress, plan } = validation;
  const target = [
    "Target",
    format.level(validation.target_recall),
    `${format.percent(validation.confidence, "floor")} confidence`,
  ];
  const entries = verdict
    ? [
        ["Recall, at least", recallBound(validation), `Best estimate ${format.percent(recall.estimate)}`],
        target,
        verdict.precision && [
          "Precision, at least",
          format.percent(verdict.precision.low, "floor"),
          validation.target_precision && `Target ${format.level(validation.target_precision)}`,
        ],
        ["Relevant found", format.count(validation.found), "produced"],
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
    h("p.statement", labelled(validation.statement)),
    figures(...entries),
  );
  node.classList.add("verdict");
  return node;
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
  const { idsPath, final } = awaited(validation);
  const order = validation.progress
    ? "Read them in the order of the list."
    : "The verdict comes with the last of them.";
  const [title, note] = final
    ? [
        "Take a second look",
        `${format.plural(validation.awaiting_second_look, "label shows", "labels show")} a mistake of the review. Have another reader code those documents. The second label counts.`,
      ]
    : [
        "Read the sample",
        `Have these documents coded afresh, by someone who does not see their earlier coding. ${order}`,
      ];
  return h(
    "div.pairs.narrow",
    card(
      title,
      note,
      h("a.button.primary.writes", { href: `#/validations/${validation.id}/read` }, "Read it here"),
      idsButton(idsPath, `validation-${validation.attempt}`, { tone: "plain" }),
      example && h("div.stack.writes", answerKeyForm(validation.corpus_id, idsPath, labelsPath, { final })),
    ),
    card("Upload its coding", null, codingForm(send, { fixed: { final } })),
  );
}

function listCard(corpusId, ids, title, advice, filename) {
  const cut = ids.length > LISTED ? ` Only the first ${LISTED} are shown.` : "";
  const download = h(
    "button.quiet",
    { type: "button", onclick: () => saveList(ids, filename) },
    "Download them all",
  );
  return (
    ids.length > 0 &&
    card(title, advice + cut, documentList(corpusId, ids.slice(0, LISTED)), h("div", download))
  );
}

function groupsCard({ groups }) {
  const limit = (bound) => bound && format.percent(bound.low, "floor");
  const rows = table(
    groups,
    ["Group", (each) => noted(each.group || "Blank", format.documents(each.population))],
    ["Sampled", (each) => format.count(each.sample), "number"],
    ["Recall, at least", (each) => limit(each.recall) ?? h("small", "None found"), "number"],
    groups.some((each) => each.precision) && [
      "Precision, at least",
      (each) => limit(each.precision),
      "number optional",
    ],
  );
  return (
    groups.length > 0 && card("By group", "Each limit holds on its own, and none decides the verdict.", rows)
  );
}

function adoptionCard({ id }) {
  const path = `/v1/validations/${id}/adopt`;
  async function action() {
    const trial = await post(path, { dry_run: true });
    const passed = trial.superseded + trial.outdated;
    const note =
      passed > 0
        ? `${format.documents(passed)} with a newer text or final label will be passed over.`
        : undefined;
    if (await agreesTo(trial, { title: "Adopt these labels?", note }))
      refresh(`The review has adopted the labels: ${receipt(await post(path, {}))}.`);
  }
  const note =
    "They become the review’s final labels, so what was missed is produced and nothing is read twice.";
  return card("Use its labels", note, form({ submit: "Adopt the labels", tone: "plain", action }));
}

function findings({ corpus_id, verdict }) {
  const { counts, missed, wrongly_produced } = verdict;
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
  return [
    card("What the sample showed", null, rows),
    groupsCard(verdict),
    listCard(
      corpus_id,
      missed,
      `${format.plural(missed.length, "relevant document")} that the review missed`,
      "Read them: a kind that the review overlooked matters more than their number.",
      "missed.txt",
    ),
    listCard(
      corpus_id,
      wrongly_produced,
      `${format.plural(wrongly_produced.length, "produced document")} found not relevant`,
      "The review had coded them relevant.",
      "not-relevant.txt",
    ),
  ];
}

function others(draws) {
  const rows = table(
    draws,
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
  return draws.length > 0 && card("Other draws on this corpus", "The report lists them all.", rows);
}

function record(validation) {
  const { report_url, population_url, nonce } = validation;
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
        saveButton("Report as JSON", withQuery(report_url, { format: "json" }), "report.json"),
        saveButton("All IDs", population_url, "population.csv"),
      ),
    ],
  );
}

function abandonButton({ id, attempt, attempts }) {
  const action = () => post(`/v1/validations/${id}/abandon`).then(() => refresh());
  const left =
    attempt < attempts
      ? `${format.plural(attempts - attempt, "attempt")} will be left.`
      : "No attempt will be left, so no later draw of this review can pass.";
  const note = `It fails for good, and stays on the record. ${left} The running proof needs no attempts, and stays open to you.`;
  const question = { title: "Abandon this validation?", note, agree: "Abandon for good", danger: true };
  return h("div.afterword", askingButton("Abandon this validation", question, action));
}

export default async function validationPage(id) {
  const validation = await get(`/v1/validations/${id}`);
  const [review, draws, example] = await Promise.all([
    getReview(validation.review_id),
    list(`/v1/corpora/${validation.corpus_id}/validations`),
    isExample(validation.corpus_id),
  ]);
  const { verdict } = validation;
  const onclick = () => openPrintable(withQuery(validation.report_url, { format: "html" }));
  return [
    heading(`Validation, attempt ${validation.attempt} of ${validation.attempts}`, {
      crumbs: [...reviewTrail(review), [`/reviews/${review.id}/validations`, "Validations"]],
      actions: h("button", { type: "button", class: verdict && "primary", onclick }, "Open the report"),
    }),
    split(
      [
        standing(validation),
        cautionsOf(validation),
        verdict ? findings(validation) : work(validation, example),
        others(draws.filter((each) => each.id !== id)),
      ],
      [
        verdict && adoptionCard(validation),
        record(validation),
        verdict ? work(validation) : abandonButton(validation),
      ],
    ),
  ];
}
