//! The page's entry point.

fn main() {
    yew::Renderer::<yuba_web::page::App>::new().render();
}
