// Bringing your own: folders, zips, statefiles and real plans, and downloading the project.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { strFromU8, unzipSync, zipSync } from "fflate";
import { site, visit } from "./suite.js";
import { REAL_PLAN } from "./views.js";

const scratch = await mkdtemp(join(tmpdir(), "yuba-import-"));
after(() => rm(scratch, { recursive: true }));

const SMALL = "scenarios/small.case";
const MAIN = 'resource "terraform_data" "mine" {}\n';
const PLAN = await readFile(REAL_PLAN, "utf8");
/** What OpenTofu 1.11.5 stored for the first apply of the plan's scenario. */
const STATE = await readFile(new URL("secrets.tfstate", REAL_PLAN), "utf8");
const [, ROOT, , MODULE] = (await readFile(new URL("secrets.case", REAL_PLAN), "utf8"))
  .split(/^-- (.*) --\n/m)
  .slice(1);

/** Writes the files, and answers the path of the first one's top name. */
async function written(files) {
  const folder = await mkdtemp(join(scratch, "drop-"));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return join(folder, Object.keys(files)[0].split("/")[0]);
}

const zip = (files, options) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([at, it]) => [at, Buffer.from(it)])), options));

/** Onto the editor, which would otherwise paste a file's text. */
async function drop(yuba, path) {
  const session = await yuba.page.context().newCDPSession(yuba.page);
  const { x, y } = await yuba.code.boundingBox();
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 10, data });
  }
}

async function opened(yuba) {
  const notice = yuba.page.locator(".notice", { hasText: "Opened" });
  await notice.waitFor();
  await yuba.settled();
  return notice.innerText();
}

async function download(yuba, name) {
  await yuba.button("Download").click();
  const [saved] = await Promise.all([yuba.page.waitForEvent("download"), yuba.button(name).click()]);
  const path = join(await mkdtemp(join(scratch, "saved-")), saved.suggestedFilename());
  await saved.saveAs(path);
  const entries = Object.entries(unzipSync(await readFile(path)));
  return { path, files: Object.fromEntries(entries.map(([at, bytes]) => [at, strFromU8(bytes)])) };
}

const stored = (yuba) => yuba.page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

visit("a dropped folder is planned, names what it skips, and is undone", async (yuba) => {
  await yuba.open(SMALL);
  const before = await yuba.text();
  const folder = await written({
    "shop/main.tf": `\ufeff${MAIN}module "m" { source = "./módulo" }\n`.replaceAll("\n", "\r\n"),
    "shop/módulo/main.tf": Buffer.from(`\ufeff${MAIN}`, "utf16le"),
    "shop/.git/objects/pack/a.pack": "x",
    "shop/.terraform/modules/other/main.tf": MAIN,
    "shop/<b>logo.png": Buffer.from([0x89, 0x50, 0, 0xff]),
    "shop/dump.sql": "x".repeat(2 ** 20 + 1),
    "shop/terraform.tfstate.backup": STATE,
  });
  await drop(yuba, folder);
  const notice = await opened(yuba);
  for (const told of [
    "Opened shop: 2 files.",
    "tools' folders: .git, .terraform.",
    "binary files: <b>logo.png.",
    "over 1 MB: dump.sql.",
    "backups: terraform.tfstate.backup.",
  ]) {
    assert.ok(notice.includes(told), notice);
  }
  assert.match(await yuba.plan.innerText(), /2\s+to add/);
  assert.match(await stored(yuba), /módulo/);
  await yuba.button("Undo").click();
  await yuba.settled();
  assert.equal(await yuba.text(), before);
  assert.doesNotMatch(await stored(yuba), /módulo/);
});

