// What the page downloads of the built-in packs, and packs that a person adds.

import assert from "node:assert/strict";
import { on } from "node:events";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { site, visit } from "./suite.js";

const scratch = await mkdtemp(join(tmpdir(), "yuba-packs-"));
after(() => rm(scratch, { recursive: true }));

const pet = (source) => `-- main.tf --
terraform {
  required_providers {
    random = { source = "${source}" }
  }
}
resource "random_pet" "name" {}
`;
site.extras.set("acme.case", pet("acme/random"));
site.extras.set("pet.case", pet("hashicorp/random"));

/** A folder as `yuba provider capture` writes it: a copy of the random provider's pack, with its index rewritten. */
async function captured(rewrite = (index) => index.replace("hashicorp", "acme")) {
  const folder = await mkdtemp(join(scratch, "pack-"));
  await cp(new URL("../../static/packs/hashicorp/random", import.meta.url), folder, { recursive: true });
  const index = join(folder, "index.pack");
  await writeFile(index, gzipSync(rewrite(gunzipSync(await readFile(index)).toString())));
  const parts = (await readdir(folder)).filter((name) => name !== "index.pack");
  return { folder, index, parts: parts.map((name) => join(folder, name)) };
}

/** Records the worker's downloads of packs. The function that it answers gives their paths and sizes. */
function watchDownloads(yuba) {
  const responses = [];
  yuba.page.context().on("response", (response) => response.url().includes("/packs/") && responses.push(response));
  const read = async (response) => ({ path: response.url().split("/packs/")[1], size: (await response.body()).length });
  return () => Promise.all(responses.map(read));
}

async function drop(yuba, files) {
  const session = await yuba.page.context().newCDPSession(yuba.page);
  const { x, y } = await yuba.code.boundingBox();
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 20, data });
  }
}

/** In bytes. WebAssembly memory never shrinks, so this is its peak. */
async function workerMemory(yuba) {
  const [worker] = yuba.page.workers();
  const wasm = await worker.evaluate(
    async () => (await (await import("./page.js")).default()).memory.buffer.byteLength,
  );
  const session = await yuba.page.context().browser().newBrowserCDPSession();
  const { targetInfos } = await session.send("Target.getTargets");
  const { targetId } = targetInfos.find((target) => target.url === worker.url());
  const { sessionId } = await session.send("Target.attachToTarget", { targetId });
  const message = JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" });
  const replies = on(session, "Target.receivedMessageFromTarget");
  await session.send("Target.sendMessageToTarget", { sessionId, message });
  for await (const [reply] of replies) {
    const { id, result } = JSON.parse(reply.message);
    if (id === 1) return { wasm, heap: result.totalSize + result.embedderHeapUsedSize + result.backingStorageSize };
  }
}

visit("a first plan of ten AWS types downloads at most 300 kB of packs, and needs under 200 MB", async (yuba) => {
  const downloads = watchDownloads(yuba);
  await yuba.open("scenarios/ten-types.case");
  assert.match(await yuba.plan.innerText(), /10\s+to add/);
  const files = await downloads();
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const { wasm, heap } = await workerMemory(yuba);
  console.log(`${size} bytes in ${files.length} pack files; ${wasm} bytes of wasm memory, ${heap} of heap`);
  assert.ok(files.length > 5 && size <= 300_000);
  assert.ok(wasm > 0 && heap > 0 && wasm + heap < 200_000_000);
});

visit("a configuration loads only its own providers' packs", async (yuba) => {
  const downloads = watchDownloads(yuba);
  await yuba.open("scenarios/small.case");
  assert.deepEqual(await downloads(), []);
  await yuba.open("pet.case");
  const providers = (await downloads()).map(({ path }) => path.split("/")[1]);
  assert.deepEqual([...new Set(providers)], ["random"]);
});

visit("a missing pack leads to the dialog, and a chosen one is used, kept and removed", async (yuba) => {
  const dialog = yuba.page.getByRole("dialog", { name: "Packs" });
  const { index, parts } = await captured();
  await yuba.open("acme.case", "partial");
  assert.match(await yuba.plan.innerText(), /No pack for this provider.*yuba provider capture/s);
  await yuba.plan.getByRole("button", { name: "Add a pack" }).first().click();
  await dialog.getByLabel("Choose files").setInputFiles([index, ...parts]);
  await yuba.settled();
  await yuba.page.keyboard.press("Escape");
  await yuba.apply();

  await yuba.page.reload();
  await yuba.settled();
  await yuba.button("Packs").click();
  assert.match(await dialog.getByRole("list", { name: "Your packs" }).innerText(), /acme\/random\s+3\.\d.*\d+ types/);
  await yuba.button("Remove acme/random").click();
  await yuba.settled("stale");
  await yuba.page.reload();
  await yuba.settled("partial");
  await yuba.button("Cloud").click();
  await yuba.plan.getByRole("button", { name: "random_pet.name" }).click();
  assert.match(await yuba.plan.innerText(), /No pack for this provider.*not shown/s);
});

visit("a dropped folder takes the place of a built-in pack until it is removed", async (yuba) => {
  const { folder } = await captured((index) => index.replace('"random_pet":0,', ""));
  await yuba.open("pet.case");
  const text = await yuba.text();
  await drop(yuba, [folder]);
  await yuba.page.getByText("Added hashicorp/random.").waitFor();
  await yuba.settled("stale");
  assert.match(await yuba.plan.locator(".errors").innerText(), /random_pet/);
  assert.equal(await yuba.text(), text);
  await yuba.button("Remove hashicorp/random").click();
  await yuba.settled();
});

visit("a damaged or incomplete pack is refused with the name of the file", async (yuba) => {
  const dialog = yuba.page.getByRole("dialog", { name: "Packs" });
  const refusal = async (picker, files) => {
    await dialog.getByLabel(picker).setInputFiles(files);
    await dialog.getByText("Nothing was added.").waitFor();
    return dialog.innerText();
  };
  const { folder, index, parts } = await captured();
  const part = parts[0].slice(folder.length + 1);
  await yuba.open("acme.case", "partial");
  await yuba.button("Packs").click();
  assert.match(await refusal("Choose files", parts), /index\.pack is missing/);
  assert.match(await refusal("Choose files", [index]), new RegExp(`${part} is missing`));
  await writeFile(parts[0], (await readFile(parts[0])).subarray(0, 200));
  assert.match(await refusal("Choose a folder", folder), new RegExp(`${part} is cut off or damaged`));
  await writeFile(index, "<html>");
  assert.match(await refusal("Choose a folder", folder), /index\.pack is not a Yuba pack/);
  const notes = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") };
  assert.match(await refusal("Choose files", notes), /Not a pack/);
  assert.equal(await dialog.getByRole("list", { name: "Your packs" }).count(), 0);
});

visit("what the simulation only guesses is marked in the plan", async (yuba) => {
  const { folder, parts } = await captured();
  for (const part of parts) {
    const file = JSON.parse(gunzipSync(await readFile(part)));
    const row = Object.values(file.content.types).find((types) => types.random_pet)?.random_pet;
    if (row) row[1].guess = true;
    await writeFile(part, gzipSync(JSON.stringify(file)));
  }
  await yuba.open("pet.case");
  assert.equal(await yuba.plan.locator(".guess").count(), 0);
  await drop(yuba, [folder]);
  await yuba.page.getByText("Added acme/random.").waitFor();
  await yuba.open("acme.case");
  assert.equal(await yuba.plan.locator(".card .guess").innerText(), "guess");
  assert.match(await yuba.plan.locator(".guesses").innerText(), /may differ.*random_pet/);
});
