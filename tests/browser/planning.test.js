// Editing, planning and applying.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

visit("the example's hint spreads replacements through all three lanes", async (yuba) => {
  await yuba.open();
  assert.match(await yuba.plan.innerText(), /No changes/);
  assert.deepEqual(await yuba.graph.locator(".lane").count(), 3);

  await yuba.button("Change the range").click();
  await yuba.settled();
  assert.match(await yuba.text(), /10\.1\.0\.0\/16/);
  assert.deepEqual((await yuba.nodes(".node.replace")).sort(), [
    "aws_autoscaling_group.web in app: replace",
    "aws_db_instance.main in database: replace",
    "aws_subnet.private in network: replace",
    "aws_vpc.main in network: replace",
  ]);
  assert.match(await yuba.plan.innerText(), /"10\.0\.0\.0\/16" -> "10\.1\.0\.0\/16" # forces replacement/);
  assert.match(
    await yuba.plan.locator(".summary").innerText(),
    /4\s+to add\s+0\s+to change\s+4\s+to destroy.*4 replacements/s,
  );
  const listed = await yuba.plan.locator(".card.replace code").allTextContents();
  assert.deepEqual(listed.slice(0, 2), ["aws_vpc.main", "aws_subnet.private"]);

  await yuba.apply();
  assert.match(await yuba.page.getByRole("status").innerText(), /4 added, 0 changed, 4 destroyed\.\s+×$/);
  assert.match(await yuba.plan.innerText(), /No changes/);
});

visit("the hint claims only what is true, and changes a range that is set under Variables", async (yuba) => {
  const banner = () => yuba.page.getByRole("banner").innerText();
  await yuba.open();
  assert.match(await banner(), /all applied/);
  await yuba.editor.locator("summary", { hasText: "Variables" }).click();
  await yuba.page.getByLabel("cidr", { exact: true }).fill("10.7.0.0/16");
  await yuba.button("Change the range").click();
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /-> "10\.8\.0\.0\/16"/);
  await yuba.apply();
  await yuba.edit("app/main.tf", "= 2", "= = 2");
  await yuba.settled("stale");
  assert.doesNotMatch(await banner(), /all applied/);
});

visit("an unknown crosses lanes and resolves, and a write-only value stays in the editor", async (yuba) => {
  const assertNoSecret = async () => assert.doesNotMatch(await yuba.outsideEditor(), /canary/);
  const crossing = yuba.graph.locator(".edge.crossing.unknown");
  await yuba.open("scenarios/two-units.case");
  assert.equal(await crossing.count(), 0);

  await yuba.edit("db/main.tf", '"first"', '"second"');
  await yuba.settled();
  assert.equal(await crossing.count(), 1);
  const plan = await yuba.plan.innerText();
  const [, oldId] = plan.match(/triggers_replace += "(.+)" -> \(known after apply\) # forces replacement/);
  assert.match(plan, /password_wo += \(write-only attribute\)/);
  await assertNoSecret();

  await yuba.apply();
  assert.equal(await crossing.count(), 0);
  assert.equal(await yuba.graph.locator(".edge.crossing").count(), 1);
  await yuba.button("State").click();
  await yuba.plan.getByRole("button", { name: "aws_db_instance.main" }).click();
  const state = await yuba.plan.innerText();
  const [, newId] = state.match(/^database = "(.+)"$/m);
  assert.notEqual(newId, oldId);
  assert.ok(state.includes(`id = "${newId}"`));
  assert.match(state, /username += "second"/);
  await assertNoSecret();
  const worlds = await yuba.page.evaluate(() => Object.values(localStorage).map((s) => JSON.parse(s).project.world));
  assert.ok(worlds.join().includes(newId));
  assert.doesNotMatch(worlds.join(), /canary/);

  await yuba.edit("db/terraform.tfvars", '"canary-never-shown"', '"canary-never-shown" oops');
  await yuba.settled("stale");
  await assertNoSecret();
});

visit("an apply that needs less than was planned says why", async (yuba) => {
  site.extras.set(
    "same.case",
    `-- a/main.tf --
resource "terraform_data" "a" {
  input            = "same"
  triggers_replace = 1
}
output "name" { value = terraform_data.a.output }
-- a/terragrunt.hcl --
-- b/main.tf --
variable "name" {}
resource "terraform_data" "b" { triggers_replace = var.name }
-- b/terragrunt.hcl --
dependency "a" { config_path = "../a" }
inputs = { name = dependency.a.outputs.name }
-- $ stack apply --
`,
  );
  await yuba.open("same.case");
  await yuba.edit("a/main.tf", "= 1", "= 2");
  await yuba.settled();
  assert.equal((await yuba.nodes(".node.replace")).length, 2);
  await yuba.apply();
  assert.match(await yuba.page.getByRole("status").innerText(), /1 added, 0 changed, 1 destroyed.*less than planned/);
  assert.match(
    await yuba.page.getByRole("status").innerText(),
    /terraform_data\.b in b was not replaced: triggers_replace/,
  );
});

visit("markup stays text in values, keys, file names, errors and descriptions", async (yuba) => {
  const markup = "<img src=x onerror=alert(1)><b>bold<b>";
  await yuba.open("scenarios/two-units.case");
  assert.match(await yuba.page.getByRole("banner").innerText(), /<b>Not bold\.<\/b>/);
  await yuba.button("New file").click();
  await yuba.page.getByRole("textbox", { name: "New file" }).fill(`${markup}/main.tf`);
  await yuba.button("Add").click();
  await yuba.write(`resource "terraform_data" "a" {\n for_each = toset(["${markup}"])\n input = each.key\n}`);
  await yuba.settled();
  assert.ok((await yuba.plan.innerText()).includes(`input = "${markup}"`));
  assert.ok((await yuba.graph.textContent()).includes(markup));
  await yuba.write(`output "a" { value = tonumber("${markup}") }`);
  await yuba.settled("stale");
  assert.equal(await yuba.page.locator("img[onerror], b:text('bold')").count(), 0);
});

visit("root variables take values from the form, and a sensitive one is masked", async (yuba) => {
  await yuba.open("scenarios/small.case");
  await yuba.write(`variable "size" { type = number }
variable "token" { sensitive = true }
resource "terraform_data" "a" { input = [var.size * 2, var.token] }`);
  await yuba.settled("stale");
  assert.match(await yuba.plan.innerText(), /Set it under Variables/);
  await yuba.editor.getByText("Variables", { exact: false }).last().click();
  await yuba.page.getByLabel("size", { exact: true }).fill("21");
  await yuba.page.getByLabel("token", { exact: true }).fill("canary");
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /42,\s+\+ \(sensitive value\)/);
  assert.doesNotMatch(await yuba.outsideEditor(), /canary/);
});

