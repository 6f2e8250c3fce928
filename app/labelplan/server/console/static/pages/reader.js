// Reading and coding a batch, or a validation's sample, by keyboard. No earlier code is ever shown.

import { getBatches, kindOf, readerOf } from "../parts/batches.js";
import { agreesTo, MEANINGS } from "../parts/coding.js";
import { fieldsOf, getDocument, textOf } from "../parts/documents.js";
import { getReview, reviewTrail } from "../parts/frames.js";
import { keepUnsent, unsentFor } from "../parts/unsent.js";
import { awaited } from "../parts/verdicts.js";
import { get, Problem, post } from "../ui/api.js";
import { card, empty, facts, heading, linkButton, notice, split } from "../ui/blocks.js";
import { fill, h } from "../ui/dom.js";
import * as field from "../ui/fields.js";
import { form } from "../ui/form.js";
import * as format from "../ui/format.js";
import { keep, recall } from "../ui/kept.js";
import { explain } from "../ui/messages.js";
import { go, refresh } from "../ui/navigation.js";

const KEYS = { positive: "R", negative: "N", neutral: "U" };

async function batchTask(id, query) {
  const [review, batches] = await Promise.all([getReview(id), getBatches(id)]);
  const batch = batches.find((each) => each.id === query.batch);
  if (!batch) throw new Problem({ status: 404 });
  return {
    review,
    title: `Batch ${batch.number}`,
    note: `${kindOf(batch)}, for ${readerOf(batch)}.`,
    idsPath: batch.unread_url,
    home: `/reviews/${id}`,
    isStrict: batch.needs_final,
    isSigned: true,
    send: (body) => post(`/v1/reviews/${id}/labels`, { ...body, final: batch.needs_final }),
  };
}

/** A final label that decides nothing counts against the proof, and no batch serves its document again. */
async function undecidedTask(id) {
  return {
    review: await getReview(id),
    title: "Undecided documents",
    note: "For the final reader. Code one that cannot be read as not relevant.",
    idsPath: `/v1/reviews/${id}/ids?value=neutral`,
    home: `/reviews/${id}`,
    isStrict: true,
    isSigned: true,
    send: (body) => post(`/v1/reviews/${id}/labels`, { ...body, final: true }),
  };
}

async function validationTask(id) {
  const validation = await get(`/v1/validations/${id}`);
  const { idsPath, final } = awaited(validation);
  return {
    review: await getReview(validation.review_id),
    title: final ? "Second look" : "Validation sample",
    note: `Attempt ${validation.attempt} of ${validation.attempts}.`,
    idsPath: !validation.verdict && idsPath,
    home: `/validations/${id}`,
    isStrict: true,
    send: async (body) => (await post(`/v1/validations/${id}/labels`, { ...body, final })).received,
  };
}

/** An export often carries the platform's own coding as a field. */
function withoutCodes({ fields }, { coding }) {
  const codes = new Set(
    [...Object.keys(coding), ...Object.values(coding).flat()].map((each) => each.toLowerCase()),
  );
  const holdsCode = ([, value]) => value.split(";").some((each) => codes.has(each.trim().toLowerCase()));
  return { fields: Object.fromEntries(Object.entries(fields).filter((entry) => !holdsCode(entry))) };
}

/** Listens to the window for as long as `node` is on the page. */
function whileShown(node, type, listener) {
  addEventListener(type, function heard(event) {
    if (node.isConnected) listener(event);
    else removeEventListener(type, heard);
  });
}

function sendForm(task, codes, forget) {
  async function action({ reviewer }) {
    if (!codes.size) throw new Problem({ detail: "Code a document first." });
    const body = { labels: [...codes].map(([id, value]) => ({ id, value })), reviewer };
    keep("reviewer", reviewer);
    if (!(await agreesTo(await task.send({ ...body, dry_run: true }), { blind: true }))) return;
    await task.send(body);
    if (forget()) go(task.home);
    else refresh(`${format.plural(body.labels.length, "label was", "labels were")} recorded.`);
  }
  const name =
    task.isSigned && field.text("reviewer", "Your name", { value: recall("reviewer"), optional: true });
  return form({ fields: [name], submit: "Send the coding", action });
}

