// What was wrong with the rows of an uploaded file.

import { capped, noted, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { reworded } from "../ui/wording.js";
import { saveButton } from "./downloads.js";

export const REPLACE = { name: "replace", label: "Replace documents that have the same ID" };

/** For an import, or for the problem of a failed upload. */
export function faultList({ faults, faults_url } = {}) {
  if (!faults?.length) return null;
  const rows = table(
    faults,
    ["Row", (fault) => String(fault.row), "brief"],
    ["Column", (fault) => fault.column, "optional"],
    ["Fault", (fault) => noted(reworded(fault.message, [REPLACE]), fault.id && `Document ${fault.id}`)],
  );
  return [
    capped(rows),
    faults_url &&
      h("div", saveButton("Download all faults as CSV", faults_url, "faults.csv", "button.quiet")),
  ];
}
