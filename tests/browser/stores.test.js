// Each lane names its store, a colleague's lock keeps the plan out, and backends as plugins are a proposal.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { site, visit } from "./suite.js";
import { share } from "./views.js";

const LESSON = "lessons/plans/13-lock.case";
const ID = "7f3c9a52";

const lock = (yuba) => yuba.plan.locator(".lock");

async function force(yuba, id) {
  if (!(await yuba.page.getByRole("dialog").isVisible())) await yuba.button("Force unlock").click();
  await yuba.page.getByLabel("enter the lock id").fill(id);
  await yuba.button("Remove the lock").click();
}

visit("each lane names its store within its width, as text and without credentials", async (yuba) => {
  await yuba.open("scenarios/stores.case", "partial");
  const names = await yuba.graph.locator(".lane-store").allTextContents();
  assert.deepEqual(names.slice(0, 3), ["pg · shop", "http · state.example/dns", "s3 · (sensitive value)"]);
  assert.match(names[3], /^s3 · <b .*….*\.tfstate$/);
  assert.equal(names[4], "local");
  const [lanes, units, stores] = await Promise.all(
    [".lane", ".lane-name", ".lane-store"].map((selector) =>
      yuba.graph.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON())),
    ),
  );
  for (const [index, lane] of lanes.entries()) {
    assert.ok(units[index].right <= stores[index].left && stores[index].right <= lane.right, names[index]);
  }
  assert.match(await yuba.graph.innerText(), /stand-ins in this browser\. None is contacted/);
  assert.doesNotMatch(await yuba.outsideEditor(), /hunter2/);

  await yuba.button("List").click();
  await yuba.graph.getByText(/^s3 · <b id=planted>state\/production\/europe\/\w+\/net\.tfstate$/).waitFor();
  assert.match(await yuba.graph.innerText(), /None is contacted/);
  assert.equal(await yuba.page.locator("#planted").count(), 0);

  await yuba.button("Export for an RFC").click();
  const saving = yuba.page.waitForEvent("download");
  await yuba.page.getByRole("link", { name: "Download the graph as SVG" }).click();
  const svg = await readFile(await (await saving).path(), "utf8");
  assert.match(svg, />pg · shop<.*>s3 · &lt;b .*None was contacted/s);
  assert.doesNotMatch(svg, /hunter2/);
});

visit("a single root module names its store too", async (yuba) => {
  await yuba.open("scenarios/small.case");
  assert.deepEqual(await yuba.graph.locator(".lane-store").allTextContents(), ["local"]);
});

visit("a held lock says who holds it, outlasts a reload and a link, and yields only to its id", async (yuba) => {
  await yuba.open(LESSON, "partial");
  const facts = new RegExp(
    `colleague@laptop.*apply.*2026-01-01 09:01:00 UTC.*s3 · shop-state/jobs.tfstate.*${ID}`,
    "s",
  );
  assert.match(await lock(yuba).innerText(), facts);
  assert.doesNotMatch(await yuba.plan.innerText(), /error|No changes/i);
  assert.doesNotMatch(await yuba.page.getByRole("region", { name: "Goals" }).innerText(), /error/);
  assert.ok(await yuba.graph.getByText("None is contacted.").last().isVisible());
  assert.ok(await yuba.button("Apply").isDisabled());

  const other = await site.visitor();
  try {
    await other.page.goto(await share(yuba));
    await lock(other).getByText(ID).waitFor();
  } finally {
    await other.page.context().close();
  }
  await yuba.page.keyboard.press("Escape");

  await force(yuba, "7f3c9a53");
  await yuba.page.getByRole("dialog").getByText("The lock stays").waitFor();
  assert.match(await yuba.page.getByRole("dialog").innerText(), /does not stop their run/);
  await yuba.page.reload();
  await yuba.settled("partial");

  await force(yuba, ` ${ID} `);
  await yuba.settled();
  assert.equal(await lock(yuba).count(), 0);
  await yuba.button("Undo").click();
  await lock(yuba).waitFor();
  await force(yuba, ID);
  await yuba.settled();
  await yuba.page.reload();
  await yuba.settled();
  assert.ok(await yuba.button("Apply").isEnabled());
});

visit("the lock and its removal are on the timeline, and in a recording", async (yuba) => {
  await yuba.open(LESSON, "partial");
  await force(yuba, ID);
  await yuba.settled();
  await yuba.button("Record a scenario").click();
  await yuba.page.getByRole("dialog").getByText(`force-unlock ${ID}`).first().waitFor();
  assert.doesNotMatch(await yuba.page.getByRole("dialog").innerText(), /fails when it is played|It ends with other/);
  await yuba.page.keyboard.press("Escape");

  const timeline = yuba.page.getByRole("region", { name: "Timeline" });
  const back = async (words) => {
    await timeline.getByRole("slider").press("ArrowLeft");
    await timeline.and(yuba.page.locator("[aria-busy=false]")).filter({ hasText: words }).waitFor();
  };
  await back(`Removed the lock ${ID}`);
  assert.equal(await lock(yuba).count(), 0);
  await back("your plan is refused");
  assert.ok(await lock(yuba).getByRole("button", { name: "Force unlock" }).isDisabled());
});

visit(
  "the illustration sets today's error beside the proposal's plan, and the error leads to the switch",
  async (yuba) => {
    await yuba.open("gallery/store-plugins.case");
    await yuba.plan.getByRole("group", { name: "Pinned", exact: true }).getByText("Unknown backend").waitFor();
    await yuba.plan.getByRole("group", { name: "Current", exact: true }).getByText("1 to add").waitFor();
    await yuba.button("Pin").click();
    await yuba.button("Proposals 5/5").click();
    await yuba.page.getByRole("switch", { name: "store-plugins" }).click();
    await yuba.settled("stale");
    await yuba.page.reload();
    await yuba.button("Proposals 4/5").waitFor();
    await yuba.plan
      .getByText(/Switch on the proposal store-plugins/)
      .first()
      .waitFor();
  },
);
