// The top bar, notices, and how the panes share the screen.

import assert from "node:assert/strict";
import { visit } from "./suite.js";

const PHONE = { viewport: { width: 390, height: 800 } };

async function openExample(yuba, title) {
  await yuba.button("Learn").click();
  await yuba.button("Examples").click();
  await Promise.all([yuba.page.waitForEvent("load"), yuba.page.getByRole("link", { name: title }).click()]);
  await yuba.settled();
}

visit("every example opens from the top bar without errors, and one's own work stays", async (yuba) => {
  await yuba.open();
  await yuba.button("Start empty").click();
  await yuba.write('resource "terraform_data" "mine" {}');
  await yuba.settled();
  for (const [title, subject] of [
    ["Unknown inputs", /variable/],
    ["Deferred changes", /count|for_each/],
    ["Policy", /resource/],
    ["Conditional resources", /\b(if|enabled) += /],
    ["Write-only values", /ephemeral/],
    ["Ignoring drift", /ignore_drift/],
    ["Coupled attributes", /engine_version/],
  ]) {
    await openExample(yuba, title);
    assert.match(await yuba.text(), subject);
    assert.equal(await yuba.page.locator(".notice.error").count(), 0, title);
  }
  await openExample(yuba, "Three statefiles");
  assert.match(await yuba.text(), /"mine"/);
});

visit("a proposal that is off stays off after a reload, and its error leads to the switch", async (yuba) => {
  const toggle = yuba.page.getByRole("switch", { name: "unknown-inputs" });
  await yuba.open();
  await yuba.button("Change the range").click();
  await yuba.settled();
  assert.equal(await yuba.plan.getByText("Proposal unknown-inputs").count(), 2);

  await yuba.button("Proposals 5/5").click();
  await yuba.button("All off").click();
  await yuba.settled("stale");
  await yuba.page.reload();
  await yuba.settled("partial");
  assert.ok(await yuba.button("Proposals 0/5").isVisible());
  assert.match(await yuba.plan.innerText(), /Switch on the proposal unknown-inputs/);

  await yuba.plan.getByRole("button", { name: "Show the switch" }).first().click();
  assert.ok(await toggle.evaluate((input) => input === document.activeElement));
  await toggle.check();
  await yuba.button("Close").click();
  await yuba.settled();
  assert.ok(await yuba.button("Proposals 1/5").isVisible());
});

visit("work that was saved without proposals opens with all of them on", async (yuba) => {
  await yuba.open("scenarios/small.case");
  await yuba.write('resource "terraform_data" "older" {}');
  await yuba.settled();
  await yuba.page.evaluate(() => {
    const key = localStorage.key(0);
    const saved = JSON.parse(localStorage.getItem(key));
    saved.project.proposals = undefined;
    localStorage.setItem(key, JSON.stringify(saved));
  });
  await yuba.page.reload();
  await yuba.settled();
  assert.match(await yuba.text(), /older/);
  assert.ok(await yuba.button("Proposals 5/5").isVisible());
});

visit("a wide graph stays legible, data sources are read, and a notice covers nothing", async (yuba) => {
  await yuba.open("scenarios/wide.case");
  await yuba.apply();
  const pixels = await yuba.graph
    .locator(".node .label")
    .first()
    .evaluate((text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a);
  assert.ok(pixels >= 9.5, `labels are ${pixels} px high`);
  assert.ok((await yuba.nodes()).includes("data.aws_caller_identity.me in root module: read"));
  const [plan, notice] = [await yuba.plan.boundingBox(), await yuba.page.locator(".notice").boundingBox()];
  assert.ok(plan.y + plan.height <= notice.y);
});

visit(
  "on a phone, an error from the Cloud form leaves the form in view",
  async (yuba) => {
    await yuba.open("scenarios/wide.case");
    await yuba.button("Plan").click();
    await yuba.apply();
    await yuba.button("Dismiss").click();
    await yuba.button("Cloud").click();
    await yuba.plan.getByRole("button", { name: "aws_instance.web" }).click();
    await yuba.plan.getByLabel("Attribute").fill("instance_type");
    const value = yuba.plan.getByLabel("New value");
    await value.fill("t3.large");
    await value.evaluate((input) => input.scrollIntoView(false));
    await value.press("Enter");
    await yuba.page.getByText("The cloud is unchanged").waitFor();
    const isOnTop = await value.evaluate((input) => {
      const { x, y, width, height } = input.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2) === input;
    });
    assert.ok(isOnTop);
  },
  PHONE,
);
