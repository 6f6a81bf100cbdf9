// The language features, as the graph and the plan show them.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const DATABASE = `engine = "mysql"
  instance_class = "db.t4g.micro"
  allocated_storage = 20
  username = "app"
  skip_final_snapshot = true`;

async function open(yuba, text, steps = "") {
  site.extras.set("feature.case", `-- main.tf --\n${text}\n${steps}`);
  await yuba.open("feature.case");
}

async function unfold(yuba, tab, address) {
  await yuba.button(tab).click();
  const card = yuba.plan.locator(".card", { has: yuba.page.getByText(address, { exact: true }) });
  if (await card.locator("[aria-expanded=false]").count()) await card.locator("[aria-expanded]").click();
  return card;
}

async function setInCloud(yuba, address, attribute, value) {
  const card = await unfold(yuba, "Cloud", address);
  await card.getByLabel("Attribute").fill(attribute);
  await card.getByLabel("New value").fill(value);
  await card.getByLabel("New value").press("Enter");
  await yuba.page.getByText(`Changed ${attribute} of`).waitFor();
  await yuba.settled();
  await yuba.button("Changes").click();
}

async function switchOff(yuba, proposal) {
  await yuba.button("Proposals 5/5").click();
  await yuba.page.getByRole("switch", { name: proposal }).uncheck();
  await yuba.button("Close").click();
}

const node = (yuba, address) => yuba.graph.locator(".node", { hasText: address }).textContent();
const legend = (yuba) => yuba.graph.getByRole("list", { name: "Legend" }).innerText();

visit("a resource that is off is a ghost with its condition, and a shorthand is labelled", async (yuba) => {
  await open(
    yuba,
    `variable "on" { default = false }
