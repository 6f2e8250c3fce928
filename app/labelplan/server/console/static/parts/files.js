// Sending files that the user chose a while ago.

import { Problem } from "../ui/api.js";
import { multipart } from "../ui/jobs.js";

const CHANGED = "This file has changed or moved since you chose it. Choose it again.";
const READ_WHOLE_BYTES = 64 * 2 ** 20;

const checksums = new WeakMap();

/** Chromium refuses to read a changed file. Firefox reads what is there now, under the old size and date. */
async function hasChanged(file) {
  const part = file.size > READ_WHOLE_BYTES ? file.slice(-1) : file;
  const content = await part.arrayBuffer().catch(() => null);
  if (content?.byteLength !== part.size) return true;
  const checksum = new Uint8Array(content).reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0, 0);
  if (!checksums.has(file)) checksums.set(file, checksum);
  return checksums.get(file) !== checksum;
}

/**
 * The form data for `options` and for the files of the fields in `choosers`. Sending a file that has changed on
 * disk would look like a failure of the network, or store what no dry run has shown.
 */
export async function withFiles(choosers, options) {
  const files = {};
  for (const { name, control } of choosers) {
    files[name] = control.files[0];
    if (files[name] && (await hasChanged(files[name]))) {
      // Otherwise choosing the same path again would change nothing.
      control.value = "";
      throw new Problem({ code: "file-changed", field: name, detail: CHANGED });
    }
  }
  return multipart(files, options);
}
