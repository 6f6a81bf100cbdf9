//! The commands and their flags. The comments here are the help text.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

pub use super::state_grammar::{Editing, ForceUnlock, Init, Push, StateCommand, WorkspaceCommand};
use super::values::{Variables, duration, switch};

/// Plans and applies OpenTofu configurations.
#[derive(Parser)]
#[command(name = "yuba", args_override_self = true)]
pub struct Line {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Flags of every command")]
pub struct Global {
    /// Work in this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub chdir: Option<String>,
    /// Use simulated providers, with their cloud and statefiles in .yuba/ (or set YUBA_SIMULATE=1)
    #[arg(long, global = true)]
    pub simulate: bool,
    /// The proposals in force, separated by commas, or `none` [default: all of them]
    #[arg(long, global = true, value_name = "NAMES")]
    pub proposals: Option<String>,
    /// Print without colour
    #[arg(long, global = true)]
    pub no_color: bool,
    /// Give each warning one line, unless there are errors too
    #[arg(long, global = true)]
    pub compact_warnings: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check that the modules, providers and backend that the configuration needs are at hand
    Init(Init),
    /// Check the configuration, without looking at any state
    Validate(Validate),
    /// Show what it takes to make the infrastructure match the configuration
    Plan(Plan),
    /// Plan and make the changes, or carry out a saved plan
    Apply(Apply),
    /// Delete everything that the state holds
    Destroy(Apply),
    /// Show the state, a statefile or a saved plan
    Show(Show),
    /// Show the root module's outputs
    Output(Output),
    /// Evaluate expressions against the configuration and the state
    Console(Reading),
    /// Print the dependency graph
    Graph(Graph),
    /// Explain an unknown, a change, a deferral or a hidden value, down to its root cause
    Why(Why),
    /// Print a link that opens this folder in the playground
    Share(Share),
    /// Serve the playground on this machine, with a folder loaded
    Serve(Serve),
    /// Work with scenario files and lessons
    #[command(subcommand)]
    Scenario(ScenarioCommand),
    /// Look into the state, or edit it
    #[command(subcommand)]
    State(StateCommand),
    /// Keep several states for one configuration
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// Release a lock that a run left behind
    ForceUnlock(ForceUnlock),
    /// Test the store that keeps the state
    #[command(subcommand)]
    Store(StoreCommand),
    /// Work on every unit below this folder, in dependency order
    #[command(subcommand)]
    Stack(StackCommand),
    /// Change the simulated cloud behind the planner's back
    #[command(subcommand)]
    Sim(SimCommand),
    /// Make a pack from a real provider, or compare the two
    #[command(subcommand)]
    Provider(ProviderCommand),
    /// Print Yuba's version, and the OpenTofu release that it matches
    Version(Format),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum ScenarioCommand {
    /// Play scenarios, and prove that each lesson's starter misses a goal and its solution meets them all
    Check(ScenarioCheck),
    /// Print a scenario's files, plan and graph as Markdown, as the playground's "Copy for RFC" does
    Render(ScenarioRender),
}

#[derive(Args)]
pub struct ScenarioRender {
    pub file: std::path::PathBuf,
    /// Also write the graph to this file, as SVG
    #[arg(long, value_name = "FILE")]
    pub svg: Option<std::path::PathBuf>,
    /// The address of the playground, for the link back
    #[arg(long, value_name = "BASE", default_value = "http://127.0.0.1:8080/")]
    pub url: String,
}

#[derive(Args)]
pub struct ScenarioCheck {
    /// Scenario files, or folders to search for `.case` files and `course.json`
    #[arg(required = true, value_name = "FILE|FOLDER")]
    pub paths: Vec<std::path::PathBuf>,
    /// Show each step's actions and errors, and each goal's verdict
    #[arg(long)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct Share {
    /// The address of the playground
    #[arg(long, value_name = "BASE", default_value = "http://127.0.0.1:8080/")]
    pub url: String,
}

#[derive(Args)]
pub struct Serve {
    /// The project to load [default: this folder, if it is one]
    #[arg(value_name = "DIR")]
    pub folder: Option<std::path::PathBuf>,
    /// Listen on this port of 127.0.0.1 [default: 8080, or any free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// The built page [default: `page` beside this program]
    #[arg(long, value_name = "DIR")]
    pub page: Option<std::path::PathBuf>,
}

#[derive(Args)]
pub struct Locking {
    /// With `false`, do not lock the state
    #[arg(long, value_name = "BOOL", default_value = "true", value_parser = switch, action = ArgAction::Set)]
    pub lock: bool,
    /// Wait this long for the lock, as in 30s or 5m
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration)]
    pub lock_timeout: Duration,
}

