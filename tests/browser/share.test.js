// Links: making one, opening one, what they never hold, and embedding one. YUBA is the command, if not the debug build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { deflateSync, inflateSync } from "node:zlib";
import { Playground } from "./playground.js";
import { site, visit } from "./suite.js";
import { askWhy, changeTheRange, share } from "./views.js";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const pack = (content) => `#share=1.${deflateSync(JSON.stringify(content)).toString("base64url")}`;
const unpack = (link) => inflateSync(Buffer.from(link.split("#share=1.")[1], "base64url")).toString();
const SMALL = pack({ files: { "main.tf": 'resource "terraform_data" "sent" {}' } });
const stored = (yuba) => yuba.page.evaluate(() => ({ ...localStorage }));

async function linkOf(yuba) {
  const link = await share(yuba);
  await yuba.page.keyboard.press("Escape");
  return link;
}

/** As if pasted into this tab, where the browser alone would load nothing for another fragment. */
async function follow(yuba, link) {
  await Promise.all([yuba.page.waitForEvent("load"), yuba.page.goto(new URL(link, yuba.url).href)]);
}

async function asSomeoneElse(link, body) {
  const other = await site.visitor();
  await follow(other, link);
  await other.settled();
  await body(other);
  assert.deepEqual(other.faults, []);
  await other.page.context().close();
}

