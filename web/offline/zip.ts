// Packs a built page into one zip, with a text on how to serve it: zip FOLDER ZIP

import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { strToU8, type Zippable, zipSync } from "fflate";

const HOW_TO_SERVE = `Yuba, an OpenTofu playground

This folder is the whole site. It needs no internet, and any static web server can serve it, under any path.
Opening index.html as a file does not work: a browser runs the planner only from a server.

On this machine alone, run this here, and open http://127.0.0.1:8080

    python3 -m http.server 8080 --bind 127.0.0.1

For a room, leave out --bind, and give everyone http://YOUR-ADDRESS:8080
Over plain http, the server must stay up. Over https and on 127.0.0.1, a browser keeps the page after one visit.

Scenarios of your own go in this folder too:

    ?scenario=talk.case            opens one
    ?scenario=talk.case&present    presents it
    ?course=FOLDER                 opens a course
`;

const [folder, zip] = process.argv.slice(2);
if (!folder || !zip || !existsSync(join(folder, "index.html"))) {
  console.error("Usage: zip FOLDER ZIP, where FOLDER holds a built page.");
  process.exit(1);
}

const files: Zippable = { "yuba/README.txt": strToU8(HOW_TO_SERVE) };
for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
  const file = join(folder, path);
  if (statSync(file).isFile()) files[`yuba/${path.replaceAll(sep, "/")}`] = readFileSync(file);
}
const bytes = zipSync(files);
mkdirSync(dirname(zip), { recursive: true });
writeFileSync(zip, bytes);
console.log(`Wrote ${zip}: ${Object.keys(files).length} files, ${(bytes.length / 1e6).toFixed(1)} MB.`);
