//! The commands that set up, read and edit the state. The comments here are the help text.

use clap::{ArgAction, Args, Subcommand};

use super::grammar::{Format, Locking, Reading};
use super::values::{Variables, switch};

#[derive(Args)]
pub struct Init {
    /// Look for providers in this folder only, from now on (repeatable)
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<String>,
    /// With `false`, leave the backend unchecked
    #[arg(long, value_name = "BOOL", default_value = "true", value_parser = switch, action = ArgAction::Set)]
    pub backend: bool,
    /// Add to the backend's arguments, from now on: NAME=VALUE, or a file of them (repeatable)
    #[arg(long, value_name = "SETTING")]
    pub backend_config: Vec<String>,
    /// Accept a changed backend without bringing the state along
    #[arg(long)]
    pub reconfigure: bool,
    /// Copy every workspace from the earlier backend to the changed one
    #[arg(long, conflicts_with = "reconfigure")]
    pub migrate_state: bool,
    /// The same as -migrate-state, which never asks
    #[arg(long, conflicts_with = "reconfigure")]
    pub force_copy: bool,
    #[command(flatten)]
    pub locking: Locking,
    /// Only warns where there is a lock file, which Yuba does not write
    #[arg(long)]
    pub upgrade: bool,
    #[command(flatten)]
    pub variables: Variables,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    _moot: MootAtInit,
}

/// Scripts pass these to `init`. What they ask for holds anyway: it downloads and asks nothing.
#[derive(Args)]
struct MootAtInit {
    #[arg(long, hide = true)]
    get: bool,
    #[arg(long, hide = true)]
    input: bool,
    #[arg(long, hide = true, value_parser = ["readonly"])]
    lockfile: Option<String>,
}

#[derive(Subcommand)]
pub enum StateCommand {
    /// List the instances, or those below some addresses
    #[command(alias = "ls")]
    List {
        addresses: Vec<String>,
        /// Only the instances with this id
        #[arg(long)]
        id: Option<String>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Show one instance
    Show {
        address: String,
        #[command(flatten)]
        reading: Reading,
    },
    /// Give an instance, a resource or a module another address
    #[command(alias = "move")]
    Mv {
        from: String,
        to: String,
        #[command(flatten)]
        editing: Editing,
    },
    /// Forget instances without deleting them
    #[command(alias = "remove")]
    Rm {
        #[arg(required = true)]
        addresses: Vec<String>,
        #[command(flatten)]
        editing: Editing,
    },
    /// Print the statefile, sensitive values included
    Pull {
        /// Work on this unit of the stack, whose backend may come from Terragrunt files
        #[arg(long, value_name = "PATH", conflicts_with = "state")]
        unit: Option<String>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Replace the state with a later version of it
    Push(Push),
}

#[derive(Args)]
pub struct Push {
    /// A statefile, or `-` for standard input
    pub file: String,
    /// Even if the stored state is newer, unrelated or damaged
    #[arg(long)]
    pub force: bool,
    /// Work on this unit of the stack, whose backend may come from Terragrunt files
    #[arg(long, value_name = "PATH", conflicts_with = "state")]
    pub unit: Option<String>,
    #[command(flatten)]
    pub locking: Locking,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Editing {
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Keep the previous state in this file, or with `-` nowhere
    #[arg(long, value_name = "FILE")]
    pub backup: Option<String>,
    #[command(flatten)]
    pub locking: Locking,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Subcommand)]
pub enum WorkspaceCommand {
    /// List the workspaces
    List(Variables),
    /// Print the selected workspace's name
    Show(Variables),
    /// Make a workspace and select it
    New {
        name: String,
        /// Start from a copy of this statefile
        #[arg(long, value_name = "FILE")]
        state: Option<String>,
        #[command(flatten)]
        locking: Locking,
        #[command(flatten)]
        variables: Variables,
    },
    /// Select a workspace
    Select {
        name: String,
        /// Make it if it does not exist
        #[arg(long)]
        or_create: bool,
        #[command(flatten)]
        variables: Variables,
    },
    /// Delete a workspace
    Delete {
        name: String,
        /// Even if its state holds resources, which are then left unmanaged
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        locking: Locking,
        #[command(flatten)]
        variables: Variables,
    },
}

#[derive(Args)]
pub struct ForceUnlock {
    /// The lock's id, as the refusal gave it
    pub id: String,
    /// Do not ask for approval
    #[arg(long)]
    pub force: bool,
    /// Work on this unit of the stack, whose backend may come from Terragrunt files
    #[arg(long, value_name = "PATH")]
    pub unit: Option<String>,
    #[command(flatten)]
    pub variables: Variables,
}
