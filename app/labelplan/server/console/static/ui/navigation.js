// Moving between pages, which `main.js` draws.

/** Draws the page again, with `news` of what was just done at its top. */
export const refresh = (news) => void dispatchEvent(new CustomEvent("refresh", { detail: news }));

/** The address of the page on show, without its query. */
export const currentPath = () => location.hash.slice(1).split("?")[0] || "/";

export function go(path) {
  if (location.hash === `#${path}`) refresh();
  else location.hash = path;
}
