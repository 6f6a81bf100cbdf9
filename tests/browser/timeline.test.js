// Stepping through a scenario, through what was done since, and through each apply.

import assert from "node:assert/strict";
import { visit } from "./suite.js";

const bar = (yuba) => yuba.page.getByRole("region", { name: "Timeline" });

async function caption(yuba) {
  await bar(yuba).and(yuba.page.locator("[aria-busy=false]")).waitFor();
  return bar(yuba).locator(".caption").textContent();
}

async function press(yuba, key) {
  await bar(yuba).getByRole("slider").press(key);
  return caption(yuba);
}

async function stepTo(yuba, pattern, key = "ArrowRight") {
  for (let tries = 0; tries < 60; tries++) {
    const text = await press(yuba, key);
    if (pattern.test(text)) return text;
  }
  assert.fail(`no moment matches ${pattern}`);
}

const progress = (yuba, state) => yuba.nodes(`.node[data-progress=${state}]`);
const values = async (yuba) => (await yuba.graph.locator(".edge-value").allTextContents()).join(" ");
const stored = (yuba) => yuba.page.evaluate(() => Object.values(localStorage).join());
const places = (yuba) =>
  yuba.graph.locator(".node .box").evaluateAll((all) => all.map((box) => JSON.stringify(box.getBoundingClientRect())));

visit("an apply is stepped through, unknowns become values, and no node moves", async (yuba) => {
  await yuba.open();
  assert.match(await press(yuba, "Home"), /Step 1 of 1 stack apply\. Plan: \d+ to add/);
  const unknown = () => yuba.graph.locator(".edge.unknown").count();
  const [before, atFirst] = [await places(yuba), await unknown()];
  assert.ok(atFirst > 0);

  await stepTo(yuba, /Creating aws_vpc\.main in network/);
  assert.deepEqual(await progress(yuba, "running"), ["aws_vpc.main in network: create"]);
  assert.doesNotMatch(await values(yuba), /vpc-/);
  await press(yuba, "ArrowRight");
  assert.match(await values(yuba), /vpc-/);
  assert.ok((await unknown()) > 0 && (await unknown()) < atFirst);
  assert.deepEqual(await places(yuba), before);
  await yuba.button("State").click();
  assert.match(await yuba.plan.innerText(), /aws_vpc\.main/);
  assert.doesNotMatch(await yuba.plan.innerText(), /aws_db_instance/);

  assert.doesNotMatch(await stepTo(yuba, /Done: \d+ added/), /elsewhere/);
  assert.equal(await unknown(), 0);
  assert.deepEqual(await places(yuba), before);
  assert.match(await yuba.plan.innerText(), /aws_db_instance/);
  assert.match(await press(yuba, "ArrowRight"), /^Now/);
});

visit("the past does not speak of the present, and values lie inside their nodes", async (yuba) => {
  await yuba.open();
  await yuba.button("Change the range").click();
  await yuba.graph.locator(".node.replace").first().waitFor();
  await yuba.apply();
  const present = yuba.page.getByText(/all applied|^Applied: /).and(yuba.page.locator(".guide *, .notice *"));
  await present.nth(1).waitFor();
  await stepTo(yuba, /Done: 4 added/, "ArrowLeft");
  assert.equal(await present.count(), 0);
  const boxes = (await places(yuba)).map((box) => JSON.parse(box));
  const labels = await yuba.graph
    .locator(".edge-value")
    .evaluateAll((all) => all.map((label) => label.getBoundingClientRect().toJSON()));
  const holds = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
  assert.ok(labels.length > 0 && labels.every((label) => boxes.some((box) => holds(box, label))));
  await yuba.button("Now").click();
  await yuba.page.getByText("all applied").waitFor();
});

visit("a failed operation shows, what it feeds stays unknown, and a secret stays hidden", async (yuba) => {
  await yuba.open("scenarios/timeline.case");
  assert.match(await press(yuba, "Home"), /Step 1 of 3 sim fail aws_subnet\.a/);
  await stepTo(yuba, /Creating aws_subnet\.a failed/);
  assert.match((await progress(yuba, "failed")).join(), /aws_subnet\.a/);
  await stepTo(yuba, /Stopped early: 2 added/);
  assert.equal(await yuba.graph.locator(".edge.unknown").count(), 1);
  assert.match(await values(yuba), /sensitive/);
  await stepTo(yuba, /Done: 1 added/);
  assert.match(await values(yuba), /subnet-/);
});

visit("what the person does joins the steps, and looking back changes nothing", async (yuba) => {
  await yuba.open("scenarios/timeline.case");
  await yuba.edit("main.tf", "10.0.1.0/24", "10.0.2.0/24");
  await yuba.settled();
  await yuba.apply();
  await yuba.edit("main.tf", "10.0.2.0/24", "10.0.3.0/24");
  await yuba.settled();
  const work = await stored(yuba);

  await yuba.button("Step back").click();
  assert.match(await caption(yuba), /^Step 4 of 4 Done: 1 added, 0 changed, 1 destroyed\.$/);
  assert.match(await yuba.text(), /10\.0\.2\.0/);
  assert.ok(await yuba.button("Apply").isDisabled());
  await stepTo(yuba, /Edited main\.tf\. Apply\. Plan: 1 to add/, "ArrowLeft");
  await press(yuba, "ArrowLeft");
  assert.match(await yuba.text(), /10\.0\.1\.0/);
  await yuba.write("gone");
  await yuba.button("Now").click();
  await yuba.settled();
  assert.match(await yuba.text(), /10\.0\.3\.0/);
  assert.equal(await stored(yuba), work);

  // The editor's own undo goes on from the present, too.
  await yuba.code.press("ControlOrMeta+z");
  assert.match(await yuba.text(), /10\.0\.2\.0/);

  await yuba.open("scenarios/timeline.case");
  assert.match(await press(yuba, "ArrowLeft"), /^Step 4 of 4 Done/);
});

visit("a change to the cloud is a step, and the past cannot be changed", async (yuba) => {
  await yuba.open("scenarios/timeline.case");
  await yuba.button("Cloud").click();
  const remove = async (address) => {
    const card = yuba.plan.locator(".card", { hasText: address });
    await card.locator("[aria-expanded]").first().click();
    await card.getByRole("button", { name: /^Delete/ }).click();
  };
  await remove("aws_subnet.a");
  await bar(yuba).getByText("4 steps").waitFor();
  assert.match(await press(yuba, "ArrowLeft"), /Deleted aws_subnet\.a from the cloud\. Plan: 1 to add[^.]*\.$/);
  const work = await stored(yuba);
  await remove("aws_vpc.main");
  await yuba.page.getByText("The past cannot be changed").waitFor();
  assert.equal(await stored(yuba), work);
});

visit("no step keeps the value of an ephemeral variable", async (yuba) => {
  await yuba.open("scenarios/timeline.case");
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  await yuba.editor.locator("input[type=password]").fill("hunter2");
  await yuba.edit("main.tf", "10.0.1.0/24", "10.0.2.0/24");
  await yuba.settled();
  await yuba.apply();
  assert.match(await stored(yuba), /"Apply"/);
  assert.doesNotMatch(await stored(yuba), /hunter2/);
});

visit("Play runs through the last apply by itself", async (yuba) => {
  await yuba.open("scenarios/timeline.case");
  await yuba.button("Play").click();
  await bar(yuba).getByText("Done: 1 added").waitFor();
  await yuba.button("Play").waitFor();
});
