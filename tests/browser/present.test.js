// Presenting: slides, captions, edited lines and keys.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";
import { presenter, slide } from "./views.js";

const TALK = "?scenario=examples/talk.case";
const edited = (yuba) => yuba.code.locator(".cm-line:has(.code-lit)").allTextContents();
const codeSize = (yuba) => yuba.code.evaluate((code) => Number.parseFloat(getComputedStyle(code).fontSize));

visit(
  "a talk starts at its first step, and a clicker's keys go through it",
  async (yuba) => {
    await yuba.page.goto(yuba.url + TALK);
    await yuba.settled();
    const usual = await codeSize(yuba);
    await yuba.button("Present").click();
    await slide(yuba, null, /A network and a subnet.*2 to add/s);
    assert.ok((await codeSize(yuba)) > usual * 1.2);
    assert.equal(await yuba.page.locator(".bar, .timeline").count(), 0);
    assert.deepEqual(await edited(yuba), []);

    // The apply plays by itself, under the same caption.
    await slide(yuba, "ArrowRight", /A network and a subnet.*Done: 2 added/s);
    await slide(yuba, "Space", /A tag changes in place.*1 line written, 0 removed.*1 to change/s);
    assert.deepEqual(await edited(yuba), ['  tags       = { Team = "shop" }']);
    await yuba.graph.locator(".node").first().click();
    await slide(yuba, "ArrowRight", /Done: 0 added, 1 changed/);
    await slide(yuba, "PageDown", /One digit.*1 line written, 1 removed.*2 to destroy/s);
    assert.deepEqual(await edited(yuba), ['  cidr_block = "10.1.0.0/16"']);
    await slide(yuba, "PageUp", /Done: 0 added, 1 changed/);
    await slide(yuba, "ArrowLeft", /A tag changes in place.*1 to change/s);

    await yuba.page.keyboard.press("2");
    await yuba.plan.waitFor({ state: "hidden" });
    await yuba.page.keyboard.press("2");
    await yuba.plan.waitFor();

    assert.equal(new URL(yuba.page.url()).search, `${TALK}&present`);
    await yuba.page.keyboard.press("Escape");
    await yuba.page.getByRole("region", { name: "Timeline" }).getByText("5 steps so far").waitFor();
    assert.equal(new URL(yuba.page.url()).search, TALK);
    assert.equal(await codeSize(yuba), usual);
    assert.ok((await yuba.text()).includes("10.1.0.0"));
  },
  { viewport: { width: 1920, height: 1080 } },
);

visit("the edited file opens at its change, and the last slide can be typed in", async (yuba) => {
  const filler = "# A line\n".repeat(200);
  const files = (value) => `-- z.tf --\n${filler}locals { a = ${value} }\n`;
  site.extras.set("far.case", `-- main.tf --\n${files(1)}-- $ plan --\n${files(2)}-- $ plan --\n`);
  await yuba.page.goto(`${yuba.url}?scenario=far.case&present`);
  await slide(yuba, null, /1 \/ 3/);
  await slide(yuba, "ArrowRight", /z\.tf: 1 line written/);
  await yuba.page.waitForFunction(() => {
    const line = document.querySelector(".code-lit")?.getBoundingClientRect();
    return line && line.top > 0 && line.bottom < document.querySelector(".code").getBoundingClientRect().bottom;
  });
  await slide(yuba, "End", /3 \/ 3/);
  await yuba.write("# a");
  await yuba.page.keyboard.press("ArrowLeft");
  await yuba.page.keyboard.type("1 ");
  assert.equal(await yuba.text(), "# 1 a");
  await slide(yuba, "PageUp", /2 \/ 3/);
});

visit("the end of a talk is not shown while it opens", async (yuba) => {
  await yuba.page.addInitScript(() => {
    window.seen = new Set();
    new MutationObserver(() => {
      const code = document.querySelector(".code");
      if (code?.checkVisibility({ opacityProperty: true }))
        window.seen.add(code.textContent.match(/10\.\d\.0\.0/)?.[0]);
    }).observe(document, { subtree: true, childList: true, attributes: true });
  });
  await yuba.page.goto(`${yuba.url}${TALK}&present`);
  await slide(yuba, null, /A network and a subnet.*2 to add/s);
  assert.deepEqual(await yuba.page.evaluate(() => [...window.seen].filter(Boolean)), ["10.0.0.0"]);
});

visit(
  "on a phone, a talk opens on the plan and marks its tab",
  async (yuba) => {
    await yuba.page.goto(`${yuba.url}${TALK}&present`);
    await yuba.plan.waitFor();
    assert.deepEqual(await yuba.page.locator(".pane-tabs [aria-pressed=true]").allInnerTexts(), ["Plan"]);
  },
  { viewport: { width: 390, height: 760 } },
);

visit("a comparison is the last slide, and a missing scenario gets the page's own error", async (yuba) => {
  await yuba.page.goto(`${yuba.url}?pin-upstream=stale&present`);
  await slide(yuba, null, /stack apply/);
  await slide(yuba, "End", /2 \/ 2/);
  await yuba.plan.getByRole("group", { name: "Pinned", exact: true }).waitFor();

  await yuba.page.goto(`${yuba.url}?scenario=missing.case&present`);
  await yuba.page.getByRole("alert").waitFor();
  await yuba.button("Learn").waitFor();
  assert.equal(await presenter(yuba).count(), 0);
});
