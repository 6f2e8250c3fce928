// Long work: starting it, showing its progress, and picking it up again after a reload.

import { get, Problem, post, withQuery } from "./api.js";
import { card, notice } from "./blocks.js";
import { fill, h } from "./dom.js";
import * as format from "./format.js";
import { explain } from "./messages.js";
import { refresh } from "./navigation.js";

const isOpen = (job) => job.status === "queued" || job.status === "running";
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// What a page was going to do next must not happen once the user has left it.
const abandoned = () => new Promise(() => {});

function progressIn(place) {
  const [stage, share] = [h("span"), h("span.muted", { "aria-hidden": "true" })];
  const bar = h("progress", { "aria-label": "Progress" });
  const cancel = h("button.quiet", { type: "button" }, "Cancel");
  fill(place, h("div.progress", h("div.row", h("span", stage, share), cancel), bar));
  return (name, done, total, onCancel) => {
    if (stage.textContent !== name) stage.textContent = name;
    share.textContent = total ? ` ${Math.floor((100 * done) / total)}%` : "";
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    cancel.onclick = onCancel;
  };
}

/** Shows the job's progress in `place`, and returns the job once it has ended. */
async function follow(job, place) {
  const show = progressIn(place);
  const path = `/v1/jobs/${job.id}`;
  // If it has just ended, the next poll says so.
  const cancel = () => post(`${path}/cancel`).catch(() => {});
  while (isOpen(job)) {
    const { stage, done, total } = job.progress;
    show(job.status === "queued" ? "Waiting for a worker" : format.sentence(stage), done, total, cancel);
    try {
      job = await get(`${path}?wait=0.7`);
    } catch (problem) {
      // Jobs outlive a restart of the service, so keep asking.
      if (problem.status >= 400 && problem.status < 429) throw problem;
      show("Reconnecting", 0, 0, cancel);
      await pause(2);
    }
    if (!place.isConnected) await abandoned();
  }
  return job;
}

const warnOfLeaving = (event) => event.preventDefault();

/** POSTs a FormData, with its progress in `place`. */
export function upload(path, body, place) {
  const show = progressIn(place);
  const onProgress = (done, total, abort) => show("Uploading", done, total, abort);
  addEventListener("beforeunload", warnOfLeaving);
  return post(path, body, onProgress).finally(() => removeEventListener("beforeunload", warnOfLeaving));
}

/** Starts a job with JSON or a FormData, and follows it. Returns its result, and throws if there is none. */
export async function run(path, body, place) {
  const job = await follow(
    await (body instanceof FormData ? upload(path, body, place) : post(path, body)),
    place,
  );
  if (job.status === "succeeded") return get(job.result_url);
  throw new Problem(job.error ?? { cancelled: true, detail: "Cancelled. Nothing was changed." });
}

export function multipart(files, options) {
  const body = new FormData();
  body.append("options", JSON.stringify(options));
  for (const [name, file] of Object.entries(files)) if (file) body.append(name, file);
  return body;
}

const failure = (job, title) =>
  notice("bad", h("strong", `${title} failed on ${format.date(job.ended_at)}`), h("p", explain(job.error)));

/** A corpus's or review's unfinished jobs of a kind, and the last if it failed. The page reloads when one ends. */
export async function activity(owner, kind, title) {
  const { items } = await get(withQuery("/v1/jobs", { ...owner, kind, limit: 20 }));
  const watch = (job) => {
    const place = h("div", { role: "status" });
    const node = card(title, "It carries on if you leave this page.", place);
    // Not before the page is drawn, or `follow` would take it to have been left.
    const drawn = new ResizeObserver(() => {
      if (!node.isConnected) return;
      drawn.disconnect();
      follow(job, place).finally(refresh);
    });
    drawn.observe(node);
    return node;
  };
  // A browser opens six connections to a host, and each job that is watched holds one.
  return [
    items.filter(isOpen).slice(-3).map(watch),
    items[0]?.status === "failed" && failure(items[0], title),
  ];
}
