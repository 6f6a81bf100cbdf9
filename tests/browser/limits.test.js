// Runaway input leaves the page usable, and long input overflows no stack.

import assert from "node:assert/strict";
import { LONG, RUNAWAYS } from "../limits/inputs.js";
import { scenario } from "../scratch.js";
import { site, visit } from "./suite.js";

for (const [name, [error, files]] of Object.entries(RUNAWAYS)) {
  visit(`refused, and the next edit plans: ${name}`, async (yuba) => {
    site.extras.set("runaway.case", scenario(files));
    await yuba.open("runaway.case", "partial");
    assert.match(await yuba.plan.innerText(), new RegExp(error));
    const [path] = Object.keys(files);
    await yuba.button(path).click();
    await yuba.write(path.endsWith(".json") ? '{"output": {"mended": {"value": 1}}}' : 'output "mended" { value = 1 }');
    await yuba.plan.getByText("mended").first().waitFor();
  });
}

visit("of a huge value within the limits, only the start is drawn", async (yuba) => {
  const input = '[format("%5000000s", "x"), setproduct(range(1000), range(10))]';
  site.extras.set("huge.case", scenario({ "main.tf": `resource "terraform_data" "a" { input = ${input} }` }));
  await yuba.open("huge.case");
  assert.match(await yuba.plan.innerText(), /more bytes are not drawn.*more lines are not drawn/s);
});

for (const [name, [plan, files]] of Object.entries(LONG)) {
  visit(`a chain of 10,000 ${name} is planned`, async (yuba) => {
    site.extras.set("long.case", scenario(files));
    await yuba.open("long.case");
    assert.match(await yuba.plan.innerText(), plan);
  });
}
