// Draws the page that the address names.

import signInPage from "./pages/sign-in.js";
import { agreesToLoseUnsent, discardUnsent, hasUnsent, unsentReminders } from "./parts/unsent.js";
import { get, Problem, session, signOut } from "./ui/api.js";
import { empty, heading, linkButton, notice } from "./ui/blocks.js";
import { fill, h } from "./ui/dom.js";
import { forgetAll } from "./ui/kept.js";
import { explain } from "./ui/messages.js";
import { currentPath } from "./ui/navigation.js";

// A module in pages/ for each address. Its default export takes the ID and the query, and returns the page's nodes.
const PAGES = new Map([
  ["/", "planner"],
  ["/calculators", "calculators"],
  ["/corpora", "corpora"],
  ["/corpora/ID", "corpus"],
  ["/corpora/ID/documents", "documents"],
  ["/corpora/ID/selections", "selections"],
  ["/corpora/ID/samples", "samples"],
  ["/corpora/ID/reviews", "reviews"],
  ["/corpora/ID/studies", "studies"],
  ["/selections/ID", "selection"],
  ["/samples/ID", "sample"],
  ["/reviews/ID", "review"],
  ["/reviews/ID/coding", "coding"],
  ["/reviews/ID/read", "reader"],
  ["/reviews/ID/estimates", "estimates"],
  ["/reviews/ID/forecast", "forecast"],
  ["/reviews/ID/validations", "validations"],
  ["/validations/ID", "validation"],
  ["/validations/ID/read", "reader"],
  ["/studies/ID", "study"],
]);
const RECORD_ID = /[a-z]+_[0-9a-f]+/;

const [main, masthead] = [document.querySelector("main"), document.querySelector("#masthead")];
let [latest, whySignedOut, shownSession] = [0, undefined, undefined];

function failure(error) {
  if (error.status === 404) {
    const advice = "It may have been deleted, or belong to a different API key.";
    return [
      heading("Not found"),
      empty("There is nothing at this address", advice, linkButton("/corpora", "Go to the corpora")),
    ];
  }
  if (!(error instanceof Problem)) reportError(error);
  const retry = h("button", { onclick: () => location.reload() }, "Try again");
  return [
    heading("Something went wrong"),
    empty(
      "This page could not be shown",
      error.detail ? explain(error) : "Loading it again may help.",
      retry,
    ),
  ];
}

async function page(path) {
  const name = PAGES.get(path.replace(RECORD_ID, "ID"));
  if (!name) throw new Problem({ status: 404 });
  const query = Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));
  return (await import(`./pages/${name}.js`)).default(path.match(RECORD_ID)?.[0], query);
}

function markSection(path) {
  const links = [...masthead.querySelectorAll("nav a")];
  const current =
    links.find((each) => each.hash === `#${path}`) ?? links.find((each) => each.hash === "#/corpora");
  for (const each of links) each.ariaCurrent = each === current ? "page" : null;
}

async function showAccount() {
  const [place, current] = [masthead.querySelector("#tenant"), session()];
  if (current?.csrf_token === shownSession) return;
  shownSession = current?.csrf_token;
  fill(place, current?.tenant);
  const me = current && (await get("/v1/me").catch(() => null));
  if (current?.csrf_token !== shownSession) return;
  // The styles then hide all that has the class `writes`.
  if (document.body.classList.toggle("read-only", me?.role === "read")) place.append(h("small", "read only"));
}

function announce(tone, text) {
  const message = Object.assign(notice(tone, text), { role: "alert" });
  main.querySelector(":scope > [role=alert]")?.remove();
  main.insertBefore(message, main.querySelector(":scope > :not(.heading, .tabs)"));
  message.scrollIntoView({ block: "nearest" });
}

async function draw({ moved = false, news } = {}) {
  const [turn, path] = [++latest, currentPath()];
  main.ariaBusy = "true";
  if (!session()) forgetAll();
  const [content] = await Promise.all([
    session() ? page(path).catch(failure) : signInPage(whySignedOut),
    showAccount(),
  ]);
  if (turn !== latest) return;
  masthead.hidden = !session();
  markSection(path);
  fill(main, session() && unsentReminders(), content);
  main.ariaBusy = null;
  const names = [...main.querySelectorAll(".tabs [aria-current]"), main.querySelector("h1")];
  document.title = [...names.map((name) => name.textContent), "labelplan"].join(" · ");
  if (moved) scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  if (news) announce("good", news);
}

addEventListener("hashchange", () => draw({ moved: true }));
addEventListener("refresh", ({ detail }) => draw({ news: detail }));
// Another tab has signed in or out.
addEventListener("storage", () => draw());
addEventListener("signedout", ({ detail }) => {
  whySignedOut = detail;
  draw();
});
addEventListener("unhandledrejection", ({ reason }) => {
  announce("bad", reason.detail ? explain(reason) : "Something went wrong. Reload the page, then try again.");
});
addEventListener("beforeunload", (event) => hasUnsent() && event.preventDefault());
document.querySelector("#skip").addEventListener("click", () => main.focus());
document.querySelector("#sign-out").addEventListener("click", async () => {
  if (!(await agreesToLoseUnsent())) return;
  await signOut();
  discardUnsent();
});
draw();
