// The build's last step. Gives the service worker the list of built files, and every script the build's version.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

const SERVICE_WORKER = "service_worker.js";
const folder = process.env.TRUNK_STAGING_DIR;
if (!folder) throw new Error("Trunk runs this step, and sets TRUNK_STAGING_DIR.");

const sha256 = (bytes: Buffer | string) => createHash("sha256").update(bytes);
const integrity = (path: string) => `sha256-${sha256(readFileSync(join(folder, path))).digest("base64")}`;

const fill = (path: string, name: string, value: unknown) => {
  const text = readFileSync(join(folder, path), "utf8");
  if (!text.includes(name)) throw new Error(`${path} has no place for ${name}.`);
  writeFileSync(
    join(folder, path),
    text.replaceAll(name, () => JSON.stringify(value)),
  );
};

const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((path) => statSync(join(folder, path)).isFile())
  .map((path) => path.replaceAll(sep, "/"))
  .sort();
const digests = new Map(paths.map((path) => [path, integrity(path)]));
const version = sha256(JSON.stringify([...digests]))
  .digest("hex")
  .slice(0, 12);

for (const path of ["start.js", "worker_loader.js", SERVICE_WORKER]) {
  fill(path, "BUILD_VERSION", version);
  digests.set(path, integrity(path));
}
digests.delete(SERVICE_WORKER);
// `./dev serve` keeps nothing, so that each reload shows the newest build.
fill(SERVICE_WORKER, "BUILD_FILES", process.env.YUBA_OFFLINE === "0" ? {} : Object.fromEntries(digests));
