//! Starts the corpus with the example of every built-in function.

use std::fs;

pub fn write_examples() {
    fs::create_dir_all("corpus").expect("the corpus folder can be made");
    for builtin in yuba_lang::functions::all() {
        fs::write(format!("corpus/{}", builtin.name), builtin.example.0).expect("the corpus folder is writable");
    }
}
