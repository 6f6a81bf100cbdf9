//! Reads each input as a pack, and plans and applies with one that loads.
//!
//! An input is the unpacked index, a line break and the unpacked part, since no mutation would get past gzip's checksum.

#![no_main]

use std::io::{Read, Write};
use std::rc::Rc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use futures::executor::block_on;
use libfuzzer_sys::fuzz_target;
use yuba_fuzz::{plan, use_plan};
use yuba_sim::Sandbox;
use yuba_sim::pack::DroppedPack;

const FOLDER: &str = "../tests/formats/1/pack";
const NAMES: [&str; 2] = ["index.pack", "8e94a90aaa53.pack"];
const MAIN: &str = "resource \"null_resource\" \"a\" { triggers = { a = 1 } }\ndata \"null_data_source\" \"b\" {}\n";

fuzz_target!(init: seed(), |bytes: &[u8]| {
    drop(block_on(DroppedPack::check([(NAMES[0].into(), bytes.into())])));
    let files = NAMES.map(String::from).into_iter().zip(bytes.splitn(2, |byte| *byte == b'\n').map(packed));
    for pack in block_on(DroppedPack::check(files)).unwrap_or_default() {
        let mut sandbox = Sandbox::new(Rc::new(pack.files));
        for text in [MAIN.into(), MAIN.replace('1', "2")] {
            sandbox.files.insert("main.tf".into(), text);
            use_plan(&sandbox, &plan(&sandbox));
        }
    }
});

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn seed() {
    let unpacked = NAMES.map(|name| {
        let mut text = String::new();
        GzDecoder::new(std::fs::File::open(format!("{FOLDER}/{name}")).unwrap()).read_to_string(&mut text).unwrap();
        text
    });
    yuba_fuzz::seed("pack", [unpacked.join("\n")]);
    yuba_fuzz::seed_from_files("pack", FOLDER);
}