resource "terraform_data" "long" {
  lifecycle { enabled = var.on }
}
resource "terraform_data" "short" { if = !var.on }`,
  );
  assert.deepEqual(await yuba.nodes(".ghost.node"), ["terraform_data.long in root module: off, needs var.on"]);
  assert.match(await node(yuba, "terraform_data.short"), /shorthand/);
  assert.match(await legend(yuba), /switched off.*proposal enabled-shorthand/s);
  assert.match(await yuba.plan.innerText(), /Proposal enabled-shorthand/);

  await yuba.apply();
  await yuba.edit("main.tf", "false", "true");
  await yuba.settled();
  assert.deepEqual(await yuba.nodes(".ghost.node"), ["terraform_data.short in root module: destroy, needs !var.on"]);

  await switchOff(yuba, "enabled-shorthand");
  await yuba.settled("stale");
  assert.match(await yuba.plan.innerText(), /Switch on the proposal enabled-shorthand.*Show the switch/s);
});

visit("kept drift is listed under No changes, and an edit still applies", async (yuba) => {
  await open(
    yuba,
    `resource "aws_autoscaling_group" "web" {
  availability_zones = ["us-east-1a"]
  min_size = 1
  max_size = 10
  desired_capacity = 2
  launch_template { name = "web" }
  lifecycle { ignore_drift = [desired_capacity] }
}`,
    "-- $ apply --\n",
  );
  await setInCloud(yuba, "aws_autoscaling_group.web", "desired_capacity", "9");
  assert.match(await yuba.plan.innerText(), /No changes.*Proposal ignore-drift\s+kept desired_capacity = 9/s);
  assert.match(await node(yuba, "aws_autoscaling_group.web"), /kept drift/);
  assert.ok(await yuba.button("Apply").isDisabled());

  await yuba.edit("main.tf", "= 2", "= 3");
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /desired_capacity += 9 -> 3/);

  await switchOff(yuba, "ignore-drift");
  await yuba.settled("stale");
  assert.match(await yuba.plan.innerText(), /Switch on the proposal ignore-drift.*Show the switch/s);
});

visit("a first ignore_drift record can be applied although no object changes", async (yuba) => {
  await open(
    yuba,
    'resource "aws_vpc" "main" {\n  cidr_block = "10.0.0.0/16"\n  tags = { a = "b" }\n}',
    "-- $ apply --\n",
  );
  await yuba.edit("main.tf", "  tags", "  lifecycle { ignore_drift = [tags] }\n  tags");
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /No changes.*Apply to record/s);
  await yuba.apply();
  assert.ok(await yuba.button("Apply").isDisabled());
});

visit("a patch in the cloud shows the pair, and reaches only what is wired to the actual version", async (yuba) => {
  await open(
    yuba,
    `resource "aws_db_instance" "db" {
  ${DATABASE}
  engine_version = "8.0"
  manage_master_user_password = true
}
resource "terraform_data" "asked" { input = aws_db_instance.db.engine_version }
resource "terraform_data" "got" { input = aws_db_instance.db.engine_version_actual }`,
    "-- $ apply --\n",
  );
  assert.match(await node(yuba, "aws_db_instance.db"), /pair/);
  await setInCloud(yuba, "aws_db_instance.db", "engine_version_actual", '"8.0.99"');
  assert.match(await yuba.plan.innerText(), /Proposal coupled-attributes.*asked for "?8\.0"?, got "?8\.0\.99/s);
  assert.deepEqual(await yuba.nodes(".node.update"), ["terraform_data.got in root module: update"]);
});

visit("a deferred change is drawn apart with its reason, and the next plan takes it up", async (yuba) => {
  await yuba.open("examples/coupled-attributes.case");
  assert.match((await yuba.nodes(".node.waiting")).join(), /: deferred/);
  assert.match(await legend(yuba), /deferred to a later plan/);
  assert.match(await yuba.plan.innerText(), /1 deferred change.*Deferred to a later plan/s);
  assert.match(
    await yuba.plan.locator(".card.deferred").innerText(),
    /Proposal coupled-attributes.*engine_version_actual/s,
  );
  await yuba.apply();
  assert.equal(await yuba.page.locator(".deferred").count(), 0);
  assert.equal(await yuba.plan.locator(".card.replace").count(), 1);
});

visit("a sensitive value is stored and masked; a write-only one is in neither page nor storage", async (yuba) => {
  const stored = () => yuba.page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  const assertHidden = async () => {
    assert.doesNotMatch(await yuba.outsideEditor(), /canary|masked-only/);
    assert.doesNotMatch(await stored(), /canary/);
  };
  await open(
    yuba,
    `variable "secret" {
  ephemeral = true
  default = null
}
variable "plain" {
  sensitive = true
  default = "placeholder"
}
resource "aws_db_instance" "old" {
  ${DATABASE}
  password = var.plain
}
resource "aws_db_instance" "new" {
  ${DATABASE}
  password_wo = coalesce(var.secret, "placeholder")
  password_wo_version = 1
}`,
  );
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  await yuba.page.getByLabel("secret", { exact: true }).fill("canary-secret");
  await yuba.page.getByLabel("plain", { exact: true }).fill("masked-only");
  await yuba.settled();
  assert.match(await node(yuba, "aws_db_instance.new"), /write-only/);
  assert.doesNotMatch(await node(yuba, "aws_db_instance.old"), /write-only/);
  await assertHidden();

  for (const tab of ["Changes", "State"]) {
    assert.match(await (await unfold(yuba, tab, "aws_db_instance.old")).innerText(), /stored in the statefile/);
    assert.match(await (await unfold(yuba, tab, "aws_db_instance.new")).innerText(), /never stored/);
    await assertHidden();
    if (tab === "Changes") await yuba.apply();
  }
  assert.match(await (await unfold(yuba, "Cloud", "aws_db_instance.new")).innerText(), /fingerprint/);
  await assertHidden();
  assert.match(await stored(), /masked-only/);

  // The value stays a secret while its declaration is broken, and once that is gone.
  await yuba.write("variable {");
  await yuba.settled("stale");
  await yuba.write('variable "secret" { default = "" }');
  await yuba.settled();
  assert.doesNotMatch(await stored(), /canary/);
});

visit("a saved value leaves storage once its variable is ephemeral", async (yuba) => {
  const stored = () => yuba.page.evaluate(() => Object.values(localStorage).join());
  await open(yuba, 'variable "token" {\n  default = ""\n}');
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  await yuba.page.getByLabel("token", { exact: true }).fill("canary");
  await yuba.settled();
  assert.match(await stored(), /canary/);
  await yuba.edit("main.tf", "  default", "  ephemeral = true\n  default");
  await yuba.settled();
  assert.doesNotMatch(await stored(), /canary/);
});

visit("the plan lists its warnings, and keeps a plain write-only value out of them", async (yuba) => {
  await open(
    yuba,
    `resource "aws_db_instance" "db" {\n  ${DATABASE}\n  password_wo = "canary-plain"\n  password_wo_version = 1\n}`,
  );
  assert.match(await yuba.plan.locator(".warnings").innerText(), /1 warning.*ephemeral/is);
  assert.doesNotMatch(await yuba.outsideEditor(), /canary/);
});
