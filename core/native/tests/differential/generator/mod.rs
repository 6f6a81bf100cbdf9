//! Seeded edit sequences, printed as `.case` files: a configuration that changes at random between plans and applies.

mod edit;
mod model;
mod print;

use std::collections::BTreeMap;

use fastrand::Rng;

use model::{Configuration, Kind};

/// What `terraform_remote_state` reads.
const UPSTREAM: &str = concat!(
    r#"{"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"upstream","#,
    r#""outputs":{"zone":{"value":"north","type":"string"}},"resources":[]}"#,
);

/// The sequence numbered `index` of those that `seed` gives.
pub fn case(seed: u64, index: usize) -> String {
    let rng = &mut Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(!(index as u64)).u64(..));
    let mut case = format!("Sequence {index} of seed {seed}.\n-- upstream.tfstate --\n{UPSTREAM}\n");
    let mut configuration = Configuration::random(rng);
    let mut written = BTreeMap::new();
    let steps = rng.usize(3..=4);
    for step in 0..steps {
        for (path, text) in print::files(&configuration) {
            if written.get(path) != Some(&text) {
                case += &format!("-- {path} --\n{text}");
                written.insert(path, text);
            }
        }
        // Most first steps leave a whole state for the others to work on.
        let flags =
            if rng.u8(..100) < if step == 0 { 12 } else { 55 } { flags(&configuration, rng) } else { "".into() };
        let verb = if step > 0 && rng.u8(..100) < if step + 1 == steps { 45 } else { 10 } { "plan" } else { "apply" };
        case += &format!("-- $ {verb}{flags} --\n");
        configuration.edit(verb == "apply" && flags.is_empty(), rng);
    }
    case
}

fn flags(configuration: &Configuration, rng: &mut Rng) -> String {
    let mut flags = String::from(match rng.u8(..10) {
        0 | 1 => " -destroy",
        2 => " -refresh-only",
        3 => " -refresh=false",
        4 if rng.bool() => " -destroy -refresh=false",
        _ => "",
    });
    let can_replace = !flags.contains("-destroy") && !flags.contains("-refresh-only");
    if can_replace && rng.u8(..3) == 0 {
        flags += &format!(" '-replace={}'", address(configuration, true, rng));
    }
    if flags.is_empty() || rng.u8(..3) == 0 {
        let flag = pick(rng, &["-target", "-exclude"]);
        for _ in 0..pick(rng, &[1, 1, 2]) {
            flags += &format!(" '{flag}={}'", address(configuration, false, rng));
        }
    }
    flags
}

/// The address of a resource instance, or unless `is_exact`, also of a whole resource or module.
fn address(configuration: &Configuration, is_exact: bool, rng: &mut Rng) -> String {
    let (mut module, mut prefix) = (0, String::new());
    loop {
        let blocks = configuration.modules[module].blocks.iter();
        let blocks = Vec::from_iter(blocks.filter(|block| matches!(block.kind, Kind::Resource | Kind::Call(_))));
        let Some(block) = rng.choice(blocks) else { return prefix + "terraform_data.absent" };
        let is_last = block.kind == Kind::Resource || (!is_exact && rng.bool());
        let key = if is_last && !is_exact && rng.bool() { "".into() } else { block.repeat.any_key(rng) };
        prefix += &format!("{}{key}", block.address());
        match block.kind {
            Kind::Call(child) if !is_last => (module, prefix) = (child, prefix + "."),
            _ => return prefix,
        }
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
