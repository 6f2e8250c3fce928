// Sending files that the user chose a while ago.

import { Problem } from "../ui/api.js";
import { multipart } from "../ui/jobs.js";

const CHANGED = "This file has changed or moved since you chose it. Choose it again.";

/**
 * The form data for `options` and for the files of the fields in `choosers`. A browser will not send a file
 * that has changed on disk, and reports that as if the network had failed.
 */
export async function withFiles(choosers, options) {
  const files = {};
  for (const { name, control } of choosers) {
    files[name] = control.files[0];
    try {
      await files[name]?.slice(0, 1).arrayBuffer();
    } catch {
      // Otherwise choosing the same path again would change nothing.
      control.value = "";
      throw new Problem({ code: "file-changed", field: name, detail: CHANGED });
    }
  }
  return multipart(files, options);
}
