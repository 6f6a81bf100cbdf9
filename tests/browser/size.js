// Fails if the built code, styles and wasm come to more than 2 MB with brotli. Packs and scenarios are data.

import { readdir, readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { brotliCompress } from "node:zlib";
import { built } from "./playground.js";

const LIMIT = 2_000_000;

const names = (await readdir(built(""), { recursive: true })).filter((name) => /\.(html|js|css|wasm)$/.test(name));
const measure = async (name) => [name, (await promisify(brotliCompress)(await readFile(built(name)))).length];
const sizes = (await Promise.all(names.map(measure))).sort(([, a], [, b]) => b - a);
const total = sizes.reduce((sum, [, size]) => sum + size, 0);

for (const [name, size] of [...sizes, [`in all, of ${LIMIT} allowed`, total]]) {
  console.log(`${String(size).padStart(9)}  ${name}`);
}
if (!names.includes("page_bg.wasm") || total > LIMIT) {
  console.error(total > LIMIT ? `The page is ${total - LIMIT} bytes too large.` : "The page has not been built.");
  process.exitCode = 1;
}
