//! Reads each input as a link, as the unpacked content of one, as the world inside one, and as a simulated cloud.

#![no_main]

use std::cell::RefCell;
use std::io::Write;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use libfuzzer_sys::fuzz_target;
use yuba_fuzz::{plan, sample, use_plan};
use yuba_sim::{Cloud, Link, Sandbox};

thread_local! {
    static SANDBOX: RefCell<Sandbox> = RefCell::new(sample());
}

fuzz_target!(init: seed(), |text: &str| {
    drop(Cloud::from_json(text.as_bytes(), "input").map(|cloud| cloud.to_json()));
    for link in [text.into(), packed(text)].iter().flat_map(|fragment| Link::read(fragment)) {
        link.history.edits_to(&link.files);
        drop(link.write(["n".into()].into()));
    }
    SANDBOX.with_borrow_mut(|sandbox| {
        if sandbox.restore(text).is_ok() {
            use_plan(sandbox, &plan(sandbox));
        }
    });
});

fn packed(json: &str) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(json.as_bytes()).unwrap();
    format!("share=1.{}", BASE64_URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()))
}

fn seed() {
    let (sandbox, stored) = (sample(), include_str!("../../../tests/formats/1/link.txt").trim_end());
    let link = Link { files: sandbox.files.clone(), world: sandbox.save(), ..Link::read(stored).unwrap() };
    let content = serde_json::to_string(&link).unwrap();
    yuba_fuzz::seed("link", [stored.into(), content, sandbox.save(), sandbox.cloud().to_json()]);
}
