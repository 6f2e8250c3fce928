// A matter through openapi-fetch, on the types that openapi-typescript made. No request names a default.

import createClient from "openapi-fetch";
import { codes, key, mail, url } from "./input.mjs";
import type { components, paths } from "./schema.js";

type Job = components["schemas"]["JobResponse"];
const api = createClient<paths>({ baseUrl: url, headers: { Authorization: `Bearer ${key}` } });

async function ok<T>(request: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await request;
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

async function resultId(started: Job): Promise<string> {
  const params = { path: { job_id: started.id }, query: { wait: 120 } };
  const job = await ok(api.GET("/v1/jobs/{job_id}", { params }));
  if (!job.result_url) throw new Error(job.error?.detail);
  return job.result_url.split("/").pop()!;
}

const { size } = await ok(api.POST("/v1/calc/sample-size", { body: { population: 60000, margin: 0.02 } }));

const corpus = await ok(api.POST("/v1/corpora", { body: { name: "Pipe prices" } }));
const inCorpus = { path: { corpus_id: corpus.id } };
const upload = api.POST("/v1/corpora/{corpus_id}/imports", {
  params: inCorpus,
  body: { file: mail, options: { id_column: "Control Number" } },
  bodySerializer(body) {
    const form = new FormData();
    if ("file" in body) form.set("file", new Blob([body.file]), "mail.csv");
    form.set("options", JSON.stringify(body.options));
    return form;
  },
});
await resultId(await ok(upload));

const review = await ok(
  api.POST("/v1/corpora/{corpus_id}/reviews", { params: inCorpus, body: { name: "Responsive" } }),
);
const params = { path: { review_id: review.id } };
let proof = await ok(api.PUT("/v1/reviews/{review_id}/proof", { params, body: { target_recall: 0.8 } }));
let path = { selection_id: "" };
while (proof.status !== "proved") {
  const job = await ok(api.POST("/v1/reviews/{review_id}/batches", { params, body: { goal: "prove" } }));
  path = { selection_id: await resultId(job) };
  const batch = await ok(api.GET("/v1/selections/{selection_id}", { params: { path } }));
  const picks = await ok(api.GET("/v1/selections/{selection_id}/ids", { params: { path } }));
  if (typeof picks === "string") throw new Error("JSON is the default.");
  const labels = picks.ids.map((id) => ({ id, value: codes[id] }));
  const final = Boolean(batch.needs_final);
  await ok(api.POST("/v1/reviews/{review_id}/labels", { params, body: { labels, final } }));
  proof = await ok(api.GET("/v1/reviews/{review_id}/proof", { params }));
}

const overlay: string = await ok(
  api.GET("/v1/selections/{selection_id}/ids", { params: { path, query: { format: "csv" } }, parseAs: "text" }),
);
const tooMany = await api.POST("/v1/corpora/{corpus_id}/selections", { params: inCorpus, body: { size: 601 } });
console.log(JSON.stringify({ size, recall: proof.recall.low, overlay, refusal: tooMany.error?.status }));
