// Starts the worker. Trunk's own loader calls wasm-bindgen in a deprecated way, which warns in the console.

declare function importScripts(url: string): void;
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

importScripts("./worker.js");
wasm_bindgen({ module_or_path: "./worker_bg.wasm" }).catch(reportError);