function desk(task, ids, codes) {
  const { review } = task;
  const [title, text, about, tally] = [
    h("div.row.apart", { role: "status" }),
    h("div.stack"),
    h("div"),
    h("div.stack"),
  ];
  const firstUncoded = () => ids.findIndex((id) => !codes.has(id));
  let [at, isShown, fetched] = [0, false, new Map()];

  function mark() {
    for (const [meaning, button] of buttons) button.ariaPressed = String(codes.get(ids[at]) === meaning);
    const given = [...codes.values()];
    const count = (meaning) => format.count(given.filter((each) => each === meaning).length);
    fill(
      tally,
      h(
        "div.progress",
        `${format.count(codes.size)} of ${format.count(ids.length)} coded`,
        h("progress", { "aria-label": "Coded", max: ids.length, value: codes.size }),
      ),
      facts(...MEANINGS.map(([meaning, label]) => [label, count(meaning)])),
    );
  }

  async function show(index) {
    if (index < 0 || index >= ids.length) return;
    [at, isShown] = [index, false];
    // The next one too, so that it is there when the key is pressed.
    const request = (id) => fetched.get(id) ?? getDocument(review.corpus_id, id).catch((problem) => problem);
    fetched = new Map(ids.slice(at, at + 2).map((id) => [id, request(id)]));
    fill(title, h("h2", ids[at]), h("small", `${format.count(at + 1)} of ${format.count(ids.length)}`));
    fill(text);
    fill(about);
    mark();
    const found = await fetched.get(ids[at]);
    if (at !== index) return;
    if (found instanceof Error) {
      fetched.delete(ids[at]);
      // A sample still needs a label for a document that has been removed.
      isShown = found.status === 422;
      return fill(
        text,
        notice(
          "bad",
          explain(found),
          h("button.quiet", { type: "button", onclick: () => show(at) }, "Try again"),
        ),
      );
    }
    isShown = true;
    fill(text, textOf(found));
    fill(about, fieldsOf(withoutCodes(found, review)));
    if (title.getBoundingClientRect().top < 0) title.scrollIntoView();
  }

  function code(meaning) {
    // Never a document that has not been on screen.
    if (!isShown) return;
    codes.set(ids[at], meaning);
    keepUnsent(task, codes);
    if (at + 1 < ids.length) return show(at + 1);
    if (codes.size < ids.length) return show(firstUncoded());
    mark();
    sender.querySelector("button").focus();
  }

  /** Returns whether every document has been sent. */
  function forget() {
    const isDone = codes.size === ids.length;
    codes.clear();
    keepUnsent(task, codes);
    return isDone;
  }

  const key = (onclick, letter, ...label) =>
    h("button", { type: "button", onclick, "aria-keyshortcuts": letter }, label);
  const hinted = (letter) => h("kbd", { "aria-hidden": "true" }, letter);
  const buttons = MEANINGS.map(([meaning, label]) => [
    meaning,
    key(() => code(meaning), KEYS[meaning], label, hinted(KEYS[meaning])),
  ]);
  const arrow = (step, name, sign, label) =>
    Object.assign(
      key(() => show(at + step), name, sign),
      { ariaLabel: label },
    );
  const bar = h(
    "div.keys",
    arrow(-1, "ArrowLeft", "←", "Previous document"),
    buttons.map(([, button]) => button),
    arrow(1, "ArrowRight", "→", "Next document"),
  );
  const sender = sendForm(task, codes, forget);
  const sheet = h("section.card.sheet", title, text, about, bar);
  const advice = task.isStrict && "Undecided counts against the claim.";
  const node = split(
    sheet,
    card("Your coding", ["It stays in this tab until you send it. ", advice].filter(Boolean), tally, sender),
  );

  whileShown(node, "keydown", (event) => {
    const isBusy =
      event.target.matches("input") ||
      document.querySelector("dialog") ||
      sender.querySelector("[aria-disabled]");
    if (isBusy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const named = (button) =>
      button.getAttribute("aria-keyshortcuts").toLowerCase() === event.key.toLowerCase();
    [...bar.children].find(named)?.click();
  });
  show(Math.max(0, firstUncoded()));
  return node;
}

export default async function reader(id, query) {
  const reviewTask = query.batch ? batchTask : undecidedTask;
  const page = location.hash.slice(1);
  const task = { page, ...(await (id.startsWith("review") ? reviewTask : validationTask)(id, query)) };
  const { ids } = task.idsPath ? await get(task.idsPath) : { ids: [] };
  // Someone else may have coded some of them meanwhile.
  const open = new Set(ids);
  const codes = new Map(unsentFor(task.idsPath).filter(([each]) => open.has(each)));
  keepUnsent(task, codes);
  const back = linkButton(task.home, "Go back");
  return [
    heading(task.title, { crumbs: reviewTrail(task.review), note: `${task.note} Earlier codes are hidden.` }),
    ids.length
      ? desk(task, ids, codes)
      : empty("Nothing is left to read", "Every document here has its label.", back),
  ];
}
