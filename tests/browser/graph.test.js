// Large graphs and long plans: folds, filters, the list, the keyboard, and pages.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const open = (yuba) => yuba.open("scenarios/large.case");
const node = (yuba, address) => yuba.graph.locator(`.node[aria-description^="${address} in "]`);
const addresses = async (yuba, selector) => (await yuba.nodes(selector)).map((label) => label.split(" ")[0]).sort();
const tally = (yuba) => yuba.graph.locator(".hidden-count [role=status]").textContent();
const focused = (yuba) => yuba.page.evaluate(() => document.activeElement.ariaDescription?.split(" ")[0]);
const places = (yuba) =>
  yuba.graph.locator(".node .box").evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));

async function assertApart(yuba) {
  const boxes = await places(yuba);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(boxes.length > 1);
  assert.ok(!boxes.some((a, index) => boxes.slice(0, index).some((b) => meet(a, b))), "two nodes overlap");
}

async function write(yuba, text) {
  site.extras.set("long.case", `-- main.tf --\n${text}`);
  await yuba.open("long.case");
}

visit("a small graph hides nothing, and keeps its filter out of the way", async (yuba) => {
  await yuba.open();
  assert.equal(await yuba.graph.locator(".filter, .hidden-count").count(), 0);
  const all = await yuba.nodes();
  await yuba.button("Change the range").click();
  await yuba.graph.locator(".node.replace").first().waitFor();
  await yuba.button("Filter").click();
  await yuba.graph.getByLabel("Show in the graph").selectOption("Changes only");
  assert.ok((await addresses(yuba)).includes("var.vpc_id"), "an unknown's way between statefiles stays");
  assert.match(await tally(yuba), new RegExp(`^${all.length - (await yuba.nodes()).length} of ${all.length} blocks`));
  await yuba.button("Filter").click();
  assert.equal((await yuba.nodes()).length, all.length);
});

visit("modules fold and unfold, a level at a time, and what is hidden is counted", async (yuba) => {
  await open(yuba);
  assert.equal(await tally(yuba), "60 of 64 blocks hidden in 6 modules.");
  assert.match(
    await node(yuba, "module.web").getAttribute("aria-description"),
    /10 blocks folded, 1 replace, 3 update$/,
  );
  await assertApart(yuba);
  // The firewall and the module read each other.
  const paths = await yuba.graph
    .locator(".edge", { hasText: /firewall/ })
    .evaluateAll((edges) => edges.map((edge) => edge.getTotalLength() > 0));
  assert.deepEqual(paths, [true, true]);

  await node(yuba, "module.web").click();
  await node(yuba, "module.web.module.disk").click();
  assert.equal(await tally(yuba), "53 of 64 blocks hidden in 6 modules.");
  await assertApart(yuba);
  const key = node(yuba, "module.web.module.disk.terraform_data.key");
  await key.hover();
  await key.locator(".fold").click();
  assert.equal(await tally(yuba), "56 of 64 blocks hidden in 7 modules.");

  await yuba.button("Unfold all").click();
  assert.equal(await tally(yuba), "64 blocks, none hidden.");
  assert.equal((await yuba.nodes()).length, 64);
  await assertApart(yuba);
  await yuba.button("Fold all").click();
  assert.equal((await yuba.nodes()).length, 10);
  await yuba.graph.getByLabel("Find in the graph").fill("volume");
  assert.equal(await tally(yuba), "52 of 64 blocks hidden by the filter.");
  await yuba.button("Fold all").click();
  assert.equal(await tally(yuba), "64 of 64 blocks hidden: 12 in 6 modules, 52 by the filter.");
});

visit("a search unfolds its matches, and the folds come back after it", async (yuba) => {
  await open(yuba);
  await yuba.button("Fold all").click();
  await node(yuba, "module.web").click();
  const [before, find] = [await addresses(yuba), yuba.graph.getByLabel("Find in the graph")];
  await find.fill('"west" server[2]');
  assert.deepEqual(await addresses(yuba), ["module.edge.terraform_data.server"]);
  await find.fill("");
  assert.deepEqual(await addresses(yuba), before);
});

