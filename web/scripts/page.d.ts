/** The loader that wasm-bindgen writes for the `page` binary. */
export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
