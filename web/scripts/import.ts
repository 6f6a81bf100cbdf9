// Tells what was dropped or chosen (a project, a scenario, a plan or packs) and reads it. Errors are the end of a sentence.

import { type Entry, isPackFile, MEGABYTE, toolFolder } from "./import/entries.js";
import { isZip, listZip } from "./import/zip.js";

export { listChosen, watchDrops } from "./import/entries.js";
export { downloadText, downloadZip } from "./import/zip.js";

const MOST_FILES = 2000;
/** In megabytes. `other` is for each file that is neither configuration nor state; a larger one is skipped. */
const MOST = { project: 16, other: 1, zip: 256, plan: 32, packs: 64 };

type Texts = [path: string, text: string][];
type PackFiles = [path: string, bytes: Uint8Array][];
type Skipped = { tool_folders: string[]; binary: string[]; large: string[]; links: string[]; backups: string[] };
/** As `Offer` in web/src/page/import/browser.rs. */
type Offer =
  | { Project: { name: string; files: Texts; statefiles: Texts; skipped: Skipped } }
  | { Plan: { name: string; json: string } }
  | { Scenario: { name: string; text: string } }
  | { Packs: PackFiles };

const isConfiguration = (path: string) => /\.(tf|tofu)(\.json)?$|(^|\/)terragrunt\.hcl$/.test(path);
const isState = (path: string) => path.endsWith(".tfstate");
/** A plan would be wrong without it. */
const isNeeded = (path: string) => isConfiguration(path) || isState(path) || /\.(hcl|tfvars(\.json)?)$/.test(path);
/** What a file manager leaves behind. */
const isLitter = (path: string) => /(^|\/)(__MACOSX\/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)/.test(path);

function limit(entries: Entry[], megabytes: number, subject: string) {
  if (entries.reduce((sum, { size }) => sum + size, 0) > megabytes * MEGABYTE) {
    throw new Error(`${subject} more than ${megabytes} MB`);
  }
}

/** `undefined` for bytes that are no text. */
function decode(bytes: Uint8Array, encoding: string, ignoreBOM: boolean): string | undefined {
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Windows PowerShell's `>` writes UTF-16, with a byte order mark. */
function source(path: string, bytes: Uint8Array): string {
  const text = decode(bytes, { 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0] ?? "utf-8", false);
  if (text === undefined) throw new Error(`${path} is not text in UTF-8 or UTF-16`);
  return text;
}

export async function readPacks(listing: Promise<Entry[]> | Entry[]): Promise<PackFiles> {
  const wanted = (await listing).filter(({ path }) => isPackFile(path));
  limit(wanted, MOST.packs, "they come to");
  return Promise.all(wanted.map(async ({ path, read }) => [path, await read()]));
}

export async function readOffer(listing: Promise<Entry[]>): Promise<Offer> {
  const entries = await listing;
  const [only] = entries;
  if (!only || entries.length > 1 || only.path.includes("/") || isNeeded(only.path) || isPackFile(only.path)) {
    return readFolder(undefined, entries);
  }
  const name = only.path;
  const isNamedZip = /\.zip$/i.test(name);
  const isScenario = /\.case$/i.test(name);
  limit(entries, isNamedZip ? MOST.zip : isScenario ? MOST.project : MOST.plan, `${name} is`);
  const bytes = await only.read();
  if (bytes.length === 0) throw new Error(`${name} is empty`);
  if (isScenario) return { Scenario: { name, text: source(name, bytes) } };
  if (isZip(bytes)) return readFolder(name, listZip(name, bytes));
  if (isNamedZip) throw new Error(`${name} is not a zip`);
  if (decode(bytes.subarray(0, 9), "utf-8", true) === "yuba plan") throw savedPlan(name, "yuba");
  return { Plan: { name, json: source(name, bytes) } };
}

const savedPlan = (name: string, tool: string) =>
  new Error(`${name} is a saved plan. Run \`${tool} show -json ${name} > plan.json\`, and drop that`);

async function readFolder(zipName: string | undefined, all: Entry[]): Promise<Offer> {
  let entries = all.filter(({ path }) => !isLitter(path));
  if (zipName && entries.some(({ path }) => path === "tfplan") && entries.some(({ path }) => path === "tfstate")) {
    throw savedPlan(zipName, "tofu");
  }
  const top = entries[0]?.path.split("/")[0] ?? "";
  const hasTop = entries.length > 0 && entries.every(({ path }) => path.startsWith(`${top}/`));
  const name = zipName ?? (hasTop || entries.length === 1 ? top : "what you chose");
  if (!entries.some(({ path }) => isConfiguration(path) && !toolFolder(hasTop ? path.slice(top.length) : path))) {
    // Git has files of that name too.
    const packs = entries.filter(({ path }) => isPackFile(path) && !path.includes(".git/"));
    if (packs.length > 0) return { Packs: await readPacks(packs) };
    const advice = entries.some(({ path }) => isState(path)) ? ". Drop a statefile together with its folder" : "";
    throw new Error(`there is no .tf, .tofu or terragrunt.hcl file in ${name}${advice}`);
  }
  if (hasTop) entries = entries.map((entry) => ({ ...entry, path: entry.path.slice(top.length + 1) }));
  return readProject(name, entries);
}

async function readProject(name: string, entries: Entry[]): Promise<Offer> {
  const skipped: Skipped = { tool_folders: [], binary: [], large: [], links: [], backups: [] };
  const [wanted, folders] = [[] as Entry[], new Set<string>()];
  for (const entry of entries.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const { path, size, isLink } = entry;
    const folder = toolFolder(path);
    if (folder) folders.add(folder);
    else if (isLink) skipped.links.push(path);
    else if (/\.tfstate(\.\d+)?\.backup$/.test(path)) skipped.backups.push(path);
    else if (!isNeeded(path) && size > MOST.other * MEGABYTE) skipped.large.push(path);
    else wanted.push(entry);
  }
  skipped.tool_folders = [...folders];
  if (wanted.length > MOST_FILES) throw new Error(`${name} has more than ${MOST_FILES} files`);
  limit(wanted, MOST.project, `unpacked, ${name} comes to`);
  const [files, statefiles]: [Texts, Texts] = [[], []];
  for (const [path, bytes] of await Promise.all(wanted.map(async ({ path, read }) => [path, await read()] as const))) {
    // `file()` and `filemd5()` must see other files byte for byte.
    const text = isNeeded(path) ? source(path, bytes) : decode(bytes, "utf-8", true);
    if (text === undefined) skipped.binary.push(path);
    else (isState(path) ? statefiles : files).push([path, text]);
  }
  return { Project: { name, files, statefiles, skipped } };
}
