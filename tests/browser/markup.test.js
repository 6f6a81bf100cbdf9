// Markup that a person or a scenario supplies stays text, and the content security policy stands behind that.

import assert from "node:assert/strict";
import { site, visit } from "./suite.js";

const TAG = "<img class=planted src=x onerror=alert(1)>";
const MARKUP = `'>${TAG}<a class=planted href=javascript:alert(1)>[a](javascript:alert(1))`;

site.extras.set(
  "markup.case",
  `Described as ${MARKUP} and \`${MARKUP}\`.
-- ${TAG}.tf --
variable "text" {
  description = "${MARKUP}"
  default     = "${MARKUP}"
}
resource "terraform_data" "a" {
  for_each = toset(["${MARKUP}"])
  input    = { "${MARKUP}" = var.text }
}
resource "terraform_data" "b" {
  input = terraform_data.a["${MARKUP}"].id
}
output "text" { value = var.text }
`,
);

async function staysText(yuba, where) {
  await where.getByText(TAG).first().waitFor({ state: "attached" });
  assert.equal(await yuba.page.locator(".planted, [onerror], [href^=javascript]").count(), 0);
}

visit("markup in descriptions, file names, addresses, values and errors stays text", async (yuba) => {
  await yuba.open("markup.case");
  await staysText(yuba, yuba.page.getByRole("banner"));
  await yuba.button(`${TAG}.tf`).waitFor();
  await staysText(yuba, yuba.plan);
  await yuba.apply();
  for (const view of ["State", "Cloud"]) {
    await yuba.button(view).click();
    if (view === "State") await staysText(yuba, yuba.plan);
  }
  await yuba.write(`output "a" { value = file("${MARKUP}") }`);
  await yuba.settled("stale");
  await staysText(yuba, yuba.editor.locator(".problems"));
  await yuba.button("Rename or delete").click();
  await yuba.button("Delete").click();
  await staysText(yuba, yuba.page.locator(".notice"));
});

visit("markup in the page's address stays text", async (yuba) => {
  await yuba.open(MARKUP, null);
  await staysText(yuba, yuba.page.getByRole("alert"));
});

visit("the policy stops inline scripts and other origins", async (yuba) => {
  await yuba.open("scenarios/small.case");
  // This same server under another name, which makes it another origin.
  const elsewhere = site.url.replace("127.0.0.1", "localhost");
  const stopped = await yuba.page.evaluate(async (elsewhere) => {
    const breach = (act) =>
      new Promise((done) => {
        addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective), { once: true });
        act();
      });
    const add = (tag, properties) => () => document.head.append(Object.assign(document.createElement(tag), properties));
    return [
      await breach(add("script", { text: "document.title = 'ran'" })),
      await breach(add("img", { src: `${elsewhere}icon.svg` })),
      await breach(() => fetch(elsewhere).catch(() => {})),
    ];
  }, elsewhere);
  assert.deepEqual(stopped, ["script-src-elem", "img-src", "connect-src"]);
  assert.notEqual(await yuba.page.title(), "ran");
  yuba.faults = yuba.faults.filter((fault) => !/Content Security Policy|localhost/.test(fault));
});
