//! One AWS provider for a whole lesson. Otherwise each `tofu` would hash the huge program and start it several times.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::mirror::{eventually, mirror};
use crate::project::Project;

const LOG: &str = "provider.log";

pub struct AwsProvider {
    process: Child,
    /// The value of `TF_REATTACH_PROVIDERS` that makes `tofu` use it.
    pub reattach: String,
}

/// A command in the project's folder and environment.
pub fn command(project: &Project, program: impl AsRef<Path>) -> Command {
    let yuba = project.command("");
    let mut command = Command::new(program.as_ref());
    command.env_clear().envs(yuba.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(project.path(""));
    command
}

fn program() -> PathBuf {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let versions = entries(Path::new(&mirror()).join("registry.opentofu.org/hashicorp/aws"));
    let is_program = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("terraform-provider-aws");
    versions.flat_map(entries).flat_map(entries).find(is_program).unwrap()
}

impl AwsProvider {
    pub fn start(project: &Project) -> AwsProvider {
        let log = File::create(project.path(LOG)).unwrap();
        let process = command(project, program()).arg("-debug").stdout(log).stderr(Stdio::null()).spawn().unwrap();
        let mut provider = AwsProvider { process, reattach: String::new() };
        let announcement = regex_lite::Regex::new("TF_REATTACH_PROVIDERS='(.*)'").unwrap();
        let found = eventually(|| Some(announcement.captures(&project.read(LOG))?[1].to_owned()));
        let found = found.unwrap_or_else(|| panic!("the AWS provider did not start:\n{}", project.read(LOG)));
        provider.reattach = found.replace("registry.terraform.io", "registry.opentofu.org");
        provider
    }
}

impl Drop for AwsProvider {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
