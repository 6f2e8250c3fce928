// Calls to the service. Each carries the session's cookie and its CSRF token.

// A proxy may serve the service under a path of its own.
const ROOT = new URL("../..", import.meta.url);
const SESSION = `labelplan.session ${ROOT.pathname}`;
const UNREACHABLE = "The service did not answer. Check your connection, then try again.";

/** An RFC 9457 problem. `messages.js` puts it in the console's words. */
export class Problem extends Error {
  constructor(members) {
    super(members.detail);
    Object.assign(this, members);
  }
}

/** The address of one of the service's paths, such as `/v1/corpora`. */
export const urlOf = (path) => new URL(`.${path}`, ROOT).href;

/** `{csrf_token, tenant}`, or null. All tabs share it. */
export const session = () => JSON.parse(localStorage.getItem(SESSION));

function forgetSession(reason) {
  localStorage.removeItem(SESSION);
  dispatchEvent(new CustomEvent("signedout", { detail: reason }));
}

// fetch cannot report an upload's progress.
function transmit(method, path, { body, headers, onProgress }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, urlOf(path));
    request.responseType = "blob";
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress?.(event.loaded, event.total, () => request.abort());
    request.onload = () => resolve(request);
    request.onerror = () => reject(new Problem({ status: 0, detail: UNREACHABLE }));
    request.onabort = () => reject(new Problem({ cancelled: true, detail: "The upload was cancelled." }));
    request.send(body === undefined || body instanceof FormData ? body : JSON.stringify(body));
  });
}

async function send(method, path, options = {}) {
  const headers = options.headers ?? { "X-CSRF-Token": session()?.csrf_token ?? "" };
  const request = await transmit(method, path, { ...options, headers });
  const { status, response } = request;
  if (status < 400) return request;
  const problem = response.type.includes("json")
    ? JSON.parse(await response.text())
    : { status, detail: `The service answered with error ${status}. Try again in a moment.` };
  if (status === 401 && !options.headers) forgetSession(problem.detail);
  throw new Problem(problem);
}

// A seed can pass 2^53, where a JavaScript number would show other digits than were used.
const keepDigits = (name, value, context) => (name === "seed" && value !== null && context?.source) || value;

async function json(method, path, options) {
  const text = await (await send(method, path, options)).response.text();
  return text ? JSON.parse(text, keepDigits) : null;
}

export const get = (path) => json("GET", path);
export const post = (path, body, onProgress) => json("POST", path, { body, onProgress });
export const put = (path, body) => json("PUT", path, { body });
export const patch = (path, body) => json("PATCH", path, { body });
export const remove = (path) => json("DELETE", path);

export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  return path + (path.includes("?") ? "&" : "?") + new URLSearchParams(given);
}

/** Every item of a paged list, newest first. */
export async function list(path) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(withQuery(path, { limit: 1000, cursor }));
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** The answer as a Blob. With a body, the request is a POST. */
export const blob = async (path, body) => (await send(body ? "POST" : "GET", path, { body })).response;

export async function signIn(key) {
  const begun = await json("PUT", "/console/session", { headers: { Authorization: `Bearer ${key}` } });
  localStorage.setItem(SESSION, JSON.stringify(begun));
}

export async function signOut() {
  await remove("/console/session");
  forgetSession();
}
