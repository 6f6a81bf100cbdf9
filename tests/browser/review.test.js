// What a reviewer approves: unknown inputs, deferred changes, policies, and a stack's upstream values.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

async function open(yuba, text, freshness) {
  site.extras.set("review.case", text);
  await yuba.open("review.case", freshness);
}

/** Applies with these values, and answers with the notice. */
async function bind(yuba, values) {
  await yuba.button("Apply").click();
  const dialog = yuba.page.getByRole("dialog");
  for (const [name, value] of Object.entries(values)) await dialog.getByLabel(name).fill(value);
  await yuba.button("Bind and apply").click();
  await yuba.page.locator(".notice").waitFor();
  await yuba.settled();
  return yuba.page.getByRole("status").innerText();
}

const unknownSwitch = (yuba, name) => yuba.page.getByRole("switch", { name: `Plan ${name} as unknown` });

const SIZED = `-- main.tf --
variable "size" {
  type = number
  validation {
    condition     = var.size < 10
    error_message = "Too large."
  }
}
resource "terraform_data" "disk" { triggers_replace = var.size }
-- $ apply -var=size=1 --
`;

visit("a variable is planned as unknown, and one that turns out unchanged destroys nothing", async (yuba) => {
  await open(yuba, SIZED);
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  await unknownSwitch(yuba, "size").check();
  await yuba.settled();
  await yuba.page.reload();
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /Unbound: var\.size \(number\)/);
  assert.deepEqual(await yuba.nodes(".node.replace"), ["terraform_data.disk in root module: replace"]);

  // The value under Variables is offered.
  assert.match(await bind(yuba, {}), /0 added, 0 changed, 0 destroyed.*terraform_data\.disk was not replaced/s);
  assert.equal(await unknownSwitch(yuba, "size").isChecked(), false);
  assert.match(await yuba.plan.innerText(), /No changes/);
});

visit("a missing, ill-typed or invalid value is refused, and the plan still stands", async (yuba) => {
  await open(yuba, `${SIZED}-- $ plan -unknown=size --\n`);
  assert.equal(await unknownSwitch(yuba, "size").isChecked(), true);
  for (const [size, reason] of [
    ["", /size/],
    ["big", /number/],
    ["12", /Too large/],
  ]) {
    const notice = await bind(yuba, { size });
    assert.match(notice, /refused, and nothing was changed/);
    assert.match(notice, reason);
    assert.doesNotMatch(notice, /-var/);
  }
  assert.match(await bind(yuba, { size: "2" }), /1 added, 0 changed, 1 destroyed/);
  assert.equal(await yuba.editor.getByLabel("size", { exact: true }).inputValue(), "2");
});

visit("an unknown can be switched off after its variable is deleted", async (yuba) => {
  await open(yuba, `${SIZED}-- $ plan -unknown=size --\n`);
  await yuba.write('resource "terraform_data" "other" {}');
  await yuba.settled("stale");
  await unknownSwitch(yuba, "size").click();
  await yuba.settled();
});

visit("an unknown count is deferred, and after the apply it awaits another", async (yuba) => {
  await open(
    yuba,
    `-- main.tf --
variable "copies" { type = number }
resource "terraform_data" "copy" { count = var.copies }
-- $ plan -unknown=copies --
`,
  );
  assert.match(await yuba.plan.locator(".card.deferred").innerText(), /terraform_data\.copy.*var\.copies/s);
  assert.match((await yuba.nodes(".node.waiting")).join(), /terraform_data\.copy in root module: deferred/);
  assert.match(await yuba.graph.locator(".node.waiting").textContent(), /awaits var\.copies/);
  assert.match(await yuba.graph.locator(".edge.unknown").textContent(), /var\.copies to terraform_data\.copy/);
  assert.match(await bind(yuba, { copies: "2" }), /0 added.*deferred is now planned.*another Apply/s);
  await yuba.apply();
  assert.match(await yuba.page.getByRole("status").innerText(), /2 added/);
});

const GUARDED = `-- main.tf --
variable "access" { type = string }
resource "terraform_data" "fixed" { input = "private" }
resource "terraform_data" "chosen" { input = var.access }
-- rules.policy.hcl --
policy "private_only" {
  resource_type = "terraform_data"
  condition     = change.after.input == "private"
  error_message = "Keep it private."
}
-- $ plan -unknown=access --
`;

const card = (yuba, address) => yuba.plan.locator(".card", { has: yuba.page.getByText(address, { exact: true }) });
const node = (yuba, address) => yuba.graph.locator(".node", { hasText: address }).textContent();

visit("verdicts are on cards and nodes, and an undecided rule that turns out false stops the change", async (yuba) => {
  await open(yuba, GUARDED);
  assert.match(await yuba.plan.innerText(), /Policies\s+1 undecided, 1 pass/);
  assert.match(await yuba.plan.locator(".card.create", { hasText: "chosen" }).innerText(), /undecided\s+private_only/);
  assert.match(await node(yuba, "terraform_data.chosen"), /undecided/);
  assert.match(await node(yuba, "terraform_data.fixed"), /passes/);
  assert.match(await bind(yuba, { access: "public" }), /Keep it private/);
  await yuba.button("State").click();
  assert.equal(await card(yuba, "terraform_data.chosen").count(), 0);
});

visit("a plan that fails a policy is shown with its verdict, and cannot be applied", async (yuba) => {
  await open(yuba, GUARDED);
  await yuba.edit("main.tf", '"private"', '"public"');
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /A policy fails.*Keep it private/s);
  assert.match(await node(yuba, "terraform_data.fixed"), /fails/);
  assert.equal(await yuba.button("Apply").isDisabled(), true);
});