visit("a node names each action of its instances", async (yuba) => {
  const block = (inputs) =>
    `resource "terraform_data" "c" {\ncount = ${inputs.length}\ninput = [${inputs}][count.index]\n}\n`;
  await write(yuba, `${block([1, 2, 3])}-- $ apply --\n`);
  await yuba.write(block([1, 5]));
  await node(yuba, "terraform_data.c").getByText("- destroy 1, ~ update 1, unchanged 1", { exact: true }).waitFor();
});

visit("search looks inside modules and at instances, and the action narrows it", async (yuba) => {
  await open(yuba);
  const [find, show] = ["Find", "Show"].map((verb) => yuba.graph.getByLabel(`${verb} in the graph`));
  await find.fill("MAIL volume");
  assert.deepEqual(await addresses(yuba), [
    "module.mail.module.disk.terraform_data.volume",
    "module.mail.module.logs.terraform_data.volume",
  ]);
  assert.equal(await tally(yuba), "62 of 64 blocks hidden by the filter.");
  await find.fill('"west" server[2]');
  assert.deepEqual(await addresses(yuba), ["module.edge.terraform_data.server"]);
  await show.selectOption("Only replace");
  await yuba.graph.getByText("Nothing matches").waitFor();
  await find.fill("");
  assert.deepEqual(await addresses(yuba), ["module.web.terraform_data.image"]);
  await find.fill("<b>(");
  await yuba.button("Clear the filter").click();
  assert.deepEqual([await find.inputValue(), await show.inputValue()], ["", "Everything"]);
});

visit("a lit chain shows through folds and filters, and a fold shows the selection in it", async (yuba) => {
  await open(yuba);
  const card = yuba.plan.locator(".card", { hasText: "module.web.terraform_data.image" }).first();
  await card.locator("[aria-expanded]").click();
  assert.deepEqual(await addresses(yuba, ".node.selected"), ["module.web"]);
  await card.locator("[aria-expanded]").click();
  await card.getByRole("button", { name: "Why this change?" }).click();
  const chain = ["module.web.terraform_data.image", "var.release"];
  assert.deepEqual(await addresses(yuba, ".node.lit"), chain);
  assert.equal(await yuba.graph.locator(".edge.lit").count(), 1);
  await yuba.graph.getByLabel("Find in the graph").fill("nowhere");
  assert.deepEqual(await addresses(yuba), chain);
});

visit("folded modules show an apply's progress, and keep their places", async (yuba) => {
  await open(yuba);
  const timeline = yuba.page.getByRole("region", { name: "Timeline" });
  async function press(key) {
    await timeline.getByRole("slider").press(key);
    await timeline.and(yuba.page.locator("[aria-busy=false]")).waitFor();
  }
  await press("Home");
  const before = await places(yuba);
  for (let step = 0; step < 12; step++) await press("ArrowRight");
  assert.ok((await yuba.nodes(".node.module[data-progress=running]")).length > 0);
  assert.deepEqual(await places(yuba), before);
});

visit("the keyboard reaches every node, follows edges, folds, selects and zooms", async (yuba) => {
  await open(yuba);
  const { keyboard } = yuba.page;
  await yuba.button("Unfold all").focus();
  await keyboard.press("Tab");
  const seen = [];
  for (const _ of await yuba.nodes()) {
    seen.push(await focused(yuba));
    await keyboard.press("ArrowRight");
  }
  assert.deepEqual(seen.sort(), await addresses(yuba));
  assert.equal(await yuba.graph.locator('.node[tabindex="0"]').count(), 1);

  await node(yuba, "module.mail").focus();
  await keyboard.press("ArrowUp");
  assert.equal(await focused(yuba), "module.billing");
  await keyboard.press("Enter");
  await yuba.graph.locator('.node:focus[aria-description^="module.billing."]').waitFor();
  await keyboard.press("Backspace");
  await node(yuba, "module.billing").and(yuba.page.locator(":focus")).waitFor();

  await keyboard.press("Home");
  const first = await focused(yuba);
  await keyboard.press("Space");
  await yuba.graph.locator(".node.selected").waitFor();
  assert.deepEqual([await addresses(yuba, ".node.selected"), await focused(yuba)], [[first], first]);
  const { width } = await node(yuba, first).boundingBox();
  for (let step = 0; step < 4; step++) await keyboard.press("+");
  assert.ok((await node(yuba, first).boundingBox()).width > 2 * width);
  await keyboard.press("End");
  const [last, pane] = [await node(yuba, await focused(yuba)).boundingBox(), await yuba.graph.boundingBox()];
  assert.ok(pane.y < last.y && last.y + last.height < pane.y + pane.height, "the focused node is in view");
  await keyboard.press("Enter");
  await yuba.editor.locator(".cm-activeLine", { hasText: 'output "address"' }).waitFor();
});

