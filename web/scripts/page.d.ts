/** The loader that wasm-bindgen writes for the `page` binary. */
export default function start(options: { module_or_path: Promise<Response> }): Promise<unknown>;
