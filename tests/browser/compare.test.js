// Pinning a plan, and setting another beside it.

import assert from "node:assert/strict";
import { visit } from "./suite.js";
import { compareUpstreams } from "./views.js";

const gist = (yuba, text) => yuba.plan.locator(".gist", { hasText: text }).waitFor();
const side = (yuba, name) => yuba.plan.getByRole("group", { name, exact: true });
const rows = (yuba, kind) => yuba.plan.locator(`[data-difference="${kind}"] > summary > code`).allTextContents();

const config = (resources) =>
  Object.entries(resources)
    .map(([name, body]) => `resource "aws_vpc" "${name}" {\n${body}\n}\n`)
    .join("");

visit(
  "outputs are counted apart, and on a phone a badge leaves the diff its width",
  async (yuba) => {
    await compareUpstreams(yuba);
    await gist(yuba, "Resources: 2 only in Current, 2 the same. Outputs: 1 only in Current, 2 the same.");
    const pair = yuba.plan.locator(".pair").first();
    const [heading, badge] = [await pair.locator("summary").boundingBox(), await pair.locator(".badge").boundingBox()];
    assert.ok(badge.y + badge.height <= heading.y + heading.height);
    assert.equal((await pair.locator(".sides").boundingBox()).width, heading.width);
  },
  { viewport: { width: 390, height: 800 } },
);

visit("an edit shows what is added, gone, and has another action or other values", async (yuba) => {
  await yuba.open();
  await yuba.button("Start empty").click();
  const [first, second] = ['cidr_block = "10.0.0.0/16"', 'cidr_block = "10.1.0.0/16"'];
  await yuba.write(config({ old: first }));
  await yuba.settled();
  await yuba.apply();
  await yuba.write(config({ old: second, same: first, leaves: first, varies: first }));
  await yuba.settled();
  await yuba.button("Pin").click();
  await gist(yuba, "The two plans make the same changes.");

  await yuba.write(config({ same: first, arrives: first, varies: 'cidr_block = "10.2.0.0/16"' }));
  await gist(
    yuba,
    "Resources: 1 only in Current, 1 only in Pinned, 1 with another action, 1 with other values, 1 the same.",
  );
  assert.deepEqual(await rows(yuba, "only in Current"), ["aws_vpc.arrives"]);
  assert.deepEqual(await rows(yuba, "only in Pinned"), ["aws_vpc.leaves"]);
  assert.deepEqual(await rows(yuba, "other action"), ["aws_vpc.old"]);
  const marked = await yuba.plan.locator('[data-difference="other values"] .differs').allTextContents();
  assert.match(marked.join("|"), /^[^|]*10\.0\.0\.0[^|]*\|[^|]*10\.2\.0\.0[^|]*$/);
  const [left, right] = [await side(yuba, "Pinned").boundingBox(), await side(yuba, "Current").boundingBox()];
  assert.ok(left.y === right.y && left.x < right.x);

  await yuba.write("resource {");
  await gist(yuba, "Only the current plan fails");
  await yuba.button("Pin").click();
  await yuba.graph.waitFor();
  assert.equal(await yuba.plan.locator(".comparison").count(), 0);
});

visit(
  "an address sets up a comparison that follows the files, stacked on a phone",
  async (yuba) => {
    await yuba.page.goto(`${yuba.url}?pin-upstream=stale`);
    await gist(yuba, "the same changes");
    assert.match(await side(yuba, "Pinned").innerText(), /Upstream values: stale/);
    assert.match(await side(yuba, "Current").innerText(), /Upstream values: planned/);
    await yuba.button("Change the range").click();
    await yuba.button("Plan").click();
    await gist(yuba, /\d+ only in Current/);
    assert.match(await side(yuba, "Pinned").innerText(), /[1-9]\d* to destroy/);
    const [top, bottom] = [await side(yuba, "Pinned").boundingBox(), await side(yuba, "Current").boundingBox()];
    assert.ok(top.x === bottom.x && top.y < bottom.y);
    const apply = await yuba.button("Apply").boundingBox();
    assert.ok(apply.x + apply.width <= 380);
    assert.equal(await yuba.page.evaluate(() => document.documentElement.scrollWidth), 390);
  },
  { viewport: { width: 390, height: 844 } },
);

visit("a proposal is compared with OpenTofu, which refuses it", async (yuba) => {
  await yuba.page.goto(`${yuba.url}?scenario=examples/ignore-drift.case&pin-proposals=none`);
  await gist(yuba, "Only the pinned plan fails");
  assert.match(await side(yuba, "Pinned").innerText(), /Proposals: none.*ignore_drift/s);
  assert.match(await side(yuba, "Current").innerText(), /Proposals: all/);
});

visit("a comparison that the address misspells says so, and the plan still shows", async (yuba) => {
  await yuba.page.goto(`${yuba.url}?pin-upstream=stal`);
  await yuba.settled();
  await yuba.page.getByText("The comparison in this address cannot be set up.").waitFor();
});