visit("the list says what each block needs and feeds, and unfolds modules and instances", async (yuba) => {
  await open(yuba);
  await yuba.button("List").click();
  const entry = (address) => yuba.graph.locator("[data-item]", { has: yuba.page.getByText(address, { exact: true }) });
  const row = (address) => entry(address).locator("..");
  assert.match(await row("module.billing").innerText(), /unchanged.*Needs\s+module\.api\s+Feeds\s+module\.mail/s);
  await entry("module.web").press("Enter");
  const server = row("module.web.terraform_data.server");
  assert.match(await server.innerText(), /update, 3 instances.*image\s+\(unknown\)/s);
  await server.getByRole("button", { name: "Unfold 3 instances" }).click();
  await server.getByRole("button", { name: "server[1]" }).click();
  assert.deepEqual(await yuba.plan.locator(".card.selected > button code").allTextContents(), [
    "module.web.terraform_data.server[1]",
  ]);
  await server.getByRole("button", { name: "balancer" }).click();
  assert.match(await yuba.page.evaluate(() => document.activeElement.textContent), /^module\.web\.\w+\.balancer/);
  await yuba.button("Fold module.web").first().click();
  assert.equal(await tally(yuba), "60 of 64 blocks hidden in 6 modules.");
});

visit("past 300 nodes the picture says what it leaves to the list", async (yuba) => {
  await write(yuba, Array.from({ length: 320 }, (_, n) => `resource "terraform_data" "r${n}" {}`).join("\n"));
  assert.equal(await tally(yuba), "20 of 320 blocks hidden for lack of room (see List).");
  await assertApart(yuba);
  await yuba.button("List").click();
  await yuba.graph.getByRole("button", { name: "Last page" }).click();
  assert.equal(await yuba.graph.getByRole("listitem").count(), 20);
});

visit("a plan of 5,000 instances has one page of cards, a filter, and turns to the selection", async (yuba) => {
  yuba.page.setDefaultTimeout(120_000);
  await write(
    yuba,
    `resource "terraform_data" "many" { count = 4999 }
    resource "terraform_data" "last" { input = terraform_data.many[0].id }`,
  );
  const titles = () => yuba.plan.locator(".card > button code").allTextContents();
  assert.equal((await titles()).length, 100);
  await yuba.button("Next page").click();
  assert.equal((await titles())[0], "terraform_data.many[100]");
  assert.equal(await yuba.plan.locator(".pager span").innerText(), "101–200 of 5000, 4900 on other pages");

  await node(yuba, "terraform_data.last").click();
  assert.equal(await yuba.plan.locator(".card.selected > button code").innerText(), "terraform_data.last");
  await yuba.plan.getByRole("button", { name: "Why this change?" }).waitFor();
  await node(yuba, "terraform_data.many").click();
  assert.deepEqual(await yuba.plan.locator(".card.selected > button code").allTextContents(), [
    "terraform_data.many[0]",
  ]);

  await yuba.plan.getByLabel("Find in the plan").fill("[4321]");
  await yuba.plan.getByText("4999 of 5000 hidden by the filter.").waitFor();
  assert.deepEqual(await titles(), ["terraform_data.many[4321]"]);
});
