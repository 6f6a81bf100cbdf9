// Starting without a plan, tabs that save at once, and storage that fails.

import assert from "node:assert/strict";
import { Playground } from "./playground.js";
import { visit } from "./suite.js";

const SMALL = "scenarios/small.case";
const resource = (name) => `resource "terraform_data" "${name}" {}`;

/** Holds back the worker's answers, until the function that it gives is called. */
async function holdAnswers(yuba) {
  const [worker] = yuba.page.workers();
  await worker.evaluate(() => {
    const [held, post] = [[], self.postMessage.bind(self)];
    self.postMessage = (answer) => held.push(answer);
    self.release = () => {
      self.postMessage = post;
      for (const answer of held) post(answer);
    };
  });
  return () => worker.evaluate(() => self.release());
}

function breakStorage() {
  Storage.prototype.setItem = () => {
    throw new DOMException("Full", "QuotaExceededError");
  };
}

visit("?paused opens saved work for editing, and plans only when asked", async (yuba) => {
  await yuba.open(SMALL);
  await yuba.write(resource("saved"));
  await yuba.page.goto(`${yuba.url}?scenario=${SMALL}&paused`);
  await yuba.code.getByText("saved").waitFor();
  await yuba.write(resource("mended"));
  await yuba.page.waitForTimeout(600);
  assert.deepEqual(await yuba.nodes(), []);
  await yuba.button("Resume planning").click();
  await yuba.settled();
  assert.deepEqual(await yuba.nodes(), ["terraform_data.mended in root module: create"]);
});

visit("a reload after a plan that never finished starts paused, and one after a good plan does not", async (yuba) => {
  await yuba.page.clock.install();
  await yuba.open(SMALL);
  await holdAnswers(yuba);
  await yuba.write(resource("endless"));
  await yuba.page.clock.runFor(10_000);
  await yuba.page.reload();
  await yuba.page.getByText("never finished").waitFor();
  await yuba.code.getByText("endless").waitFor();
  assert.deepEqual(await yuba.nodes(), []);

  await yuba.button("Resume planning").click();
  await yuba.settled();
  await yuba.page.clock.runFor(10_000);
  await yuba.page.reload();
  await yuba.settled();
});

visit("what a second tab saves during an apply is not lost", async (yuba) => {
  await yuba.open(SMALL);
  const second = new Playground(await yuba.page.context().newPage(), yuba.url);
  await second.open(SMALL);
  const release = await holdAnswers(yuba);
  await yuba.button("Apply").click();
  await second.write(resource("theirs"));
  await yuba.page.waitForFunction(() => Object.values(localStorage).join().includes("theirs"));
  await release();
  await yuba.page.getByText("Another tab saved meanwhile").waitFor();
  await yuba.button("Undo").click();
  await yuba.code.getByText("theirs").waitFor();
  await second.code.getByText("theirs").waitFor();
});

visit("work that could not be saved outlasts another tab's save", async (yuba) => {
  await yuba.open(SMALL);
  const second = new Playground(await yuba.page.context().newPage(), yuba.url);
  await second.open(SMALL);
  await yuba.page.evaluate(breakStorage);
  await yuba.write(resource("unsaved"));
  await second.write(resource("theirs"));
  await yuba.code.getByText("theirs").waitFor();
  await yuba.button("Undo").click();
  await yuba.code.getByText("unsaved").waitFor();
});

visit("with storage forbidden, the page plans, says so, and asks before it is left", async (yuba) => {
  await yuba.page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Denied", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) Object.defineProperty(window, name, { get });
  });
  await yuba.open(SMALL);
  await yuba.write(resource("mine"));
  await yuba.settled();
  await yuba.page.getByText("Not saved").waitFor();
  const asked = yuba.page.waitForEvent("dialog");
  await yuba.page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();
});
