//! Holds Yuba against a real `tofu` on generated inputs. `./dev differential` runs it.

#[path = "../conformance/compare.rs"]
mod compare;
mod expressions;
mod generator;
#[path = "../conformance/observe.rs"]
mod observe;
#[path = "../conformance/play.rs"]
mod play;
mod sequences;

use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::Parser;

/// The release that Yuba follows.
const TOFU_VERSION: &str = "OpenTofu v1.11.5";

#[derive(Parser)]
#[command(bin_name = "./dev differential", about = "Compares Yuba with the `tofu` on PATH, on generated inputs")]
struct Options {
    /// How many expressions to compare
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    expressions: usize,
    /// How many edit sequences to compare
    #[arg(long, value_name = "N", default_value_t = 300)]
    sequences: usize,
    /// The same seed gives the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Default)]
pub struct Tally {
    pub agreed: usize,
    /// Differences that docs/compatibility.md lists. They count against the figure, but do not fail the run.
    pub listed: usize,
    /// A line for each other difference.
    pub differed: Vec<String>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let version = Command::new("tofu").arg("version").output().map(|output| output.stdout).unwrap_or_default();
    if String::from_utf8_lossy(&version).lines().next() != Some(TOFU_VERSION) {
        eprintln!("{TOFU_VERSION} is not on PATH as `tofu`. `./dev differential` installs it.");
        return ExitCode::FAILURE;
    }
    let passed = [
        passes("sequences", options.sequences, |count| sequences::run(options.seed, count)),
        passes("expressions", options.expressions, |count| expressions::run(options.seed, count)),
    ];
    if passed.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Runs one comparison and prints its figures.
fn passes(what: &str, count: usize, run: impl FnOnce(usize) -> Tally) -> bool {
    if count == 0 {
        return true;
    }
    let started = Instant::now();
    let Tally { agreed, listed, differed } = run(count);
    for difference in &differed {
        println!("DIFFERS {difference}");
    }
    let total = agreed + listed + differed.len();
    println!(
        "{what}: {agreed} of {total} agree ({:.2}%); {listed} listed differences, {} others; {} s",
        100.0 * agreed as f64 / total as f64,
        differed.len(),
        started.elapsed().as_secs(),
    );
    total > 0 && differed.is_empty()
}
