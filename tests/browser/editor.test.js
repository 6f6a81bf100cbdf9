// Completion, hover, definitions, the console and the form for variables.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const MAIN = [
  "# Größe 😀",
  'resource "aws_vpc" "main" {',
  '\tcidr_block = "10.0.0.0/16"',
  '\ttags       = { "😀é" = local.markup, Size = var.size }',
  "}",
  'locals { markup = "<img src=x>" }',
  'output "id" { value = aws_vpc.main.id }',
  'output "length" { value = nonsensitive(length(var.password)) }',
].join("\n");
const VARIABLES = `# 変数 😀
variable "size" {
  type        = number
  default     = 2
  description = "How <b>many</b>"
  validation {
    condition     = var.size < 10
    error_message = "At most nine."
  }
}
variable "password" {
  default   = "hunter2"
  sensitive = true
}`;
const crlf = (text) => `${text}\n`.replaceAll("\n", "\r\n");
site.extras.set("help.case", `-- main.tf --\n${crlf(MAIN)}-- variables.tf --\n${crlf(VARIABLES)}`);

async function open(yuba) {
  await yuba.open("help.case");
  await yuba.button("main.tf").click();
}

/** Moves the pointer to the last letter of some code. */
async function point(yuba, text) {
  const [x, y] = await yuba.code.evaluate((code, text) => {
    const letters = [];
    for (const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
      for (let at = 0; at < walker.currentNode.length; at++) letters.push([walker.currentNode, at]);
    }
    const [node, at] = letters[code.textContent.indexOf(text) + text.length - 1];
    const range = new Range();
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    const { left, top, height } = range.getBoundingClientRect();
    return [left + 2, top + height / 2];
  }, text);
  await yuba.page.mouse.move(x, y);
  return [x, y];
}

visit("completion writes a block from a pack, and Tab leaves the editor", async (yuba) => {
  await open(yuba);
  const { keyboard } = yuba.page;
  const choose = async (typed, name) => {
    await keyboard.type(typed);
    await yuba.editor.getByRole("option", { name }).first().click();
  };
  await yuba.code.click();
  await keyboard.press("ControlOrMeta+End");
  await choose("reso", /^resource/);
  await choose("aws_subn", /^aws_subnet$/);
  await keyboard.press("End");
  await keyboard.type(' "a" {\n');
  await keyboard.press("Control+Space");
  assert.match(await yuba.editor.getByRole("option").first().textContent(), /^vpc_idrequired/);
  await choose("", /^vpc_id/);
  await choose("aws_v", /^aws_vpc/);
  await choose("", /^main/);
  await keyboard.type(".i");
  await yuba.editor.getByRole("option", { name: /^id/, selected: true }).waitFor();
  // The list takes no key in its first moments.
  await yuba.page.waitForTimeout(200);
  await keyboard.press("Tab");
  assert.match(await yuba.text(), /resource "aws_subnet" "a" \{\n\s+vpc_id = aws_vpc.main.id\n\}/);
  await yuba.plan.getByText("aws_subnet.a").first().waitFor();
  await keyboard.press("Tab");
  assert.equal(await yuba.code.evaluate((code) => code === document.activeElement), false);
});

visit("hover shows values as text, origins and facts, and no secret", async (yuba) => {
  await open(yuba);
  const card = yuba.editor.locator(".help-card");
  for (const [code, shown] of [
    ["local.markup", '"<img src=x>"'],
    ["aws_vpc.main.id", /^aws_vpc.main.id string\(known after apply\)Gets its value at apply.$/],
    ["cidr_block", "forces replacement"],
    ["var.password", "(sensitive value)"],
    ["nonsensitive", "nonsensitive("],
  ]) {
    await yuba.page.mouse.move(0, 0);
    await card.waitFor({ state: "detached" });
    await point(yuba, code);
    await card.filter({ hasText: shown }).waitFor();
    assert.doesNotMatch(await card.innerHTML(), /<img|hunter2/);
  }
  await yuba.page.mouse.click(...(await point(yuba, "var.size")));
  await yuba.page.mouse.move(0, 0);
  await yuba.page.keyboard.press("ControlOrMeta+i");
  await card.filter({ hasText: "How <b>many</b>" }).waitFor();
  await yuba.editor.locator("[aria-live]", { hasText: "How <b>many</b>" }).waitFor({ state: "attached" });
  await yuba.page.keyboard.press("Escape");
  await card.waitFor({ state: "detached" });
});

visit("F12 and Ctrl-click go to a definition in another file", async (yuba) => {
  await open(yuba);
  const selected = (text) => yuba.page.waitForFunction((text) => getSelection().toString() === text, text);
  await yuba.page.mouse.click(...(await point(yuba, "var.size")));
  await yuba.page.keyboard.press("F12");
  await selected('variable "size"');
  await yuba.button("main.tf").click();
  await yuba.page.keyboard.down("ControlOrMeta");
  await yuba.page.mouse.click(...(await point(yuba, "var.password")));
  await yuba.page.keyboard.up("ControlOrMeta");
  await selected('variable "password"');
});

async function evaluate(yuba, text, shown) {
  await yuba.editor.getByLabel("Expression").fill(text);
  await yuba.page.keyboard.press("Enter");
  await yuba.editor.locator(".exchange").last().filter({ hasText: shown }).waitFor();
}

