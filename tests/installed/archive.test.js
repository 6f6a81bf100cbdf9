// The archive of `./dev package`, which ARCHIVE names, unpacked outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Playground } from "../browser/playground.js";
import { site } from "../browser/suite.js";
import { scratch } from "../scratch.js";
import { alone, PROJECT, plansWithPacks } from "./trial.js";

const unpacked = scratch();
execFileSync("tar", ["-xzf", process.env.ARCHIVE, "-C", unpacked]);
// As the README says to put it on PATH.
const yuba = join(scratch(), "yuba");
symlinkSync(join(unpacked, readdirSync(unpacked)[0], "yuba"), yuba);

async function serve(t, cwd, ...words) {
  const server = spawn(yuba, ["serve", "-port=0", ...words], alone(cwd));
  t.after(() => server.kill());
  const [address] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "exit")]);
  assert.match(String(address), /^http:\/\/127\.0\.0\.1:\d+\//);
  return new URL(address);
}

async function browse(t, address) {
  const context = (await site.visitor()).page.context();
  t.after(() => context.close());
  const tab = new Playground(await context.newPage(), `${address.origin}/`);
  await tab.page.goto(address.href);
  await tab.settled();
  return tab;
}

test("the archive's command plans with its packs", () => plansWithPacks(yuba));

test("it starts the stores that came with it", () => {
  for (const store of ["s3", "pg"]) {
    const folder = scratch({ "main.tf": `terraform {\n  backend "${store}" { misspelt = 1 }\n}\n` });
    // Only the plugin knows its arguments.
    assert.match(spawnSync(yuba, ["init"], alone(folder)).stderr, /has no argument `misspelt`/);
  }
});

test("serve opens a folder in the page, as it is on disk now and without its state", async (t) => {
  const folder = scratch({ ...PROJECT, "terraform.tfstate": "a secret" });
  const address = await serve(t, scratch(), folder);
  const tab = await browse(t, address);
  assert.match(await tab.plan.innerText(), /2\s+to add/);
  assert.doesNotMatch(await tab.editor.innerText(), /tfstate/);
  writeFileSync(join(folder, "more.tf"), 'resource "terraform_data" "more" {}');
  await tab.page.goto(address.href);
  await tab.plan.getByText("terraform_data.more").first().waitFor();
  assert.deepEqual(tab.faults, []);
});

test("with no folder named, it opens the current one, or else the example", async (t) => {
  assert.match(await (await browse(t, await serve(t, scratch(PROJECT)))).text(), /random_pet/);
  assert.ok(await (await browse(t, await serve(t, scratch()))).button("Change the range").isVisible());
});

test("it serves no file but the page's, and the folder only at the printed address", async (t) => {
  const { hostname, port, pathname } = await serve(t, scratch(PROJECT));
  const status = async (path) => (await once(get({ hostname, port, path, agent: false }), "response"))[0].statusCode;
  assert.equal(await status(pathname), 200);
  for (const path of ["/main.tf", "/../LICENSE", "/%2e%2e/LICENSE", "/..%2fLICENSE", pathname.slice(0, -1)]) {
    assert.equal(await status(path), 404, path);
  }
});