visit("real statefiles are taken only if wanted, and their objects are then in the cloud", async (yuba) => {
  const folder = await written({
    "real/main.tf": ROOT,
    "real/app/main.tf": MODULE,
    "real/terraform.tfstate": STATE,
    "real/stray/old.tfstate": STATE,
  });
  await yuba.open(SMALL);
  await drop(yuba, folder);
  await yuba.button("Open without").click();
  await opened(yuba);
  assert.match(await yuba.plan.innerText(), /8\s+to add/);
  assert.doesNotMatch(await stored(yuba), /bcrypt_hash/);
  await yuba.button("Dismiss").click();

  await yuba.button("Open your own").click();
  await yuba.page.getByLabel("Choose a folder").setInputFiles(folder);
  await yuba.button("Open with statefiles").click();
  assert.match(await opened(yuba), /1 statefile with 8 objects\.\nstray\/old\.tfstate belongs to no root module/);
  assert.match(await yuba.plan.innerText(), /No changes/);
  for (const tab of ["State", "Cloud"]) {
    await yuba.button(tab).click();
    await yuba.plan.getByRole("button", { name: "random_password.db" }).first().click();
    await yuba.plan.getByText("bcrypt_hash").first().waitFor();
    assert.ok(!(await yuba.outsideEditor()).includes("$2a$"));
  }
  // Real providers cannot read what simulated ones keep in `private`.
  const { files } = await download(yuba, "Download with statefiles");
  const objects = JSON.parse(files["yuba-project/terraform.tfstate"]).resources.flatMap((each) => each.instances);
  assert.equal(objects.filter((object) => !object.private).length, 8);
});

visit("a cut-off statefile is named, and the rest is opened", async (yuba) => {
  await yuba.open(SMALL);
  await drop(yuba, await written({ "cut/main.tf": MAIN, "cut/terraform.tfstate": STATE.slice(0, 500) }));
  await yuba.button("Open with statefiles").click();
  assert.match(await opened(yuba), /terraform\.tfstate was left out\..*line 1/);
});

visit("a downloaded stack can be dropped again, with or without its statefiles", async (yuba) => {
  await yuba.open();
  const plain = await download(yuba, "Download files");
  assert.equal(plain.files["yuba-project/network/main.tf"].trimEnd(), (await yuba.text()).trimEnd());
  const whole = await download(yuba, "Download with statefiles");
  assert.deepEqual(
    Object.keys(whole.files).filter((path) => !(path in plain.files)),
    ["app", "database", "network"].map((unit) => `yuba-project/state/${unit}.tfstate`),
  );
  await yuba.open(SMALL);
  await drop(yuba, plain.path);
  await opened(yuba);
  assert.match(await yuba.plan.innerText(), /4\s+to add/);
  await yuba.button("Dismiss").click();
  await drop(yuba, whole.path);
  await yuba.button("Open with statefiles").click();
  assert.match(await opened(yuba), /3 statefiles with 4 objects/);
  assert.match(await yuba.plan.innerText(), /No changes/);
  await yuba.edit("network/main.tf", "10.0.0.0/16", "10.1.0.0/16");
  await yuba.plan.getByText("4 replacements").waitFor();
  await yuba.apply();
});

visit("zips from macOS and Windows open, by keyboard", async (yuba) => {
  const zips = {
    "mac.zip": { "__MACOSX/shop/._main.tf": "\0", "shop/.DS_Store": "\0", "shop/net/main.tf": MAIN },
    "windows.zip": { "shop\\net\\main.tf": MAIN },
  };
  await yuba.open(SMALL);
  for (const [name, files] of Object.entries(zips)) {
    await yuba.button("More").press("Enter");
    await yuba.button("Open your own").press("Enter");
    const choosing = yuba.page.waitForEvent("filechooser");
    await yuba.page.getByLabel("Choose a zip or a plan").press("Space");
    await (await choosing).setFiles({ name, mimeType: "application/zip", buffer: zip(files) });
    await yuba.page.getByText(`Opened ${name}: 1 file.`, { exact: true }).waitFor();
    await yuba.button("net/main.tf").waitFor();
  }
});

