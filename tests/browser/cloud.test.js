// Looking at the simulated cloud, and changing it behind the planner's back.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const notice = (yuba) => yuba.page.getByRole("status");

/** Shows the Cloud tab, and unfolds an object's card. */
async function unfold(yuba, address) {
  await yuba.button("Cloud").click();
  const card = yuba.plan.locator(".card", { has: yuba.page.getByText(address, { exact: true }) });
  if (await card.locator("[aria-expanded=false]").count()) await card.locator("[aria-expanded]").press("Enter");
  return card;
}

async function set(yuba, card, attribute, value) {
  await card.getByLabel("Attribute").fill(attribute);
  await card.getByLabel("New value").fill(value);
  await card.getByLabel("New value").press("Enter");
  await yuba.settled();
}

async function changes(yuba) {
  await yuba.settled();
  await yuba.button("Changes").click();
  return yuba.plan.innerText();
}

visit("an edit in the cloud shows as drift, survives a reload, and is undone by an apply", async (yuba) => {
  await yuba.open("scenarios/cloud.case");
  const vpc = await unfold(yuba, "aws_vpc.main");
  await set(yuba, vpc, "tags.Name", '"<b>by hand</b>"');
  assert.match(await vpc.innerText(), /"Name" += "<b>by hand<\/b>"/);
  assert.equal(await vpc.locator("b").count(), 0);
  await yuba.button("State").click();
  await yuba.plan.getByRole("button", { name: "aws_vpc.main" }).click();
  assert.doesNotMatch(await yuba.plan.innerText(), /by hand/);

  await yuba.page.reload();
  assert.match(await changes(yuba), /Changed outside.*"web" -> "<b>by hand.*Planned.*by hand<\/b>" -> "web"/s);
  await yuba.apply();
  assert.doesNotMatch(await (await unfold(yuba, "aws_vpc.main")).innerText(), /by hand/);
});

visit("a bad edit says what is wrong, and changes nothing", async (yuba) => {
  await yuba.open("scenarios/cloud.case");
  const vpc = await unfold(yuba, "aws_vpc.main");
  for (const [attribute, value, reason] of [
    ["cidr_blok", '"10.1.0.0/16"', /no attribute cidr_blok.*cidr_block/s],
    ["tags.Name", "web", /text needs quotes/],
    ["enable_dns_support", '"perhaps"', /does not fit/],
    ["id", '"vpc-1"', /says which object this is.*Delete the object/s],
    ["tags..", "1", /is not an attribute/],
  ]) {
    await set(yuba, vpc, attribute, value);
    assert.match(await notice(yuba).innerText(), /The cloud is unchanged/);
    assert.match(await notice(yuba).innerText(), reason);
  }
  assert.match(await changes(yuba), /No changes/);
});

visit("a deleted object is planned anew, and Undo brings it back", async (yuba) => {
  await yuba.open("scenarios/cloud.case");
  await (await unfold(yuba, "aws_subnet.private")).getByRole("button", { name: "Delete object" }).click();
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /3 objects/);
  assert.deepEqual(await yuba.nodes(".node.create"), ["aws_subnet.private in root module: create"]);
  await yuba.button("Undo").click();
  assert.match(await changes(yuba), /No changes/);
});

visit(
  "an operation fails once, even on an object that is yet to be created, unless that is cancelled",
  async (yuba) => {
    const pending = yuba.plan.getByRole("list", { name: "Pending failures" });
    await yuba.open("scenarios/cloud.case");
    await (await unfold(yuba, "aws_vpc.main")).getByRole("button", { name: "Fail its next operation" }).click();
    await yuba.edit("main.tf", 'resource "aws_subnet"', 'resource "aws_sqs_queue" "jobs" {}\nresource "aws_subnet"');
    await yuba.edit("main.tf", '"web"', '"www"');
    await yuba.plan.getByText("Make an operation fail").click();
    await yuba.page.getByLabel("Address to fail").fill("aws_sqs_queue.jobs");
    await yuba.button("Fail once").click();
    await yuba.settled();
    assert.deepEqual((await pending.locator("code").allTextContents()).sort(), ["aws_sqs_queue.jobs", "aws_vpc.main"]);
    await yuba.button("Cancel the failure of aws_vpc.main").click();
    await yuba.settled();

    await yuba.button("Apply").click();
    await yuba.page.getByText("stopped early").waitFor();
    assert.match(await notice(yuba).innerText(), /0 added, 1 changed.*Simulated failure.*aws_sqs_queue\.jobs/s);
    await yuba.settled();
    assert.equal(await pending.count(), 0);
    await yuba.apply();
    assert.match(await notice(yuba).innerText(), /1 added/);
  },
);

visit("secrets never leave the worker in the view, even once no state knows their objects", async (yuba) => {
  await yuba.page.addInitScript(() => {
    window.views = [];
    window.Worker = class extends Worker {
      constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => {
          // The first byte is the place of `Planned` in `Reply`, and strings are plain UTF-8.
          if (data[0] === 7) window.views.push(new TextDecoder().decode(data));
        });
      }
    };
  });
  const check = async () => {
    const plain = await (await unfold(yuba, 'aws_db_instance.main["plain"]')).innerText();
    assert.match(plain, /db_name += \(sensitive value\).*password += \(sensitive value\)/s);
    const hidden = await (await unfold(yuba, 'aws_db_instance.main["hidden"]')).innerText();
    assert.match(hidden, /password_wo = \(write-only, fingerprint [0-9a-f]{6}\)/);
    const views = await yuba.page.evaluate(() => JSON.stringify(window.views));
    assert.match(views, /db\.t4g\.micro/);
    assert.doesNotMatch(views, /canary/);
  };
  await yuba.open("scenarios/cloud.case");
  await check();
  assert.doesNotMatch(await yuba.plan.innerText(), /in no state/);

  await yuba.button("database.tf").click();
  await yuba.write("removed {\n  from = aws_db_instance.main\n  lifecycle {\n    destroy = false\n  }\n}");
  await yuba.settled();
  await yuba.apply();
  await yuba.button("2 in no state").click();
  assert.deepEqual(await yuba.plan.locator(".card .remark").allTextContents(), ["in no state", "in no state"]);
  await check();
});

visit("the cloud can be changed while the text has errors", async (yuba) => {
  await yuba.open("scenarios/cloud.case");
  await yuba.write("resource {");
  await yuba.settled("stale");
  await (await unfold(yuba, "aws_vpc.main")).getByRole("button", { name: "Delete object" }).click();
  await yuba.plan.getByText("3 objects").waitFor();
});

visit("a thousand objects come in pages, in order, and can be filtered", async (yuba) => {
  const queues = 'resource "aws_sqs_queue" "q" {\n  count = 1000\n  name = format("q%d", count.index)\n}';
  site.extras.set("thousand.case", `-- main.tf --\n${queues}\n-- $ apply --\n`);
  await yuba.open("thousand.case");
  await yuba.button("Cloud").click();
  const titles = await yuba.plan.locator(".card code").allTextContents();
  assert.deepEqual(
    titles,
    Array.from({ length: 100 }, (_, index) => `aws_sqs_queue.q[${index}]`),
  );
  await yuba.page.getByLabel("Filter objects").fill("SQS [777]");
  await set(yuba, await unfold(yuba, "aws_sqs_queue.q[777]"), "delay_seconds", "9");
  assert.match(await changes(yuba), /1\s+to change.*aws_sqs_queue\.q\[777\]/s);
});
