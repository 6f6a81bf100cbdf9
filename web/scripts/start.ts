// Starts the page. It is a file of its own because the content security policy allows no inline script.

import { isUpdating, keepForOffline } from "./offline.js";

/** web/offline/stamp.ts fills it in. */
declare const BUILD_VERSION: string;

const spawn = () => new Worker("worker_loader.js");
let early: Worker | undefined;

/** For planner.rs. */
function startWorker(): Worker {
  const worker = early ?? spawn();
  early = undefined;
  worker.postMessage(BUILD_VERSION);
  return worker;
}

try {
  Object.assign(globalThis, { yuba: { startWorker, keepForOffline } });
  // The planner is the largest download, so it loads and compiles while the page does.
  early = spawn();
  early.onerror = () => {
    early = undefined;
  };
  const response = fetch("page_bg.wasm");
  const [page, isLeaving] = await Promise.all([import("./page.js"), isUpdating()]);
  if (isLeaving) early?.terminate();
  else {
    await page.default({ module_or_path: response });
    document.querySelector(".starting")?.remove();
  }
} catch (error) {
  const message = `Yuba could not start: ${String(error)}. It needs a browser with WebAssembly; try reloading.`;
  document.querySelector(".starting")?.replaceChildren(message);
}
