// Reads and writes zips. No entry is unpacked before its size has been checked and its content is wanted.

import { gzipSync, strFromU8, strToU8, type UnzipFileInfo, type Unzipped, unzipSync, zipSync } from "fflate";
import { type Entry, MOST_ENTRIES } from "./entries.js";

const [STORED, DEFLATED] = [0, 8];
const DIRECTORY_HEADER = 0x02014b50;

const view = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const isZip = (bytes: Uint8Array) => bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] ?? 9) < 9;

/** A gzip stream ends with the same checksum that a zip keeps. */
const checksum = (bytes: Uint8Array) => view(gzipSync(bytes, { level: 0 }).subarray(-8)).getUint32(0, true);

/** macOS writes UTF-8 without saying so. Other names keep one character for each byte. */
function decodeName(bytes: Uint8Array): string {
  const name = strFromU8(bytes);
  return name.includes("\ufffd") ? strFromU8(bytes, true) : name;
}

/** fflate neither checks nor tells an entry's checksum and flags, so they come from the directory at the zip's end. */
function headers(zip: Uint8Array, count: number) {
  const [data, found] = [view(zip), [] as { isEncrypted: boolean; checksum: number }[]];
  for (let at = zip.length - 46; at >= 0 && found.length < count; at--) {
    if (data.getUint32(at, true) !== DIRECTORY_HEADER) continue;
    found.push({ isEncrypted: (data.getUint8(at + 8) & 1) === 1, checksum: data.getUint32(at + 16, true) });
  }
  return found.reverse();
}

/** Read all the entries that are wanted at once. */
export function listZip(name: string, zip: Uint8Array): Entry[] {
  const listed: UnzipFileInfo[] = [];
  try {
    unzipSync(zip, { filenameDecoder: decodeName, filter: (info) => listed.push(info) < 0 });
  } catch {
    throw new Error(`${name} is cut off or damaged`);
  }
  if (listed.length > MOST_ENTRIES) throw new Error(`${name} has more than ${MOST_ENTRIES} files`);
  const directory = headers(zip, listed.length);
  const wanted = new Set<string>();
  let unpacking: Promise<Unzipped | undefined> | undefined;
  const entries = listed.map((info, index): Entry => {
    // Windows PowerShell separates folders with a backslash.
    const names = info.name.split(/[/\\]/);
    if (names.includes("..") || /^([/\\]|[a-z]:)/i.test(info.name)) {
      throw new Error(`${name} names a path outside the project: ${info.name}`);
    }
    const path = names.filter((each) => each !== ".").join("/");
    const read = async () => {
      wanted.add(info.name);
      // Entries that are asked for together are unpacked in one pass over the zip.
      unpacking ??= Promise.resolve().then(() => unpack(zip, wanted));
      if (directory[index]?.isEncrypted) throw new Error(`${name} has a password. Unpack it, and drop the folder`);
      if (info.compression !== STORED && info.compression !== DEFLATED) {
        throw new Error(`${name} is compressed with another method than Deflate. Unpack it, and drop the folder`);
      }
      const bytes = (await unpacking)?.[info.name];
      if (!bytes) throw new Error(`${name} is damaged`);
      if (checksum(bytes) !== directory[index]?.checksum) throw new Error(`${name} is damaged at ${path}`);
      return bytes;
    };
    const isLink = (info.attrs ?? 0) >>> 28 === 0xa;
    return { path, size: Math.max(info.size, info.originalSize), isLink, read };
  });
  const files = entries.filter(({ path }) => path !== "" && !path.endsWith("/"));
  const seen = new Set<string>();
  const twice = files.find(({ path }) => seen.size === seen.add(path).size);
  if (twice) throw new Error(`${name} holds ${twice.path} twice`);
  return files;
}

function unpack(zip: Uint8Array, names: Set<string>): Unzipped | undefined {
  try {
    return unzipSync(zip, { filenameDecoder: decodeName, filter: (info) => names.has(info.name) });
  } catch {
    return undefined;
  }
}

/** Saves `NAME.zip`, whose one top folder is `NAME`. */
export function downloadZip(name: string, files: [path: string, text: string][]) {
  const zip = zipSync(Object.fromEntries(files.map(([path, text]) => [`${name}/${path}`, strToU8(text)])));
  save(`${name}.zip`, new Blob([zip as BlobPart], { type: "application/zip" }));
}

/** As text/plain, some browsers would add .txt to the name. */
export const downloadText = (name: string, text: string) =>
  save(name, new Blob([text], { type: "application/octet-stream" }));

function save(download: string, content: Blob) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
