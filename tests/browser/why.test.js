// Asking why, and the selection that the three panes share.

import assert from "node:assert/strict";
import { visit } from "./suite.js";

const panel = (yuba) => yuba.page.getByRole("complementary", { name: "Selection" });
const hops = (yuba) => panel(yuba).locator("li p").allTextContents();
const card = (yuba, address) =>
  yuba.plan.locator(".card", { has: yuba.page.locator("[aria-expanded]").getByText(address, { exact: true }) });

async function replaceAll(yuba) {
  await yuba.open();
  await yuba.button("Change the range").click();
  await card(yuba, "aws_autoscaling_group.web").waitFor({ state: "attached" });
  await yuba.settled();
}

visit("a replacement is traced through three statefiles, and lit in all three panes", async (yuba) => {
  await replaceAll(yuba);
  await card(yuba, "aws_autoscaling_group.web").getByRole("button", { name: "# forces replacement" }).click();
  await panel(yuba).getByText("root cause").waitFor();
  const told = await hops(yuba);
  assert.match(told[0], /^aws_autoscaling_group.web.name is unknown/);
  assert.ok(told.includes("var.vpc_id comes from output.vpc_id of the unit network."));
  assert.match(told.at(-1), /^var.cidr .*root cause$/);

  const lit = (await yuba.nodes(".node.lit")).join("\n");
  assert.match(lit, /aws_vpc.main in network/);
  assert.match(lit, /aws_db_instance.main in database/);
  assert.doesNotMatch(lit, /aws_subnet/);
  assert.match(await card(yuba, "aws_vpc.main").locator(".lines > .lit").first().textContent(), /cidr_block/);
  assert.match(await yuba.text(), /aws_autoscaling_group/);
  await panel(yuba).getByRole("button", { name: "database/main.tf:14" }).click();
  await yuba.editor.locator(".code-lit", { hasText: "replace(var.vpc_id" }).first().waitFor();

  await yuba.page.keyboard.press("Escape");
  await yuba.page.keyboard.press("Escape");
  await panel(yuba).waitFor({ state: "detached" });
  assert.equal(await yuba.page.locator(".lit, .code-lit").count(), 0);
});

visit("Enter on a redaction names its declaration, and never its value", async (yuba) => {
  await yuba.open("examples/why.case");
  await yuba.edit("main.tf", "Bearer", "Token");
  await yuba.settled();
  await card(yuba, "terraform_data.login").getByRole("button", { name: "(sensitive value)" }).press("Enter");
  await panel(yuba).getByText("var.token is declared sensitive").waitFor();
  await yuba.page.keyboard.press("Enter");
  assert.match(await yuba.text(), /"Token \$\{var.token\}"/, "a second Enter does not reach the editor");
  assert.doesNotMatch(await yuba.outsideEditor(), /hunter2/);
  await yuba.page.keyboard.press("Escape");
  await panel(yuba).waitFor({ state: "detached" });
});

visit("a deferral leads to the unknown input", async (yuba) => {
  await yuba.open("examples/deferral.case");
  await yuba.button("Why is it deferred?").first().click();
  await panel(yuba).getByText("var.workers is an unknown input").waitFor();
});

visit("a node, a card and the cursor each select in the other panes", async (yuba) => {
  await replaceAll(yuba);
  await card(yuba, "aws_db_instance.main").locator("[aria-expanded]").click();
  await yuba.graph.locator('.node.selected[aria-label^="aws_db_instance.main"]').waitFor();
  assert.match(await yuba.text(), /aws_db_instance/);

  await yuba.graph.locator('.node[aria-label^="aws_vpc.main"]').click();
  await card(yuba, "aws_vpc.main").and(yuba.page.locator(".selected")).waitFor();

  await yuba.code.locator(".cm-line", { hasText: "cidrsubnet" }).click();
  await card(yuba, "aws_subnet.private").and(yuba.page.locator(".selected")).waitFor();
  await yuba.graph.locator('.node.selected[aria-label^="aws_subnet.private"]').waitFor();

  await panel(yuba).getByRole("button", { name: "Affects" }).click();
  await panel(yuba).getByText("aws_autoscaling_group.web.vpc_zone_identifier").waitFor();
  assert.doesNotMatch((await hops(yuba)).join("\n"), /aws_db_instance/);
});