visit("what cannot be opened is refused with its name and the cause, and the work stays", async (yuba) => {
  const good = zip({ "main.tf": MAIN }, { level: 0 });
  const patched = (at, byte) => Buffer.from(good).fill(byte, at, at + 1);
  const many = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`${index}.tf`, ""]));
  const cases = [
    ["cut.zip", good.subarray(0, 60), "cut.zip is cut off or damaged"],
    ["flipped.zip", patched(good.indexOf("mine"), 0x4d), "flipped.zip is damaged at main.tf"],
    ["locked.zip", patched(good.indexOf("PK\x01\x02") + 8, 1), "locked.zip has a password"],
    ["page.zip", "<html>", "page.zip is not a zip"],
    ["up.zip", zip({ "main.tf": MAIN, "a/../../b.tf": "" }), "up.zip names a path outside the project: a/../../b.tf"],
    ["root.zip", zip({ "/b.tf": "" }), "root.zip names a path outside the project"],
    ["large.zip", zip({ "main.tf": " ".repeat(17 * 2 ** 20) }), "large.zip comes to more than 16 MB"],
    ["many.zip", zip(many), "many.zip has more than 2000 files"],
    ["photos.zip", zip({ "a.txt": "" }), "no .tf, .tofu or terragrunt.hcl file in photos.zip"],
    ["latin.zip", zip({ "main.tf": Buffer.from("# é", "latin1") }), "main.tf is not text in UTF-8 or UTF-16"],
    ["saved", zip({ tfplan: "", tfstate: "", "tfconfig/m-/main.tf": MAIN }), "saved is a saved plan"],
    ["terraform.tfstate", STATE, "Drop a statefile together with its folder"],
    ["empty.json", "", "empty.json is empty"],
    ["cut.json", PLAN.slice(0, 900), "Cannot read cut.json as a plan. It is cut off"],
    ["state.json", STATE, "Cannot read state.json as a plan. It has no planned_values"],
  ];
  await yuba.open(SMALL);
  const before = await yuba.text();
  await yuba.button("Open your own").click();
  for (const [name, content, cause] of cases) {
    const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
    await yuba.page.getByLabel("Choose a zip or a plan").setInputFiles(file);
    await yuba.page.getByRole("dialog").locator(".error", { hasText: cause }).waitFor();
  }
  await yuba.page.keyboard.press("Escape");
  await yuba.settled();
  assert.equal(await yuba.text(), before);
});

visit("a real plan is a graph and a diff without its secrets, and is neither saved nor sent", async (yuba) => {
  await yuba.open(SMALL);
  const before = await yuba.text();
  const powerShell = Buffer.from(`\ufeff${PLAN.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const content of [PLAN, powerShell]) {
    const path = await written({ "plan.json": content });
    site.network.requests.length = 0;
    await drop(yuba, path);
    await yuba.button("Back to your project").waitFor();
    const listed = await yuba.plan.innerText();
    assert.match(listed, /3\s+to add\s+3\s+to change\s+3\s+to destroy\s+1\s+to import/);
    assert.match(listed, /"shop" -> "store"/);
    await yuba.graph.locator('.node[aria-label^="random_password.db"]').click();
    assert.match(await yuba.plan.locator(".card.selected").innerText(), /12 -> 16\s+# forces replacement/);
    assert.doesNotMatch((await yuba.page.content()) + (await stored(yuba)), /hush|\$2a\$/);
    assert.deepEqual(
      site.network.requests.filter((name) => name !== "icon.svg"),
      [],
    );
    await yuba.button("Back to your project").click();
    await yuba.settled();
    assert.equal(await yuba.text(), before);
  }
});

visit("replaced work survives further replacements and a reload, until it is forgotten", async (yuba) => {
  await yuba.open(SMALL);
  await yuba.write("# precious");
  for (const name of ["one", "two"]) {
    await drop(yuba, await written({ [`${name}/main.tf`]: `# ${name}` }));
    await yuba.page.getByText(`Opened ${name}`).waitFor();
    await yuba.settled();
  }
  await yuba.button("Start empty").click();
  await yuba.write("# three");
  await yuba.button("Reset").click();
  await yuba.page.getByText("Reset to the start").waitFor();
  for (const [cause, text] of [
    ["opening one", "# precious"],
    ["opening two", "# one"],
    ["Start empty", "# two"],
    ["Reset", "# three"],
  ]) {
    await yuba.open(SMALL);
    await yuba.button("More").click();
    await yuba.page.getByRole("button", { name: `Your work before ${cause}` }).click();
    await yuba.code.getByText(text).waitFor();
  }
  assert.match(await stored(yuba), /precious/);
  await yuba.button("Forget earlier work").click();
  assert.doesNotMatch(await stored(yuba), /precious/);
  assert.match(await stored(yuba), /# three/);
});