visit("the graph pans, zooms, fits again, and leads to the code", async (yuba) => {
  await yuba.open();
  const node = yuba.button("aws_db_instance.main, unchanged, write-only, in database");
  const atRest = await node.boundingBox();
  await yuba.page.mouse.move(atRest.x - 20, atRest.y);
  await yuba.page.mouse.down();
  await yuba.page.mouse.move(atRest.x + 10, atRest.y + 50, { steps: 3 });
  await yuba.page.mouse.up();
  const panned = await node.boundingBox();
  assert.deepEqual([panned.x - atRest.x, panned.y - atRest.y].map(Math.round), [30, 50]);
  await yuba.button("Zoom in").click();
  assert.ok((await node.boundingBox()).width > atRest.width * 1.2);
  await yuba.button("Fit").click();
  assert.deepEqual(await node.boundingBox(), atRest);
  await node.click();
  await yuba.editor.locator(".cm-activeLine", { hasText: 'resource "aws_db_instance" "main"' }).waitFor();
});

for (const viewport of [
  { width: 390, height: 844 },
  { width: 1920, height: 1080 },
]) {
  visit(
    `nothing overflows at ${viewport.width} px`,
    async (yuba) => {
      await yuba.open();
      await yuba.button("Change the range").click();
      await yuba.settled();
      for (const [name, pane] of Object.entries({ Editor: yuba.editor, Graph: yuba.graph, Plan: yuba.plan })) {
        if (await yuba.button(name).isVisible()) await yuba.button(name).click();
        assert.ok(await pane.isVisible(), name);
      }
      const tooWide = await yuba.page
        .locator("html, .bar, .pane, .pane > header, .listing, .card")
        .evaluateAll((all) => all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className));
      assert.deepEqual(tooWide, []);
    },
    { viewport },
  );
}

visit("spare modules that come along with a called one are not planned as units", async (yuba) => {
  const thing = 'resource "terraform_data" "thing" {}';
  const call = (name, source) => `module "${name}" {\n  source = "${source}"\n}\n`;
  const files = {
    "main.tf": call("whole", "./vendored") + call("part", "./terraform-aws-kit/modules/used"),
    "vendored/main.tf": thing,
    "vendored/examples/simple/main.tf": call("example", "../.."),
    "terraform-aws-kit/main.tf": call("inner", "./modules/spare"),
    "terraform-aws-kit/modules/used/main.tf": thing,
    "terraform-aws-kit/modules/spare/main.tf": thing,
    "vendored/live/main.tf": `terraform {\n  backend "local" { path = "live.tfstate" }\n}\n${thing}`,
    "other/main.tf": thing,
  };
  const scenario = Object.entries(files).map(([path, text]) => `-- ${path} --\n${text}\n`);
  site.extras.set("library.case", scenario.join(""));
  await yuba.open("library.case");
  assert.deepEqual(await yuba.plan.locator(".unit h3").allTextContents(), ["root module", "other", "vendored/live"]);
  await yuba.apply();
  assert.match(await yuba.page.getByRole("status").innerText(), /4 added/);
});