visit(
  "a link holds the files, steps, selection and proposals, and says that it holds whatever was typed",
  async (yuba) => {
    await changeTheRange(yuba);
    await yuba.apply();
    await yuba.button("Proposals 5/5").click();
    await yuba.page.getByLabel("ignore-drift").click();
    await yuba.page.keyboard.press("Escape");
    await yuba.button("Change the range").click();
    await askWhy(yuba);
    await yuba.settled();
    const link = await share(yuba);
    assert.match(await yuba.page.getByRole("dialog").innerText(), /holds whatever was typed/);
    await yuba.button("Copy Link").click();
    await yuba.page.getByText("Copied.").waitFor();
    assert.equal(await yuba.page.evaluate(() => navigator.clipboard.readText()), link);
    await yuba.page.keyboard.press("Escape");

    const why = (it) => it.page.getByRole("complementary", { name: "Selection" }).innerText();
    await asSomeoneElse(link, async (other) => {
      await other.button("Proposals 4/5").waitFor();
      assert.deepEqual(await other.nodes(), await yuba.nodes());
      assert.equal(await why(other), await why(yuba));
      assert.equal(await linkOf(other), link);
      const timeline = other.page.getByRole("region", { name: "Timeline" });
      await timeline.getByRole("slider").press("Home");
      await other.button("network/main.tf").click();
      await other.code.getByText("10.0.0.0/16").waitFor();
    });
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

visit(
  "a value entered for an ephemeral variable is not in the link, even once its declaration is gone",
  async (yuba) => {
    const plain = 'variable "plain" { default = "" }\nresource "terraform_data" "a" {}';
    await follow(yuba, pack({ files: { "main.tf": `variable "token" { ephemeral = true }\n${plain}` } }));
    await yuba.editor.locator("summary", { hasText: "Variables" }).click();
    await yuba.page.getByLabel("token", { exact: true }).fill("canary");
    await yuba.page.getByLabel("plain", { exact: true }).fill("ordinary");
    await yuba.write(plain);
    await yuba.settled();
    await yuba.apply();
    const content = unpack(await share(yuba));
    assert.match(content, /ordinary/);
    assert.doesNotMatch(content, /canary/);
    await yuba.page.getByText("Left out as ephemeral: var.token.").waitFor();
  },
);

visit("saved work survives someone's link, and edits to the link survive a reload", async (yuba) => {
  await changeTheRange(yuba);
  const [own, before] = [await yuba.text(), await stored(yuba)];
  await follow(yuba, SMALL);
  await yuba.plan.getByText("terraform_data.sent").first().waitFor();
  assert.deepEqual(await stored(yuba), before);
  await yuba.edit("main.tf", "sent", "edited");
  await yuba.page.reload();
  await yuba.plan.getByText("terraform_data.edited").first().waitFor();
  await yuba.button("Reset").click();
  await yuba.plan.getByText("terraform_data.sent").first().waitFor();
  await yuba.page.goBack();
  await yuba.button("Change the range").waitFor();
  await yuba.settled();
  assert.equal(await yuba.text(), own);
});

visit("a link that cannot be opened says why, and costs no work", async (yuba) => {
  await changeTheRange(yuba);
  const before = await stored(yuba);
  for (const [link, reason] of [
    [SMALL.slice(0, -9), "cut off or damaged"],
    ["#share", "cut off or damaged"],
    [SMALL.replace("=1.", "=2."), "from a newer Yuba"],
    [pack({ files: { "main.tf": " ".repeat(9 << 20) } }), "at most 8 MB unpacked"],
    [pack({ files: { "../main.tf": "" } }), "not a plain path"],
  ]) {
    await follow(yuba, link);
    assert.match(await yuba.page.getByRole("alert").innerText(), new RegExp(`link cannot be opened.*${reason}`, "s"));
  }
  assert.deepEqual(await stored(yuba), before);
  await yuba.page.getByRole("link", { name: "Open the example" }).click();
  await yuba.page.getByText("your work as you left it").waitFor();
});

visit("a project that is too large for a link says so, also while planning is paused", async (yuba) => {
  site.extras.set("large.case", `-- main.tf --\n-- noise.txt --\n${randomBytes(800_000).toString("base64")}\n`);
  await yuba.page.goto(`${yuba.url}?scenario=large.case&paused`);
  await yuba.button("Share").click();
  await yuba.page.getByRole("dialog").getByText("too large for a link").waitFor();
});

visit("statefiles that no step made stay out of the link", async (yuba) => {
  await changeTheRange(yuba);
  const { files, world } = JSON.parse(unpack(await share(yuba)));
  assert.match(world, /vpc-[0-9a-f]{8}/);
  // As after a drop: statefiles, and no step that made them.
  await follow(yuba, pack({ files, world }));
  await yuba.settled();
  assert.doesNotMatch(unpack(await linkOf(yuba)), /vpc-[0-9a-f]{8}/);
  await yuba.apply();
  assert.doesNotMatch(unpack(await share(yuba)), /vpc-[0-9a-f]{8}/);
  await yuba.page.getByText("The statefiles that you brought are left out").waitFor();
});

visit("markup in a link stays text", async (yuba) => {
  const tag = "<img class=planted src=x onerror=alert(1)>";
  const files = { [`${tag}.tf`]: `variable "v" {}\noutput "o" { value = var.v }` };
  const link = pack({ description: tag, files, variables: { v: tag }, selection: `?.:${tag}`, open_file: tag });
  for (const [address, where] of [
    [link, yuba.plan],
    [`?embed=plan,${encodeURIComponent(tag)}${link}`, yuba.page.locator(".notice")],
    [pack({ files: { [`../${tag}`]: "" } }), yuba.page.getByRole("alert")],
  ]) {
    await follow(yuba, address);
    await where.getByText(tag).first().waitFor();
    assert.equal(await yuba.page.locator(".planted, [onerror]").count(), 0);
  }
});

visit("the command's link opens in the page, which makes the same link again", async (yuba) => {
  const flags = [`-chdir=${fromRoot("examples/three-tier")}`, "share", "-proposals=unknown-inputs", `-url=${yuba.url}`];
  const link = execFileSync(process.env.YUBA ?? fromRoot("target/debug/yuba"), flags, { stdio: "pipe" })
    .toString()
    .trim();
  await follow(yuba, link);
  await yuba.settled();
  assert.ok((await yuba.nodes()).includes("terraform_data.network in net: create"));
  assert.equal(await linkOf(yuba), link);
});

visit("the dialog's HTML embeds the chosen panes, apart from saved work", async (yuba) => {
  await follow(yuba, SMALL);
  await share(yuba);
  await yuba.page.getByText("Embed in a page").click();
  await yuba.page.getByRole("checkbox", { name: "Graph" }).uncheck();
  site.extras.set("article.html", `<!doctype html>${await yuba.page.getByLabel("HTML", { exact: true }).inputValue()}`);
  await yuba.page.goto(`${yuba.url}article.html`);
  const frame = yuba.page.frameLocator("iframe");
  await frame.getByRole("region", { name: "Plan" }).getByText("terraform_data.sent").first().waitFor();
  assert.ok(await frame.getByRole("region", { name: "Editor" }).isVisible());
  assert.equal(await frame.getByRole("region", { name: "Graph" }).count(), 0);
  assert.equal(await frame.getByRole("button", { name: "Learn" }).count(), 0);

  await frame.locator(".cm-content").fill('resource "terraform_data" "tried" {}');
  await frame.getByRole("region", { name: "Plan" }).getByText("terraform_data.tried").first().waitFor();
  assert.deepEqual(await stored(yuba), {});
  const opening = yuba.page.context().waitForEvent("page");
  await frame.getByRole("link", { name: "Open in Yuba" }).click();
  const whole = new Playground(await opening, yuba.url);
  await whole.graph.locator(".node[aria-label*='terraform_data.tried']").waitFor();
});

visit(
  "an embedded scenario is shown as its author wrote it, and has tabs only for its panes",
  async (yuba) => {
    await changeTheRange(yuba);
    await follow(yuba, "?embed=plan,graph");
    await yuba.plan.getByText("No changes").first().waitFor();
    assert.deepEqual(await yuba.page.locator(".pane-tabs button").allTextContents(), ["Graph", "Plan"]);
    const timeline = yuba.page.getByRole("region", { name: "Timeline" });
    assert.equal(await timeline.count(), 0);
    await follow(yuba, "?embed=graph,timeline");
    await timeline.waitFor();
    assert.ok((await yuba.graph.isVisible()) && !(await yuba.page.locator(".pane-tabs").isVisible()));
  },
  { viewport: { width: 600, height: 700 } },
);

visit("an embed in a column of text shows its open file, a dozen lines, and the timeline if asked", async (yuba) => {
  await changeTheRange(yuba);
  await share(yuba);
  await yuba.page.getByText("Embed in a page").click();
  await yuba.page.getByRole("checkbox", { name: "Timeline" }).check();
  site.extras.set("column.html", `<!doctype html>${await yuba.page.getByLabel("HTML", { exact: true }).inputValue()}`);
  await yuba.page.setViewportSize({ width: 800, height: 1000 });
  await yuba.page.goto(`${yuba.url}column.html`);
  const frame = yuba.page.frameLocator("iframe");
  await frame.locator("[data-freshness=current]").first().waitFor();
  await frame.getByRole("region", { name: "Timeline" }).waitFor();
  const box = (selector) => frame.locator(selector).first().boundingBox();
  const [list, tab, code, line] = await Promise.all(
    [".files", ".file[aria-current]", ".cm-scroller", ".cm-line"].map(box),
  );
  assert.ok(tab.y >= list.y && tab.y + tab.height <= list.y + list.height);
  assert.ok(code.height >= 12 * line.height, `${code.height / line.height} lines`);
});
