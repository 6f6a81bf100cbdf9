// Export: the page and the command give the same bytes, Mermaid draws them, and they hold no secret.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { inflateSync } from "node:zlib";
import { site, visit } from "./suite.js";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const YUBA = process.env.YUBA ?? fromRoot("target/debug/yuba");
const ODD = fromRoot("tests/browser/scenarios/export-odd.case");
const SECRETS = fromRoot("tests/browser/scenarios/export-secrets.case");
const scratch = mkdtempSync(join(tmpdir(), "yuba-export-"));
after(() => rmSync(scratch, { recursive: true }));

const command = (...words) => execFileSync(YUBA, words, { encoding: "utf8" });
const linkIn = (markdown) => markdown.match(/^\[Open this example in Yuba\]\((\S+)\)\./m)[1];
const diagramsIn = (markdown) => [...markdown.matchAll(/^```mermaid\n(.*?)\n```$/gms)].map((match) => match[1]);

function written(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

function render(file) {
  const markdown = command("scenario", "render", file, `-svg=${join(scratch, "graph.svg")}`, `-url=${site.url}`);
  return { markdown, svg: readFileSync(join(scratch, "graph.svg"), "utf8") };
}

async function exported(yuba) {
  await yuba.button("Export for an RFC").click();
  await yuba.button("Copy for RFC").click();
  await yuba.page.getByText("Copied.").waitFor();
  const saving = yuba.page.waitForEvent("download");
  await yuba.page.getByRole("link", { name: "Download the graph as SVG" }).click();
  const svg = readFileSync(await (await saving).path(), "utf8");
  return { markdown: await yuba.page.evaluate(() => navigator.clipboard.readText()), svg };
}

/** Answers a function from a diagram to the labels that Mermaid draws for it. */
async function loadMermaid({ page }) {
  await page.addScriptTag({ path: fromRoot("node_modules/mermaid/dist/mermaid.min.js") });
  return (diagram) =>
    page.evaluate(async (text) => {
      document.body.innerHTML = "";
      document.body.innerHTML = (await mermaid.render("diagram", text)).svg;
      return [...document.querySelectorAll(".node, .cluster-label")].map((label) => label.textContent);
    }, diagram);
}

const three = readFileSync(fromRoot("static/examples/three-tier.case"), "utf8");
const PINNED = written("pinned.case", `${three}-- $ pin -upstream=stale --\nas <it> is\n`);

for (const [name, file] of Object.entries({ "odd text": ODD, secrets: SECRETS, "a pinned stack": PINNED })) {
  visit(
    `the page and the command export the same bytes, with ${name}`,
    async (yuba) => {
      site.extras.set("exported.case", readFileSync(file));
      await yuba.open("exported.case");
      if (file === PINNED) await yuba.page.locator(".comparison").waitFor();
      assert.deepEqual(await exported(yuba), render(file));
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  );
}

visit("the link back opens the same comparison", async (yuba) => {
  const { markdown } = render(PINNED);
  assert.match(markdown, /### Pinned plan: as \\<it\\> is\n.*-upstream=stale.*### Current plan\n/s);
  await yuba.page.goto(linkIn(markdown));
  await yuba.page.locator(".comparison").waitFor();
  await yuba.button("Export for an RFC").click();
  const plans = (text) => text.slice(text.indexOf("### Configuration"), text.indexOf("[Open this"));
  const unlabelled = markdown.replace(/(?<=^### Pinned plan): .*/m, "");
  assert.equal(plans(await yuba.page.getByLabel("Markdown").inputValue()), plans(unlabelled));
  assert.doesNotMatch(markdown, /current plan alone/);
  assert.match(render(fromRoot("static/gallery/ignore-drift.case")).markdown, /It opens on the current plan alone/);
});

visit("no secret is in the Markdown, the SVG or the link back, which still plans", async (yuba) => {
  const { markdown, svg } = render(SECRETS);
  const link = inflateSync(Buffer.from(linkIn(markdown).split("#share=1.")[1], "base64url")).toString();
  assert.doesNotMatch(markdown + svg + link, /CANARY/);
  assert.ok(markdown.includes('jsonencode({ token = var.token, salt = "(sensitive value)" })'));
  assert.ok(markdown.includes('name = "orders"\npassword = "(sensitive value)"\n'));
  assert.match(markdown, /It starts from an empty cloud/);

  const stored = 'resource "aws_db_instance" "a" {\ninstance_class = "db.t3.micro"\npassword = "CANARY"\n}\n';
  const broken = `${stored}resource "aws_vpc" {}\n`;
  for (const text of [`${stored}-- $ apply --\n`, broken]) {
    const { markdown } = render(written("literal.case", `-- main.tf --\n${text}`));
    const link = inflateSync(Buffer.from(linkIn(markdown).split("#share=1.")[1], "base64url"));
    assert.doesNotMatch(markdown + link, /CANARY/);
  }

  await yuba.page.goto(linkIn(render(written("plain.case", `-- main.tf --\n${stored}`)).markdown));
  await yuba.settled();
  assert.deepEqual(await yuba.nodes(), ["aws_db_instance.a in root module: create"]);
});

visit("Mermaid draws every label as it was typed", async (yuba) => {
  const draw = await loadMermaid(yuba);
  await assert.rejects(draw('flowchart LR\n  n0["a["b"]"]'), /Parse error/);

  const { markdown } = render(ODD);
  const condition = readFileSync(ODD, "utf8")
    .match(/enabled = (.*?\))\n {2}}/s)[1]
    .replace(/\s+/g, " ");
  const labels = await draw(diagramsIn(markdown)[0]);
  for (const label of [
    "var._under_",
    "terraform_data.__日本語__ (+)",
    "terraform_data.end (+), 8 instances",
    `terraform_data.off, disabled by ${condition}`,
  ]) {
    assert.ok(labels.includes(label), `${label} is not among ${labels.join("\n")}`);
  }

  const folder = join(scratch, "odd");
  mkdirSync(folder);
  writeFileSync(join(folder, "main.tf"), readFileSync(ODD, "utf8").split("-- main.tf --\n")[1]);
  const ofCommand = await draw(command(`-chdir=${folder}`, "graph", "-format=mermaid"));
  assert.ok(
    ofCommand.includes("terraform_data.__日本語__") && ofCommand.length === labels.length,
    ofCommand.join("\n"),
  );

  const units = ["end", 'a"b[c]', "`t`#1;<b>&", "1. 网络", "- _x_", "direction TB", "style a"];
  const files = units.map(
    (unit) => `-- ${unit}/terragrunt.hcl --\n-- ${unit}/main.tf --\nresource "terraform_data" "a" {}\n`,
  );
  const drawn = await draw(diagramsIn(render(written("units.case", files.join(""))).markdown)[0]);
  assert.deepEqual(drawn.filter((label) => label !== "terraform_data.a (+)").sort(), units.sort());
});

visit("text stays text in the Markdown and in the SVG, which refers to nothing outside", async ({ page }) => {
  const { markdown, svg } = render(ODD);
  const start = String.raw`## Odd \<b\>text\</b\> \& \*stars\*

Prose with ${"`code`"}, \<img src=x\> and \[a link\](x). See <https://example.com/a_b>.
1\. not a list
- a list item
`;
  assert.equal(markdown.slice(0, start.length), start);
  assert.match(markdown, /^`{5}hcl\n.*^`{5}\n.*^`{8}diff\n.*^`{8}\n/ms);
  const { elements, titles } = await page.evaluate((text) => {
    const all = [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("*")];
    const titles = all.filter((each) => each.localName === "title").map((each) => each.textContent);
    return { elements: [...new Set(all.map((each) => each.localName))].sort(), titles };
  }, svg);
  assert.deepEqual(elements, ["defs", "g", "marker", "path", "rect", "style", "svg", "text", "title"]);
  assert.ok(titles.some((title) => title.includes("<i>#;&lt;")));
  assert.doesNotMatch(svg, /href|@import|url\([^#]/);
});
