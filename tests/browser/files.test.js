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

visit("a deleted unit's statefile stays in view, with a warning", async (yuba) => {
  await yuba.open();
  await yuba.button("Folder app").click();
  await yuba.button("Delete").click();
  await yuba.settled();
  assert.match(await yuba.plan.getByRole("alert").innerText(), /app\.tfstate \(1 object\).*still exist/);
  assert.doesNotMatch(await yuba.page.getByRole("banner").innerText(), /Three statefiles/);
  await yuba.button("State").click();
  await yuba.plan.getByRole("button", { name: "aws_autoscaling_group.web" }).click();
  assert.match(await yuba.plan.innerText(), /No configuration.*max_size += 6/s);
  await yuba.button("Undo").click();
  await yuba.settled();
  assert.equal(await yuba.plan.getByRole("alert").count(), 0);
});

visit("an empty project is typed key by key, reopens where it was, and keeps its state without files", async (yuba) => {
  await yuba.open();
  await yuba.button("Start empty").click();
  await yuba.settled();
  assert.deepEqual(await yuba.nodes(), []);
  await yuba.button("New file").click();
  await submit(yuba, "second.tf");
  await yuba.page.locator(".cm-content:focus").waitFor();
  await yuba.page.keyboard.type('resource "terraform_data" "a" {\ninput = {\nb = 1\n}\n}', { delay: 10 });
  assert.equal((await yuba.text()).replace(/^ +/gm, ""), 'resource "terraform_data" "a" {\ninput = {\nb = 1\n}\n}');
  await yuba.apply();
  await yuba.page.reload();
  await yuba.settled();
  assert.equal(await yuba.button("second.tf").getAttribute("aria-current"), "true");

  await yuba.button("Rename or delete").click();
  await submit(yuba, "second.txt");
  await yuba.editor.getByText("not read as configuration").waitFor();
  await yuba.button("main.tf").click();
  await yuba.button("Rename or delete").click();
  await yuba.button("Delete").click();
  await yuba.settled();
  assert.match(await yuba.plan.innerText(), /Left behind.*1 object/);
});
