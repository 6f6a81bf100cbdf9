//! The worker's entry point.

fn main() {
    yuba_web::worker::serve();
}
