// Recording a scenario, and opening it again.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { strToU8, zipSync } from "fflate";
import { site, visit } from "./suite.js";
import { changeTheRange, slide } from "./views.js";

const YUBA = fileURLToPath(new URL("../../target/debug/yuba", import.meta.url));
const scratch = await mkdtemp(join(tmpdir(), "yuba-record-"));
after(() => rm(scratch, { recursive: true }));

async function record(yuba) {
  await yuba.button("Record a scenario").click();
  await yuba.page.getByLabel("Title", { exact: true }).waitFor();
  return yuba.page.getByRole("dialog");
}

/** Downloads it, has the command check it, and serves it. */
async function download(yuba, name) {
  const [saved] = await Promise.all([yuba.page.waitForEvent("download"), yuba.button(`Download ${name}`).click()]);
  assert.equal(saved.suggestedFilename(), name);
  const path = join(scratch, name);
  await saved.saveAs(path);
  await yuba.page.keyboard.press("Escape");
  execFileSync(YUBA, ["scenario", "check", path], { encoding: "utf8" });
  site.extras.set(name, await readFile(path, "utf8"));
  return { path, text: site.extras.get(name) };
}

async function choose(yuba, file) {
  await yuba.button("Open your own").click();
  await yuba.page.getByLabel("Choose a zip or a plan").setInputFiles(file);
}

/** The plan, and every stored attribute of one object. */
async function standing(yuba, address) {
  await yuba.settled();
  await yuba.button("Changes").click();
  const changes = await yuba.plan.locator(".listing").innerText();
  await yuba.button("State").click();
  const card = yuba.plan.locator(".card", { has: yuba.page.getByText(address, { exact: true }) });
  if (await card.locator("[aria-expanded=false]").count()) await card.locator("[aria-expanded]").click();
  await card.locator("[aria-expanded=true]").waitFor();
  return { changes, stored: await card.innerText(), nodes: await yuba.nodes() };
}

visit("a recording opens in the same state, by its address and by a drop, with its captions", async (yuba) => {
  await changeTheRange(yuba);
  await yuba.apply();
  await yuba.edit("app/main.tf", "max_size            = 6", "max_size            = 9");
  const before = await standing(yuba, "aws_db_instance.main");

  const dialog = await record(yuba);
  await dialog.getByLabel("Title", { exact: true }).fill("A new range!");
  await dialog.getByLabel("Caption of step 2").fill("It's all `replaced`.");
  await dialog.getByLabel("Description").fill("-- a.tf --");
  await dialog.getByRole("alert").getByText("The description has a line").waitFor();
  await dialog.getByLabel("Description").fill("Three tiers.");
  assert.match(await dialog.locator(".caveats").innerText(), /^Left out, as ephemeral: .*password[^\n]*$/);
  await yuba.page.keyboard.press("Escape");
  await record(yuba);
  const { path, text } = await download(yuba, "a-new-range.case");
  assert.ok(text.startsWith("# A new range!\nThree tiers.\n") && !text.includes("correct-horse"));

  await yuba.open("a-new-range.case");
  assert.deepEqual(await standing(yuba, "aws_db_instance.main"), before);

  await yuba.open("scenarios/small.case");
  const session = await yuba.page.context().newCDPSession(yuba.page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 400, data });
  }
  await yuba.page.getByText("Opened a-new-range.case.").waitFor();
  assert.deepEqual(await standing(yuba, "aws_db_instance.main"), before);
  await record(yuba);
  assert.equal((await download(yuba, "a-new-range.case")).text, text);

  await yuba.button("Present").click();
  await slide(yuba, null, /1 \/ 3/);
  await slide(yuba, "ArrowRight", /Done/);
  await slide(yuba, "ArrowRight", /It's all replaced\./);
});

visit("an ephemeral value gives way to a stand-in, and a value typed since the last step is kept", async (yuba) => {
  const main = `variable "token" { ephemeral = true }
variable "size" { default = "small" }
resource "terraform_data" "one" { input = var.size }`;
  site.extras.set("typed.case", `-- main.tf --\n${main}\n-- $ apply -var=token=hunter2 --\n`);
  await yuba.open("typed.case");
  await yuba.editor.locator("details:not([open]) > summary", { hasText: "Variables" }).evaluateAll((all) => {
    for (const summary of all) summary.click();
  });
  await yuba.editor.locator(".variable", { hasText: "size" }).getByRole("textbox").fill("large");
  await yuba.plan.getByText('"large"').waitFor();
  const before = await standing(yuba, "terraform_data.one");
  const dialog = await record(yuba);
  assert.match(await dialog.locator(".caveats").innerText(), /^Left out, as ephemeral: var\.token[^\n]*$/);
  assert.match(await dialog.innerText(), /step 2 stack plan -var=size=…/);
  const { text } = await download(yuba, "scenario.case");
  assert.ok(!text.includes("hunter2"));
  await yuba.open("scenario.case");
  assert.deepEqual(await standing(yuba, "terraform_data.one"), before);
});

visit("it says when it cannot hold the state, and a malformed file replaces nothing", async (yuba) => {
  await yuba.open("scenarios/small.case");
  const text = await yuba.text();
  await choose(yuba, { name: "bad.case", mimeType: "text/plain", buffer: Buffer.from("-- a.tf --\n-- $ aply --\n") });
  await yuba.page.getByText("bad.case:2").waitFor();
  assert.equal(await yuba.text(), text);

  const instances = [{ schema_version: 0, attributes: { id: "brought" } }];
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resources = [{ mode: "managed", type: "terraform_data", name: "one", provider, instances }];
  const state = JSON.stringify({ version: 4, terraform_version: "1.11.5", serial: 1, lineage: "a", resources });
  const files = { "main.tf": strToU8('resource "terraform_data" "one" {}'), "terraform.tfstate": strToU8(state) };
  const zip = { name: "own.zip", mimeType: "application/zip", buffer: Buffer.from(zipSync(files)) };
  await yuba.page.getByLabel("Choose a zip or a plan").setInputFiles(zip);
  await yuba.button("Open with statefiles").click();
  await yuba.page.locator(".notice", { hasText: "Opened" }).waitFor();
  await (await record(yuba)).getByText("It ends with other statefiles").waitFor();
});
