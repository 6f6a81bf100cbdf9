//! Gives the worker a stack as deep as a native thread's, which the core's nesting limits assume.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-bin=page=-zstack-size=8388608");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
