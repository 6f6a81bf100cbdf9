//! A lesson's steps with `tofu` and real providers, against a moto of its own.

use std::cell::RefCell;
use std::fs;

use serde_json::Value;
use yuba_sim::{Locator, Run, Step, Tampering};

use crate::aws_provider::{AwsProvider, command};
use crate::mirror::{STATE, isolated, mirror};
use crate::moto::Moto;
use crate::project::{Project, Ran};
use crate::{Outcome, changes};

const OVERRIDE: &str = "by_hand_override.tf";
const OTHER_STATE: &str = "by-hand.tfstate";

pub struct Real {
    _moto: Moto,
    provider: AwsProvider,
    project: Project,
    errors: RefCell<String>,
}

/// Why this step has no counterpart here.
pub fn obstacle(step: &Step) -> Option<String> {
    let is_plain_block = |at: &Locator| at.address.to_string() == at.address.resource.to_string();
    match step {
        Step::Run(run) if run.is_stack || !run.folder.is_empty() => Some("plans across statefiles".into()),
        Step::Run(run) if !run.unknown.is_empty() || run.options.allow_deferral => {
            Some("uses unknown inputs or deferral".into())
        }
        Step::Sim(Tampering::Set(at, assignments))
            if is_plain_block(at) && assignments.iter().all(|it| !it.path.contains(['.', '['])) =>
        {
            None
        }
        Step::Sim(Tampering::Set(..) | Tampering::Fail(_)) => Some(format!("`{step}` cannot be played on moto")),
        Step::Lock(_) => Some("needs a colleague who holds the lock".into()),
        _ => None,
    }
}

impl Real {
    pub fn start() -> Real {
        let project = isolated("");
        let moto = Moto::start(&project);
        let url = format!("http://{}", moto.address);
        let project = project
            .with("AWS_ENDPOINT_URL", &url)
            // S3 Control puts the account before the endpoint's host. As the proxy, moto gets those requests too.
            .with("HTTP_PROXY", &url)
            .with("HTTPS_PROXY", &url)
            .with("AWS_REGION", "us-east-1")
            .with("AWS_ACCESS_KEY_ID", "test")
            .with("AWS_SECRET_ACCESS_KEY", "test")
            .with("AWS_MAX_ATTEMPTS", "2")
            .with("AWS_EC2_METADATA_DISABLED", "true")
            .with("CHECKPOINT_DISABLE", "1")
            .with("TF_INPUT", "0")
            // Memory for time: most of a run goes into passing the AWS schema around.
            .with("GOGC", "400")
            .with("TF_CLI_ARGS", "-no-color");
        Real { _moto: moto, provider: AwsProvider::start(&project), project, errors: RefCell::default() }
    }

    pub fn play(&self, step: &Step) -> Option<Outcome> {
        match step {
            Step::Run(run) => return Some(self.run(run)),
            Step::Write { path, text } => self.project.write(path, text),
            Step::Remove { path } => fs::remove_file(self.project.path(path)).unwrap(),
            Step::Sim(tampering) => self.tamper(tampering),
            Step::Lock(_) => panic!("`{step}` is an obstacle"),
        }
        None
    }

    /// What the last `tofu` to fail printed.
    pub fn last_errors(&self) -> String {
        self.errors.borrow().clone()
    }

    fn run(&self, run: &Run) -> Outcome {
        let (verb, words) = run.words().split_first().unwrap();
        let mut flags = Vec::from_iter((verb == "destroy").then_some("-destroy"));
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "-proposals" {
                words.next();
            } else if !matches!(word, "-auto-approve" | "-expect-error") && !word.starts_with("-proposals=") {
                flags.push(word);
            }
        }
        match self.plan(&flags) {
            Ok(changes) => {
                let variables = flags.iter().copied().filter(|flag| flag.starts_with("-var="));
                let apply = Vec::from_iter(["apply"].into_iter().chain(variables).chain(["tofu.plan"]));
                Outcome::Planned { changes, apply_failed: run.applies && self.tofu(&apply).code != Some(0) }
            }
            Err(printed) => {
                let place = regex_lite::Regex::new(r"(?m)^  on (\S+) line (\d+)").unwrap();
                Outcome::Refused(place.captures_iter(&printed).map(|at| format!("{}:{}", &at[1], &at[2])).collect())
            }
        }
    }

    /// Changes the object through a copy of the state, so that the lesson's own state hears nothing of it.
    fn tamper(&self, tampering: &Tampering) {
        let (Tampering::Set(at, _) | Tampering::Remove(at) | Tampering::Fail(at)) = tampering;
        let (target, state) = (format!("-target={}", at.address), format!("-state={OTHER_STATE}"));
        let mut flags = vec![target.as_str(), state.as_str()];
        fs::copy(self.project.path(STATE), self.project.path(OTHER_STATE)).unwrap();
        let action = if let Tampering::Set(_, assignments) = tampering {
            let body = String::from_iter(assignments.iter().map(|it| format!("{} = {}\n", it.path, it.expression)));
            let resource = &at.address.resource;
            self.project.write(OVERRIDE, format!("resource \"{}\" \"{}\" {{\n{body}}}\n", resource.ty, resource.name));
            "update"
        } else {
            self.project.write(OVERRIDE, "");
            flags.push("-destroy");
            "delete"
        };
        let mut planned = self.plan(&flags).unwrap();
        planned.retain(|line| !line.contains("[\"no-op\"]"));
        assert_eq!(planned, [format!("{} [\"{action}\"]", at.address)], "a change by hand must touch its object alone");
        self.tofu(&["apply", &state, "tofu.plan"]).exits(0);
        fs::remove_file(self.project.path(OVERRIDE)).unwrap();
    }

    /// The changes of a plan that is saved as `tofu.plan`, or else its errors.
    fn plan(&self, flags: &[&str]) -> Result<Vec<String>, String> {
        let plan = [&["plan", "-out=tofu.plan"], flags].concat();
        let mut ran = self.tofu(&plan);
        // Most steps add no module or provider, so `init` runs only when a plan asks for it.
        if ran.stderr.contains("tofu init") {
            self.tofu(&["init", &format!("-plugin-dir={}", mirror())]).exits(0);
            ran = self.tofu(&plan);
        }
        if ran.code != Some(0) {
            return Err(ran.stderr);
        }
        let shown = self.tofu(&["show", "-json", "tofu.plan"]).exits(0).stdout;
        Ok(changes(&serde_json::from_str::<Value>(&shown).unwrap()))
    }

    fn tofu(&self, arguments: &[&str]) -> Ran {
        let mut tofu = command(&self.project, "tofu");
        let output = tofu.env("TF_REATTACH_PROVIDERS", &self.provider.reattach).args(arguments).output();
        let ran = Ran::from(output.expect("`tofu` is not on PATH. Run this with `./dev compare-lessons`"));
        if ran.code != Some(0) {
            self.errors.replace(ran.stderr.clone());
        }
        ran
    }
}
