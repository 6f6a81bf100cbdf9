// The service worker: working without a network, and moving to a new version.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { afterEach } from "node:test";
import { built, Playground } from "./playground.js";
import { site, visit } from "./suite.js";

const ALLOWED = { serviceWorkers: "allow" };
const scenario = (name) => `-- main.tf --\nresource "terraform_data" "${name}" {}\n`;

afterEach(() => {
  Object.assign(site.network, { isDown: false, requests: [] });
  site.extras.clear();
});

async function openAndKeep(yuba, name) {
  await yuba.open(name);
  await yuba.page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
}

/** Serves this build under another version, as far as the scripts in `names` go. */
async function publish(names = ["start.js", "worker_loader.js", "service_worker.js"]) {
  const read = (name) => readFile(built(name), "utf8");
  const digest = (text) => createHash("sha256").update(text).digest("base64");
  const [version] = (await read("worker_loader.js")).match(/"[0-9a-f]{12}"/);
  const renamed = (text) => text.replaceAll(version, '"next"');
  let list = await read("service_worker.js");
  for (const name of ["start.js", "worker_loader.js"]) {
    const text = await read(name);
    list = list.replace(digest(text), digest(renamed(text)));
    if (names.includes(name)) site.extras.set(name, renamed(text));
  }
  if (names.includes("service_worker.js")) site.extras.set("service_worker.js", renamed(list));
}

/** Has the browser look for a new version, and answers how its installation ended. */
const update = (yuba) =>
  yuba.page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    await new Promise((done) => installing.addEventListener("statechange", done));
    return installing.state;
  });

const isNext = (yuba) => yuba.page.evaluate(async () => (await (await fetch("start.js")).text()).includes('"next"'));

visit(
  "after one visit, every file is there without a network, and none was fetched ahead of the first plan",
  async (yuba) => {
    await openAndKeep(yuba, "scenarios/small.case");
    const { requests } = site.network;
    const before = requests.slice(0, requests.indexOf("service_worker.js"));
    assert.ok(before.includes("scenarios/small.case") && !before.some((name) => /^(packs|examples)\//.test(name)));

    site.network.isDown = true;
    await yuba.write('resource "tls_private_key" "a" { algorithm = "ED25519" }');
    await yuba.plan.getByText("tls_private_key.a").first().waitFor();
    await yuba.settled();
    await yuba.open();
    await yuba.button("Change the range").click();
    await yuba.apply();

    const files = (await readdir(built(""), { recursive: true })).filter((name) => /^[^.].*\.\w+$/.test(name));
    const isServed = (name) => fetch(name).then(({ ok }) => ok, Boolean.bind(null, false));
    const missing = [];
    for (const name of files) if (!(await yuba.page.evaluate(isServed, name))) missing.push(name);
    assert.deepEqual(missing, ["service_worker.js"]);
  },
  ALLOWED,
);

visit(
  "a teacher's scenario is always the newest, and the last one seen when there is no network",
  async (yuba) => {
    await openAndKeep(yuba, "scenarios/small.case");
    for (const name of ["class.case", "examples/policy.case"]) {
      for (const word of ["monday", "tuesday"]) {
        site.extras.set(name, scenario(word));
        await yuba.open(name);
        assert.match(await yuba.text(), new RegExp(word));
      }
    }
    site.network.isDown = true;
    await yuba.open("class.case");
    assert.match(await yuba.text(), /tuesday/);
    await yuba.open("scenarios/small.case");
    assert.match(await yuba.text(), /first/);
  },
  ALLOWED,
);

visit(
  "a new version is announced only when whole, waits for other tabs, and keeps the work",
  async (yuba) => {
    await openAndKeep(yuba, "scenarios/small.case");
    await yuba.write('resource "terraform_data" "mine" {}');
    await publish(["start.js", "service_worker.js"]);
    assert.equal(await update(yuba), "redundant");
    assert.equal(await yuba.button("Reload").count(), 0);

    await publish();
    assert.equal(await update(yuba), "installed");
    const second = new Playground(await yuba.page.context().newPage(), yuba.url);
    await second.open("scenarios/small.case");
    await yuba.button("Reload").click();
    await yuba.page.getByText("other tabs first").waitFor();
    assert.equal(await isNext(second), false);

    await second.page.close();
    await Promise.all([yuba.page.waitForEvent("load"), yuba.button("Reload").click()]);
    await yuba.settled();
    assert.ok(await isNext(yuba));
    assert.match(await yuba.text(), /mine/);
    const builds = (await yuba.page.evaluate(() => caches.keys())).filter((name) => name.includes("build"));
    assert.deepEqual(builds, [`yuba ${site.url} build next`]);
  },
  ALLOWED,
);

visit(
  "a version that was put off takes over at the next visit",
  async (yuba) => {
    await openAndKeep(yuba, "scenarios/small.case");
    await publish();
    await update(yuba);
    await yuba.button("Later").click();
    await yuba.page.reload({ waitUntil: "commit" });
    await yuba.settled();
    assert.ok(await isNext(yuba));
  },
  ALLOWED,
);

visit("a page refuses a planner of another version", async (yuba) => {
  await publish(["worker_loader.js"]);
  await yuba.open("scenarios/small.case", null);
  assert.match(await yuba.page.getByRole("alert").innerText(), /another version of Yuba, so reload/);
  yuba.faults = yuba.faults.filter((fault) => !fault.includes("another version"));
});
