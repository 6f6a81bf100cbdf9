// Starts the worker. It compiles at once, and runs when the page, which may still be loading, sends its version.

declare function importScripts(url: string): void;
declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
/** web/offline/stamp.ts fills it in. */
declare const BUILD_VERSION: string;

const compiled = fetch("./worker_bg.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`the server answered ${response.status} for worker_bg.wasm`);
  // Compiling during the download needs the right content type, which not every server sends.
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
});
importScripts("./worker.js");

async function run({ data: pageVersion }: MessageEvent) {
  if (pageVersion !== BUILD_VERSION) throw new Error("it is from another version of Yuba, so reload the page");
  await wasm_bindgen({ module_or_path: await compiled });
}

addEventListener("message", (event) => run(event).catch(reportError), { once: true });
