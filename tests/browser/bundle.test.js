// The zip of `./dev bundle`, unpacked and served as its README says.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { built, Playground } from "./playground.js";
import { site } from "./suite.js";

/** It picks a free port, and says which. */
const addressOf = (server) =>
  new Promise((resolve, reject) => {
    let said = "";
    server.on("error", reject).on("exit", () => reject(new Error(`The server ended: ${said}`)));
    server.stdout.on("data", (chunk) => {
      said += chunk;
      const [address] = said.match(/http:\/\/127\.0\.0\.1:\d+\//) ?? [];
      if (address) resolve(address);
    });
  });

test("the bundle serves a lesson from a plain static server, and asks nothing of any other", async (t) => {
  const scratch = await mkdtemp(join(tmpdir(), "yuba-bundle-"));
  t.after(() => rm(scratch, { recursive: true }));
  const [zip, folder] = [join(scratch, "yuba.zip"), join(scratch, "yuba")];
  execFileSync("npm", ["run", "--silent", "zip", "--", fileURLToPath(built("")), zip]);
  execFileSync("python3", ["-m", "zipfile", "--extract", zip, scratch]);
  assert.match(await readFile(join(folder, "README.txt"), "utf8"), /python3 -m http\.server/);

  const serve = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1"];
  const server = spawn("python3", serve, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  const url = await addressOf(server);

  const context = (await site.visitor({ serviceWorkers: "allow" })).page.context();
  const asked = [];
  context.on("request", (request) => asked.push(request.url()));
  context.on("response", (response) => response.status() >= 400 && yuba.faults.push(response.url()));
  const yuba = new Playground(await context.newPage(), url);
  const { tracks } = JSON.parse(await readFile(join(folder, "lessons/course.json"), "utf8"));
  const lesson = `lessons/${tracks[0].lessons[0]}`;
  await yuba.open(lesson);
  const [, title] = (await readFile(join(folder, lesson), "utf8")).match(/^# (.*)/);
  await yuba.page.getByText(title.replaceAll("`", "")).first().waitFor();
  // It has then fetched every file of the build, and checked its digest.
  await yuba.page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
  await context.close();

  assert.ok(asked.includes(url + lesson));
  assert.deepEqual([...yuba.faults, ...asked.filter((address) => !address.startsWith(url))], []);
});
