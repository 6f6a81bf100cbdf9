//! The entry point. The page and its worker run one program, so that what they share is downloaded once.

use wasm_bindgen::JsCast;

fn main() {
    if js_sys::global().has_type::<web_sys::Window>() {
        yew::Renderer::<yuba_web::page::App>::new().render();
    } else {
        yuba_web::worker::serve();
    }
}
