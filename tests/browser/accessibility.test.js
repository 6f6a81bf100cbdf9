// axe-core on every view, light and dark; overflow on a phone and a projector; the keyboard; and reduced motion.

import assert from "node:assert/strict";
import axe from "axe-core";
import { visit } from "./suite.js";
import { TOURS } from "./views.js";

async function violations(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const found = await page.evaluate(async () => (await axe.run({ resultTypes: ["violations"] })).violations);
  return found
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary.replace(/.*\n/, "")}`),
    );
}

/** Runs in the page. What makes the page scroll sideways, or is cut off where no scrolling would reveal it. */
function overflowing() {
  const isCutOff = (element) => {
    const { left, right } = element.getBoundingClientRect();
    for (let parent = element.parentElement; parent !== document.body; parent = parent.parentElement) {
      const { overflowX, textOverflow } = getComputedStyle(parent);
      if (/auto|scroll/.test(overflowX) || textOverflow === "ellipsis") return false;
      if (overflowX !== "visible" && right > parent.getBoundingClientRect().right + 1) return true;
    }
    return left < -1 || right > innerWidth + 1;
  };
  const cutOff = [...document.body.querySelectorAll(":not(svg *, .cm-editor *)")]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }) && element.clientWidth > 1)
    .filter(isCutOff);
  const scrolls = [document.documentElement, ...document.querySelectorAll("dialog[open]")].filter(
    (element) => element.scrollWidth > element.clientWidth,
  );
  return [...cutOff, ...scrolls].map((element) => `overflow of ${element.cloneNode().outerHTML.slice(0, 100)}`);
}

for (const [name, tour] of Object.entries(TOURS)) {
  for (const viewport of [
    { width: 390, height: 844 },
    { width: 1920, height: 1080 },
  ]) {
    const check = async (yuba) => {
      const faults = new Map();
      const note = (view, found) => found.map((fault) => faults.has(fault) || faults.set(fault, view));
      await tour(yuba, async (view) => {
        note(view, await yuba.page.evaluate(overflowing));
        for (const colorScheme of ["light", "dark"]) {
          await yuba.page.emulateMedia({ colorScheme });
          note(`${view}, ${colorScheme}`, await violations(yuba.page));
        }
      });
      assert.ok(faults.size === 0, [...faults].map(([fault, view]) => `${view}: ${fault}`).join("\n"));
    };
    visit(`${name}: no serious violation or overflow at ${viewport.width} px`, check, {
      viewport,
      reducedMotion: "reduce",
    });
  }
}

visit("the keyboard alone edits, applies and resets, and shows where it is at every stop", async (yuba) => {
  const { keyboard } = yuba.page;
  const unmarked = new Set();
  async function tabTo(target) {
    for (let stops = 0; !(await target.evaluate((element) => element === document.activeElement)); stops++) {
      assert.ok(stops < 200, `Tab never reaches ${target}`);
      // In the editor, Tab indents unless Escape comes first.
      if (await yuba.code.evaluate((code) => code === document.activeElement)) await keyboard.press("Escape");
      await keyboard.press("Tab");
      const stop = await yuba.page.evaluate(() => {
        const element = document.activeElement;
        // The editor has its caret, and the graph's shapes draw their own ring.
        const isMarked =
          element.matches("body, .cm-content, svg *") || getComputedStyle(element).outlineStyle !== "none";
        return isMarked ? null : element.cloneNode().outerHTML;
      });
      if (stop) unmarked.add(stop);
    }
  }
  async function press(name) {
    await tabTo(yuba.button(name));
    await keyboard.press("Enter");
  }

  await yuba.open("scenarios/small.case");
  await tabTo(yuba.code);
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText('resource "terraform_data" "typed" {}');
  await yuba.plan.getByText("terraform_data.typed").first().waitFor();
  await yuba.settled();
  await press("Apply");
  await yuba.page.getByText("Applied:").waitFor();
  await press("More");
  await press("Packs");
  await yuba.page.getByRole("dialog").waitFor();
  await keyboard.press("Escape");
  assert.equal(await yuba.page.evaluate(() => document.activeElement.textContent), "More");
  await press("More");
  await press("Reset");
  await yuba.code.getByText("first").first().waitFor();
  assert.deepEqual([...unmarked], []);
});

visit("what moves stops when reduced motion is asked for", async (yuba) => {
  const moving = () =>
    yuba.page
      .locator("body *")
      .evaluateAll(
        (elements) =>
          elements
            .map((element) => getComputedStyle(element))
            .filter((style) => style.animationName !== "none" || style.transitionDuration !== "0s").length,
      );
  await yuba.open();
  assert.ok((await moving()) > 0);
  await yuba.page.emulateMedia({ reducedMotion: "reduce" });
  assert.equal(await moving(), 0);
});