impl Default for Locking {
    fn default() -> Locking {
        Locking { lock: true, lock_timeout: Duration::ZERO }
    }
}

#[derive(Args)]
pub struct Reading {
    /// Use this statefile rather than the configured one
    #[arg(long, value_name = "FILE")]
    pub state: Option<String>,
    #[command(flatten)]
    pub variables: Variables,
}

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    pub variables: Variables,
    #[command(flatten)]
    pub format: Format,
    /// Test files are never read.
    #[arg(long = "no-tests", hide = true)]
    _no_tests: bool,
}

/// What to plan for, in one unit or many.
#[derive(Args)]
pub struct Aim {
    /// Plan to delete everything
    #[arg(long)]
    pub destroy: bool,
    /// Only bring the state up to date with what exists
    #[arg(long)]
    pub refresh_only: bool,
    /// Leave what waits for a value from this unit to a later plan (proposal `unknown-inputs`)
    #[arg(long)]
    pub allow_deferral: bool,
    /// With `false`, trust the state and do not read what exists
    #[arg(long, value_name = "BOOL", default_value = "true", value_parser = switch, action = ArgAction::Set)]
    pub refresh: bool,
}

#[derive(Args, Default)]
pub struct Selection {
    /// Plan only this resource or module, and what it depends on (repeatable)
    #[arg(long, value_name = "ADDRESS")]
    pub target: Vec<String>,
    /// As -target, with an address on each line of a file
    #[arg(long, value_name = "FILE")]
    pub target_file: Vec<String>,
    /// Leave out this resource or module, and what depends on it (repeatable)
    #[arg(long, value_name = "ADDRESS")]
    pub exclude: Vec<String>,
    /// As -exclude, with an address on each line of a file
    #[arg(long, value_name = "FILE")]
    pub exclude_file: Vec<String>,
    /// Replace this instance even if it has not changed (repeatable)
    #[arg(long, value_name = "ADDRESS")]
    pub replace: Vec<String>,
}

