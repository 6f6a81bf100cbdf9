// Folders outside the checkout, which go when the process ends.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "yuba-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A new folder that holds these texts, by path. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(root, "project-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** The same files as a scenario for the page. */
export const scenario = (files) =>
  Object.entries(files)
    .map(([path, text]) => `-- ${path} --\n${text}\n`)
    .join("");
