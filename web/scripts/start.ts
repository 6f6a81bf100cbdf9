// Starts the page. It is a file of its own because the content security policy allows no inline script.

import { keepForOffline, takeWaitingVersion } from "./offline.js";

/** web/offline/stamp.ts fills it in. */
declare const BUILD_VERSION: string;

const spawn = () => new Worker("worker_loader.js", { type: "module" });
let early: Worker | undefined;

/** For planner.rs. */
function startWorker(program: WebAssembly.Module): Worker {
  const worker = early ?? spawn();
  early = undefined;
  worker.postMessage({ version: BUILD_VERSION, program });
  return worker;
}

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch("page_bg.wasm");
  if (!response.ok) throw new Error(`the server answered ${response.status} for page_bg.wasm`);
  // Compiling during the download needs the right content type, which not every server sends.
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

/** This script may run before the rest of the document has arrived. */
const loaded = new Promise((resolve) => {
  if (document.readyState === "complete") resolve(undefined);
  else addEventListener("load", resolve);
});

try {
  const compiled = compile();
  // The worker loads its scripts while the program is downloaded.
  early = spawn();
  early.onerror = () => {
    early = undefined;
  };
  const [program, page, { CodeEditor }] = await Promise.all([
    compiled,
    import("./page.js"),
    import("./editor.js"),
    loaded,
  ]);
  await takeWaitingVersion();
  Object.assign(globalThis, { yuba: { startWorker: () => startWorker(program), keepForOffline, CodeEditor } });
  await page.default({ module_or_path: program });
} catch (error) {
  await loaded;
  const message = `Yuba could not start: ${String(error)}. It needs a browser with WebAssembly; try reloading.`;
  document.querySelector(".starting")?.replaceChildren(message);
}
