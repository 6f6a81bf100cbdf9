// Files and folders, and that nothing typed is lost.

import assert from "node:assert/strict";
import { Playground } from "./playground.js";
import { visit } from "./suite.js";

async function submit(yuba, path) {
  await yuba.editor.locator(".path-form input").fill(path);
  await yuba.page.keyboard.press("Enter");
}

visit("files and folders are added, renamed and deleted, and a delete is undone", async (yuba) => {
  await yuba.open("scenarios/small.case");
  await yuba.button("New folder").click();
  await submit(yuba, "web");
  await yuba.button("Add a file in web/").click();
  await submit(yuba, "main.tf");
  assert.match(await yuba.editor.getByRole("alert").innerText(), /already exists/);
  await submit(yuba, "web/a.tf");
  await yuba.write('resource "terraform_data" "added" {}');
  await yuba.button("Rename or delete").click();
  await submit(yuba, "web/b.tf");
  await yuba.button("Folder web").click();
  await submit(yuba, "site");
  await yuba.settled();
  assert.equal(await yuba.button("site/b.tf").getAttribute("aria-current"), "true");
  assert.ok((await yuba.nodes()).includes("terraform_data.added in site: create"));

  await yuba.button("Folder site").click();
  await yuba.button("Delete").click();
  await yuba.settled();
  assert.deepEqual(await yuba.nodes(), ["terraform_data.first in root module: create"]);
  await yuba.button("Undo").click();
  await yuba.button("site/b.tf").click();
  assert.match(await yuba.text(), /"added"/);
});

visit("text and state survive a reload, another scenario, and a reset that is undone", async (yuba) => {
  await yuba.open();
  await yuba.button("Change the range").click();
  await yuba.apply();
  await yuba.edit("network/main.tf", "Change me", "Mine");
  await yuba.open("scenarios/small.case");
  await yuba.write("half = typed [");
  await yuba.page.reload();
  await yuba.settled("partial");
  assert.equal(await yuba.text(), "half = typed [");

  await yuba.open();
  assert.match(await yuba.text(), /10\.1\.0\.0\/16" # Mine/);
  assert.match(await yuba.plan.innerText(), /No changes/);
  await yuba.button("Reset").click();
  await yuba.code.getByText("Change me").waitFor();
  await yuba.button("Undo").click();
  assert.match(await yuba.text(), /# Mine/);
});

visit("a second tab follows the first, so neither overwrites the other", async (yuba) => {
  await yuba.open("scenarios/small.case");
  const second = new Playground(await yuba.page.context().newPage(), yuba.url);
  await second.open("scenarios/small.case");
  await second.write("# from the second tab");
  await yuba.code.getByText("from the second tab").waitFor();
});

visit("saved work of another version is set aside, and full storage is reported", async (yuba) => {
  await yuba.open("scenarios/small.case");
  await yuba.write("# precious");
  await yuba.page.evaluate(() => {
    const key = localStorage.key(0);
    localStorage.setItem(key, JSON.stringify({ ...JSON.parse(localStorage.getItem(key)), version: 999 }));
  });
  await yuba.open("scenarios/small.case");
  assert.match(await yuba.page.getByRole("status").innerText(), /another version/);
  await yuba.write("# new");
  assert.match(await yuba.page.evaluate(() => Object.values(localStorage).join()), /precious/);

  await yuba.page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("Full", "QuotaExceededError");
    };
  });
  await yuba.write("# newer");
  await yuba.page.getByText("Not saved").waitFor();
});