visit("a policy file is highlighted, and its errors are underlined", async (yuba) => {
  await open(yuba, GUARDED);
  await yuba.edit("rules.policy.hcl", "resource_type", "resource_typo");
  await yuba.settled("stale");
  assert.ok(await yuba.code.locator(".code-string").count());
  await yuba.code.locator(".cm-lintRange-error", { hasText: "resource_typo" }).first().waitFor();
});

const LINKED = `-- a/main.tf --
resource "terraform_data" "a" { triggers_replace = 1 }
output "id" { value = terraform_data.a.id }
output "token" {
  value     = join("-", ["hush", "hush"])
  sensitive = true
}
-- a/terragrunt.hcl --
-- b/main.tf --
variable "id" {}
variable "token" {}
resource "terraform_data" "b" {
  input            = var.token
  triggers_replace = var.id
}
output "echo" { value = var.token }
-- b/terragrunt.hcl --
dependency "a" {
  config_path  = "../a"
  mock_outputs = { id = "mock-id", token = "mock-token" }
}
inputs = { id = dependency.a.outputs.id, token = dependency.a.outputs.token }
`;

visit("stale and mock upstream values are labelled, never applied, and offered only for a stack", async (yuba) => {
  await open(yuba, `${LINKED}-- $ stack apply --\n-- $ stack plan -upstream=stale --\n`);
  await yuba.edit("a/main.tf", "= 1", "= 2");
  for (const [choice, replaced, isToday] of [
    [undefined, 1, true],
    ["Mock", 2, true],
    ["Planned", 2, false],
  ]) {
    if (choice) await yuba.button(choice).click();
    await yuba.settled();
    const text = await yuba.plan.innerText();
    assert.equal((await yuba.nodes(".node.replace")).length, replaced);
    assert.equal(/Today's behaviour.*Apply is off/s.test(text), isToday);
    assert.equal(text.includes("mock-id"), choice === "Mock");
    assert.equal(await yuba.button("Apply").isDisabled(), isToday);
  }
  await yuba.open("scenarios/small.case");
  assert.equal(await yuba.page.getByRole("group", { name: "Upstream values" }).count(), 0);
});

visit("a stack apply that stops says which units are done, and the next goes on", async (yuba) => {
  await open(
    yuba,
    `${LINKED.replace('"terraform_data" "b" {', '"random_pet" "pet" {}\nresource "terraform_data" "b" {')}-- $ sim fail b:random_pet.pet --\n`,
  );
  await yuba.button("Apply").click();
  await yuba.page.getByText("stopped early").waitFor();
  assert.match(await yuba.page.getByRole("status").innerText(), /Done: a\. Failed: b\./);
  await yuba.settled();
  await yuba.apply();
  assert.match(await yuba.plan.innerText(), /No changes/);
});

visit("a sensitive upstream output is nowhere in the page downstream", async (yuba) => {
  await open(yuba, LINKED.replace('output "echo"', 'resource "random_pet" "pet" { keepers = { t = var.token } }\n$&'));
  const assertHidden = async () => {
    for (const tab of ["State", "Cloud", "Changes"]) {
      await yuba.button(tab).click();
      const folded = yuba.plan.locator(".card > [aria-expanded=false]");
      while (await folded.count()) await folded.first().click();
      assert.ok(!(await yuba.page.content()).includes("hush-hush"), tab);
    }
  };
  assert.match(await card(yuba, "random_pet.pet").innerText(), /sensitive value/);
  await assertHidden();
  await yuba.apply();
  await assertHidden();
  await yuba.edit("b/main.tf", "var.token\n", '"plain"\n');
  await yuba.settled();
  await assertHidden();

  // Its objects and statefile outlive the unit's configuration.
  await yuba.button("Folder b").click();
  await yuba.button("Delete").click();
  await yuba.plan.getByText("Left behind").waitFor();
  await assertHidden();
});

visit("one attribute is unknown, and the known rest cannot be overridden", async (yuba) => {
  await open(
    yuba,
    `-- main.tf --
variable "net" {
  type    = object({ name = string, cidr = string })
  default = { name = "main", cidr = "a" }
}
resource "terraform_data" "net" { input = var.net }
-- $ plan -unknown=net.cidr --
`,
  );
  assert.match(await yuba.plan.innerText(), /Unbound: var\.net\.cidr \(string\).*"main"/s);
  assert.match(await bind(yuba, { net: '{ name = "other", cidr = "b" }' }), /refused.*name/s);
  assert.match(await bind(yuba, { net: '{ name = "main", cidr = "b" }' }), /1 added/);
  assert.match(await yuba.plan.innerText(), /No changes/);
});

visit("a value bound to an ephemeral variable is not saved", async (yuba) => {
  await open(
    yuba,
    `-- main.tf --
variable "token" { ephemeral = true }
resource "terraform_data" "any" {}
-- $ plan -unknown=token --
`,
  );
  assert.match(await bind(yuba, { token: "hush-hush" }), /1 added/);
  const saved = await yuba.page.evaluate(() => JSON.stringify({ ...localStorage }));
  assert.match(saved, /terraform_data/);
  assert.doesNotMatch(saved, /hush-hush/);
});

visit("a destroy names its object, and folds the other attributes", async (yuba) => {
  await open(yuba, '-- main.tf --\nresource "aws_vpc" "old" { cidr_block = "10.0.0.0/16" }\n-- $ apply --\n');
  await yuba.write("# Gone");
  await yuba.settled();
  const destroy = yuba.plan.locator(".card.destroy");
  assert.match(await destroy.innerText(), /id = "vpc-/);
  assert.doesNotMatch(await destroy.innerText(), /cidr_block/);
  await destroy.getByRole("button", { name: "Show all" }).click();
  assert.match(await destroy.innerText(), /cidr_block/);
});