visit("the console evaluates planned values, within limits, and keeps a history", async (yuba) => {
  await open(yuba);
  await yuba.editor.locator("summary", { hasText: "Console" }).click();
  await evaluate(yuba, "cidrsubnet(aws_vpc.main.cidr_block, 8, var.size)", '"10.0.2.0/24"');
  await evaluate(yuba, "upper(var.password)", "(sensitive value)");
  await evaluate(yuba, "nonsensitive(var.password)", /nonsensitive.*\(sensitive value\)/);
  await evaluate(yuba, "type(var.size)", /\)numbera type$/);
  await evaluate(yuba, "var.sise", "Did you mean");
  await evaluate(yuba, "range(1e9)", "1024");
  await yuba.page.keyboard.press("ArrowUp");
  await yuba.page.keyboard.press("ArrowUp");
  assert.equal(await yuba.editor.getByLabel("Expression").inputValue(), "var.sise");
  await yuba.write("resource {");
  await evaluate(yuba, "local.markup", "from the last good plan");
});

visit("a stuck console delays no plan", async (yuba) => {
  await open(yuba);
  await yuba.editor.locator("summary", { hasText: "Console" }).click();
  await evaluate(yuba, "20 + 22", "42");
  await yuba.page.workers()[1].evaluate(() => {
    self.postMessage = () => {};
  });
  await yuba.editor.getByLabel("Expression").press("ArrowUp");
  await yuba.page.keyboard.press("Enter");
  await yuba.write('resource "terraform_data" "fresh" {}');
  await yuba.plan.getByText("terraform_data.fresh").first().waitFor();
  assert.ok(await yuba.editor.getByText("Evaluating…").isVisible());
});

visit("the console reads the chosen unit", async (yuba) => {
  await yuba.open();
  await yuba.editor.locator("summary", { hasText: "Console" }).click();
  await evaluate(yuba, "aws_vpc.main.id", '"vpc-');
  await yuba.button("Change the range").click();
  await evaluate(yuba, "aws_vpc.main.id", "gets its value at apply");
  await evaluate(yuba, "upper(aws_vpc.main.id)", "waits for aws_vpc.main.id");
  await yuba.editor.getByLabel("Console unit").selectOption("database");
  await evaluate(yuba, "var.vpc_id", /var.vpc_id.*gets its value at apply/);
  await evaluate(yuba, "var.password", "(ephemeral value)");
});

visit(
  "on a phone, the line being typed stays in sight when problems appear",
  async (yuba) => {
    await yuba.open();
    await yuba.button("Editor").click();
    await yuba.code.click();
    await yuba.page.keyboard.press("ControlOrMeta+End");
    await yuba.page.keyboard.type('resource "aws_s');
    await yuba.editor.locator(".problems .error").first().waitFor();
    await yuba.page.waitForFunction(() => {
      const box = (selector) => document.querySelector(selector).getBoundingClientRect();
      return box(".cm-activeLine").bottom <= box(".cm-scroller").bottom;
    });
  },
  { viewport: { width: 390, height: 800 } },
);

visit("the form shows a variable's type, description and refusal", async (yuba) => {
  await open(yuba);
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  const form = yuba.editor.locator(".variables");
  await form.getByText("number · How <b>many</b> · default 2").waitFor();
  assert.doesNotMatch(await form.innerHTML(), /hunter2/);
  assert.equal(await form.getByLabel("password", { exact: true }).getAttribute("type"), "password");
  for (const [value, refusal] of [
    ["12", /At most nine/],
    ["many", /number/],
  ]) {
    await form.getByLabel("size", { exact: true }).fill(value);
    await form.locator(".refusal", { hasText: refusal }).waitFor();
  }
});

visit("a write-only value and an applied upstream secret stay hidden", async (yuba) => {
  site.extras.set(
    "secrets.case",
    `-- up/terragrunt.hcl --
-- up/main.tf --
output "key" {
  value     = "hunter2"
  sensitive = true
}
-- down/terragrunt.hcl --
dependency "up" { config_path = "../up" }
inputs = { key = dependency.up.outputs.key }
-- down/main.tf --
variable "key" {}
variable "token" { default = "hunter2" }
resource "terraform_data" "copy" { input = base64encode(var.key) }
resource "aws_ssm_parameter" "token" {
  name             = "token"
  type             = "SecureString"
  value_wo         = var.token
  value_wo_version = 1
}
-- $ stack apply --
`,
  );
  await yuba.open("secrets.case");
  for (const name of ["Variables", "Console"]) await yuba.editor.locator("summary", { hasText: name }).click();
  assert.equal(await yuba.editor.getByLabel("token", { exact: true }).getAttribute("type"), "password");
  assert.doesNotMatch(await yuba.editor.locator(".variables").innerHTML(), /hunter2/);
  await yuba.editor.getByLabel("Console unit").selectOption("down");
  for (const text of ["var.key", "var.token", "terraform_data.copy", "terraform_data.copy.output"]) {
    await evaluate(yuba, text, `> ${text}`);
    const answer = await yuba.editor.locator(".exchange pre").last().textContent();
    assert.match(answer, /\(sensitive value\)/, text);
    assert.ok(!answer.includes("hunter2") && !answer.includes(btoa("hunter2")), answer);
  }
});

visit("while planning is paused, names are completed and nothing is evaluated", async (yuba) => {
  await yuba.page.goto(`${yuba.url}?scenario=help.case&paused`);
  await yuba.button("main.tf").click();
  await yuba.code.click();
  await yuba.page.keyboard.press("ControlOrMeta+End");
  await yuba.page.keyboard.type("locals { a = var.");
  await yuba.editor.getByRole("option", { name: /^size/ }).waitFor();
  await yuba.editor.locator("summary", { hasText: "Console" }).click();
  await evaluate(yuba, "var.size", "Nothing is planned yet");
});
