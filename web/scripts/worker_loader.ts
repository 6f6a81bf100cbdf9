// Starts the worker, once the page has sent its version and the program that it compiled.

import start from "./page.js";

/** web/offline/stamp.ts fills it in. */
declare const BUILD_VERSION: string;

async function run({ data }: MessageEvent<{ version: string; program: WebAssembly.Module }>) {
  if (data.version !== BUILD_VERSION) throw new Error("it is from another version of Yuba, so reload the page");
  await start({ module_or_path: data.program });
}

addEventListener("message", (event) => run(event).catch(reportError), { once: true });
