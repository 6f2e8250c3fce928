// What was wrong with the rows of an uploaded file.

import { capped, noted, table } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { labelled } from "../ui/messages.js";
import { saveButton } from "./downloads.js";

/** For an import, or for the problem of a failed upload. */
export function faultList({ faults, fault_count, faults_url, counts } = {}) {
  if (!faults?.length) return null;
  const rows = table(
    faults,
    ["Row", (fault) => String(fault.row), "brief"],
    ["Column", (fault) => fault.column, "optional"],
    ["Fault", (fault) => noted(labelled(fault.message), fault.id && `Document ${fault.id}`)],
  );
  return [
    capped(rows),
    fault_count > faults.length
      ? h("small", `The first ${format.count(faults.length)} of ${format.count(fault_count)} faults.`)
      : counts?.rejected > faults.length &&
        h(
          "small",
          `The first ${format.count(faults.length)} faults of ${format.count(counts.rejected)} bad rows.`,
        ),
    faults_url &&
      h("div", saveButton("Download all faults as CSV", faults_url, "faults.csv", "button.quiet")),
  ];
}