/// How a plan or an apply is run.
#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    pub variables: Variables,
    /// Work on this many instances at once
    #[arg(long, value_name = "N", default_value = "10")]
    pub parallelism: NonZeroUsize,
    /// Give the plan JSON to this program on standard input, at plan and after binding; it must exit with 0
    #[arg(long, value_name = "PROGRAM")]
    pub policy_command: Option<String>,
    #[command(flatten)]
    pub locking: Locking,
    /// With `false`, never ask for a variable's value (or set TF_INPUT=0)
    #[arg(long, value_name = "BOOL", default_value = "true", value_parser = switch, action = ArgAction::Set)]
    pub input: bool,
    /// Leave out the progress lines
    #[arg(long)]
    pub concise: bool,
    /// Print one JSON message on each line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct PlanResult {
    /// Plan with this variable, or this part of it, unknown until apply
    #[arg(long, value_name = "NAME[.ATTR]")]
    pub unknown: Vec<String>,
    /// Save the plan in this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<String>,
    /// Exit with 2 when there are changes
    #[arg(long)]
    pub detailed_exitcode: bool,
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    pub result: PlanResult,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub selection: Selection,
    /// Use this statefile rather than the configured one
    #[arg(long, value_name = "FILE")]
    pub state: Option<String>,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Apply {
    /// A plan that `plan -out` saved
    pub file: Option<String>,
    #[command(flatten)]
    pub approved: Approved,
    /// Do not ask for approval
    #[arg(long)]
    pub auto_approve: bool,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub selection: Selection,
    /// Use this statefile rather than the configured one
    #[arg(long, value_name = "FILE")]
    pub state: Option<String>,
    /// Keep the previous state in this file, or with `-` nowhere
    #[arg(long, value_name = "FILE")]
    pub backup: Option<String>,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Show {
    /// A saved plan or a statefile
    #[arg(conflicts_with_all = ["plan", "state"])]
    pub file: Option<String>,
    /// Show this saved plan
    #[arg(long, value_name = "FILE", conflicts_with = "state")]
    pub plan: Option<String>,
    /// Show the current state, which is the default
    #[arg(long)]
    pub state: bool,
    #[command(flatten)]
    pub variables: Variables,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Output {
    /// Show only this output, even if it is sensitive
    pub name: Option<String>,
    /// Print a string, number or bool as it is
    #[arg(long, conflicts_with = "json", requires = "name")]
    pub raw: bool,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Graph {
    /// The notation
    #[arg(long, value_name = "NAME", default_value = "dot")]
    pub format: Notation,
    /// Draw this saved plan, with its actions
    #[arg(long, value_name = "FILE")]
    pub plan: Option<String>,
    #[command(flatten)]
    pub variables: Variables,
}

#[derive(Args)]
pub struct Why {
    /// A resource, `var.NAME`, `local.NAME` or `output.NAME`
    #[arg(value_name = "[UNIT:]ADDRESS[.ATTR]")]
    pub address: String,
    /// Show what it affects instead
    #[arg(long)]
    pub affects: bool,
    /// Explain this saved plan, rather than a new one
    #[arg(long, value_name = "FILE")]
    pub plan: Option<String>,
    /// Plan with this variable, or this part of it, unknown until apply
    #[arg(long, value_name = "NAME[.ATTR]")]
    pub unknown: Vec<String>,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Notation {
    Dot,
    Mermaid,
}

#[derive(Subcommand)]
pub enum StoreCommand {
    /// Hold the configured store to its contract, on a scratch workspace
    Check(Variables),
}

#[derive(Subcommand)]
pub enum StackCommand {
    /// Plan every unit, each with the planned outputs of those it depends on
    Plan(StackPlan),
    /// Plan and apply every unit, or carry out a saved stack plan
    Apply(StackApply),
    /// Delete everything, dependents first
    Destroy(StackApply),
}

#[derive(Args)]
pub struct StackPlan {
    /// Which outputs a unit gets from the others. `stale` and `mock` show what Terragrunt plans, and are never applied
    #[arg(long, value_name = "planned|stale|mock", default_value = "planned")]
    pub upstream: String,
    #[command(flatten)]
    pub result: PlanResult,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct StackApply {
    /// A plan that `stack plan -out` saved
    pub file: Option<String>,
    #[command(flatten)]
    pub approved: Approved,
    /// Do not ask for approval
    #[arg(long)]
    pub auto_approve: bool,
    #[command(flatten)]
    pub aim: Aim,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Subcommand)]
pub enum SimCommand {
    /// Change attributes of a simulated object
    Set {
        address: String,
        #[arg(required = true, value_name = "ATTR=EXPR")]
        changes: Vec<String>,
    },
    /// Delete a simulated object
    Rm { address: String },
    /// Make the next operation on an instance fail
    Fail { address: String },
}

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// Write the pack that simulates a provider, by probing its planning offline
    Capture(Capture),
    /// Count how often the simulation plans as the real provider does, offline
    Compare(Compare),
    /// List the pairs of an argument and the attribute that reports its outcome
    Coupled(Coupled),
}

#[derive(Args)]
pub struct Coupled {
    /// The provider, as in aws or hashicorp/aws
    pub name: String,
    /// Look for the provider in this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<String>,
}

#[derive(Args)]
pub struct Probing {
    /// The provider, as in aws or hashicorp/aws
    pub name: String,
    /// Look for the provider in this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<String>,
    /// The file that holds what probing cannot learn
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<String>,
}

#[derive(Args)]
pub struct Capture {
    #[command(flatten)]
    pub probing: Probing,
    /// Write the pack to DIR/NAMESPACE/NAME
    #[arg(long, value_name = "DIR", default_value = crate::simulation::PACKS)]
    pub out: String,
    /// Keep what probing learns in this file, and probe only the types that it lacks
    #[arg(long, value_name = "FILE")]
    pub reuse: Option<String>,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub probing: Probing,
    /// Compare this many resource types
    #[arg(long, value_name = "N", default_value = "100")]
    pub types: NonZeroUsize,
    /// Picks the types and the values
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
}

#[derive(Args)]
pub struct Approved {
    /// Refuse the saved plan unless it has this SHA-256
    #[arg(long, value_name = "HEX")]
    pub digest: Option<String>,
    /// Only for saying where the flag belongs.
    #[arg(long, hide = true)]
    pub unknown: Vec<String>,
}
