// What the page does with text, scenarios and workers that go wrong.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const MISTAKES = {
  "a syntax error": ['# é😀\nresource "terraform_data" "first" {\n  input = = 1\n}', /main\.tf:3/],
  "a cycle": ["locals {\n  a = local.b\n  b = local.a\n}", /main\.tf:[23]/],
  "a missing module": ['module "gone" {\n  source = "./gone"\n}', /main\.tf:[12]/],
  "a wrong type": ['resource "terraform_data" "first" {\n  count = "many"\n}', /main\.tf:2/],
  "endless nesting": [`locals {\n  a = ${"[".repeat(5000)}\n}`, /main\.tf:2/],
};

for (const [name, [text, place]] of Object.entries(MISTAKES)) {
  visit(`${name} is underlined, and the last good plan stays, marked stale`, async (yuba) => {
    await yuba.open("scenarios/small.case");
    await yuba.write(text);
    await yuba.settled("stale");
    assert.match(await yuba.editor.locator(".problems").innerText(), place);
    await yuba.editor.locator(".problems .link").first().click();
    await yuba.editor.locator(".cm-lintRange-error, .cm-lintPoint-error").first().waitFor({ state: "attached" });
    assert.match(await yuba.plan.innerText(), /Stale.*terraform_data\.first/s);
    assert.ok(await yuba.button("Apply").isDisabled());

    await yuba.write('resource "terraform_data" "mended" {}');
    await yuba.settled();
    assert.deepEqual(await yuba.nodes(), ["terraform_data.mended in root module: create"]);
  });
}

visit(
  "on a phone, errors show from every pane, and what they stopped reads as not planned",
  async (yuba) => {
    await yuba.open();
    await yuba.button("Editor").click();
    await yuba.edit("network/main.tf", "= var.cidr", "= var.lost");
    await yuba.settled("stale");
    await yuba.button("Plan").click();
    assert.match(await yuba.plan.innerText(), /Cannot plan.*network\/main\.tf:\d.*Stale/s);
    await yuba.page.reload();
    await yuba.settled("partial");
    assert.match(await yuba.page.getByRole("navigation").innerText(), /\d error/);
    assert.ok((await yuba.nodes()).includes("aws_vpc.main in network: not planned"));
    assert.doesNotMatch(await yuba.graph.textContent(), /no instances/);
  },
  { viewport: { width: 390, height: 844 } },
);

visit("a cycle between units names its line", async (yuba) => {
  await yuba.open();
  await yuba.edit("network/terragrunt.hcl", "include", 'dependency "app" {\n  config_path = "../app"\n}\ninclude');
  await yuba.settled("stale");
  assert.match(await yuba.editor.locator(".problems").innerText(), /terragrunt\.hcl:\d/);
});

visit("the underline is in place after a byte order mark, CRLF and other scripts", async (yuba) => {
  site.extras.set(
    "windows.case",
    '\ufeff-- main.tf --\r\n# 日本語 😀\r\n\r\noutput "a" { value = ["é", var.lost] }\r\n',
  );
  await yuba.open("windows.case", "partial");
  assert.equal((await yuba.editor.locator(".cm-lintRange-error").allTextContents()).join(""), "var.lost");
});

visit("a scenario that is missing, malformed or from another origin is refused with the reason", async (yuba) => {
  site.extras.set("malformed.case", "-- main.tf --\n-- $ aply --\n");
  site.extras.set("utf-16.case", Buffer.from("\ufeff-- main.tf --\n", "utf16le"));
  // This same server under another name, which makes it another origin.
  const elsewhere = `${site.url.replace("127.0.0.1", "localhost")}scenarios/small.case`;
  for (const [scenario, reason] of [
    ["missing.case", /missing\.case.*404/],
    ["malformed.case", /malformed\.case:2.*apply/],
    ["utf-16.case", /not UTF-8/],
    [elsewhere, /own origin/],
    [elsewhere.replace("http:", ""), /own origin/],
    ["data:,-- main.tf --", /own origin/],
  ]) {
    await yuba.open(scenario, null);
    assert.match(await yuba.page.getByRole("alert").innerText(), reason);
  }
});

visit("a stuck worker is stopped with a message, and the next edit starts another", async (yuba) => {
  await yuba.page.clock.install();
  await yuba.open("scenarios/small.case");
  const [worker] = yuba.page.workers();
  await worker.evaluate(() => {
    self.postMessage = () => {};
  });
  await yuba.write('resource "terraform_data" "second" {}');
  const stopped = worker.waitForEvent("close");
  await yuba.page.clock.runFor(1_000);
  await yuba.page.clock.runFor(30_000);
  await stopped;
  await yuba.settled("stale");
  assert.match(await yuba.plan.innerText(), /planner was stopped.*terraform_data\.first/s);
  assert.match(await yuba.text(), /second/);

  await yuba.write('resource "terraform_data" "third" {}');
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /terraform_data\.third/);
});
