// Times the page's worker in Chromium, from the job's message to the answer's.

import assert from "node:assert/strict";
import { scenario } from "../scratch.js";
import { median } from "./commands.js";

/** Runs in the page. */
function watch() {
  const Original = Worker;
  window.Worker = class extends Original {
    constructor(...parts) {
      super(...parts);
      this.addEventListener("message", (event) => window.times.push(event.timeStamp - this.sent));
    }
    postMessage(message) {
      this.sent = performance.now();
      super.postMessage(message);
    }
  };
  window.times = [];
}

export async function timeWorker(site, files, instances, runs) {
  site.extras.set("bench.case", scenario({ "edited.txt": "", ...files }));
  const yuba = await site.visitor();
  await yuba.page.addInitScript(watch);
  await yuba.open("bench.case");
  assert.match(await yuba.plan.innerText(), new RegExp(`\\b${instances}\\s+to add`));
  await yuba.button("edited.txt").click();
  const times = [];
  while (times.length < runs) {
    await yuba.page.evaluate(() => window.times.splice(0));
    await yuba.write(`Edit ${times.length}`);
    await yuba.settled();
    times.push(await yuba.page.evaluate(() => Math.max(...window.times)));
  }
  await yuba.page.context().close();
  return median(times);
}
