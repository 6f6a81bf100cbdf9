//! A scenario's `plan`, `apply` and `destroy` steps, written as they would be after `yuba`.

use std::collections::BTreeMap;

use yuba_engine::stack::Upstream;
use yuba_engine::{Argument, Goal, PlanOptions, Proposals};
use yuba_lang::Diagnostic;

use super::{malformed, project_path};

const VERBS: [&str; 7] = ["plan", "apply", "destroy", "stack", "sim", "rm", "force-unlock"];
const FLAGS_WITH_VALUES: [&str; 10] = [
    "-var",
    "-var-file",
    "-unknown",
    "-target",
    "-exclude",
    "-replace",
    "-proposals",
    "-upstream",
    "-refresh",
    "-lock",
];
const SWITCHES: [&str; 5] = ["-allow-deferral", "-destroy", "-refresh-only", "-auto-approve", "-expect-error"];

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// From `-chdir`, within the project. Empty for the project's own folder.
    pub folder: String,
    /// Covers every unit below the folder, not just the root module in it.
    pub is_stack: bool,
    /// Applies the plan, unless it has errors.
    pub applies: bool,
    pub options: PlanOptions,
    pub arguments: Vec<Argument>,
    /// Unknown in the plan. An `apply` then binds them from its `arguments`.
    pub unknown: Vec<yuba_value::Str>,
    pub proposals: Option<Proposals>,
    pub upstream: Option<Upstream>,
    /// From `-expect-error`: the step is there to show an error.
    pub expects_error: bool,
    /// From `-lock=false`: the step runs even while a colleague holds the lock.
    pub ignores_locks: bool,
    words: Vec<String>,
}

impl Run {
    /// As written, such as `["stack", "apply", "-var=on=true"]`.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// What its `-var` flags give.
    pub fn variables(&self) -> BTreeMap<String, String> {
        let assignment = |argument: &Argument| match argument {
            Argument::Variable(text) => text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
            Argument::File(_) => None,
        };
        self.arguments.iter().filter_map(assignment).collect()
    }

    pub(crate) fn from_words(words: &[String]) -> Result<Run, Diagnostic> {
        let mut run = Run { words: words.to_vec(), ..Run::default() };
        let mut words = words.iter().map(String::as_str).peekable();
        if let Some(word) = words.next_if(|word| word.starts_with("-chdir=")) {
            run.folder = project_path(word.trim_start_matches("-chdir="))?;
        }
        run.is_stack = words.next_if_eq(&"stack").is_some();
        match words.next().unwrap_or_default() {
            "plan" => {}
            "apply" => run.applies = true,
            "destroy" => (run.applies, run.options.goal) = (true, Goal::Destroy),
            other => {
                return Err(malformed(format!("There is no step `{other}`."))
                    .help("The steps are `plan`, `apply` and `destroy` (also after `stack`), `force-unlock`, `sim` and `rm`.")
                    .suggest(other, VERBS.into_iter().chain(super::parse::NOTES)));
            }
        }
        while let Some(word) = words.next() {
            let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let takes_next = FLAGS_WITH_VALUES.contains(&flag) && !matches!(flag, "-refresh" | "-lock");
            run.set(flag, value.or_else(|| words.next_if(|_| takes_next)))?;
        }
        Ok(run)
    }

    fn set(&mut self, flag: &str, value: Option<&str>) -> Result<(), Diagnostic> {
        match (flag, value) {
            ("-var", Some(text)) => self.arguments.push(Argument::Variable(text.into())),
            ("-var-file", Some(path)) => self.arguments.push(Argument::File(path.into())),
            ("-unknown", Some(name)) => self.unknown.push(name.into()),
            ("-target", Some(address)) => self.options.targets.push(address.parse()?),
            ("-exclude", Some(address)) => self.options.excludes.push(address.parse()?),
            ("-replace", Some(address)) => self.options.replace.push(address.parse()?),
            ("-proposals", Some(names)) => self.proposals = Some(names.parse()?),
            ("-upstream", Some(name)) if self.is_stack && !self.applies => self.upstream = Some(name.parse()?),
            ("-upstream", Some(_)) => return Err(malformed("Only `stack plan` takes `-upstream`.")),
            ("-refresh", Some(truth @ ("true" | "false"))) => self.options.skip_refresh = truth == "false",
            ("-lock", Some(truth @ ("true" | "false"))) => self.ignores_locks = truth == "false",
            ("-destroy", None) => self.options.goal = Goal::Destroy,
            ("-refresh-only", None) => self.options.goal = Goal::RefreshOnly,
            ("-allow-deferral", None) => self.options.allow_deferral = true,
            ("-expect-error", None) => self.expects_error = true,
            ("-auto-approve", None) => {}
            ("-refresh" | "-lock", _) => return Err(malformed(format!("Write `{flag}=true` or `{flag}=false`."))),
            _ if FLAGS_WITH_VALUES.contains(&flag) => return Err(malformed(format!("`{flag}` needs a value."))),
            _ if SWITCHES.contains(&flag) => return Err(malformed(format!("`{flag}` takes no value."))),
            _ => {
                let flags = [FLAGS_WITH_VALUES.as_slice(), &SWITCHES].concat();
                return Err(malformed(format!("A step does not take `{flag}`."))
                    .help(format!("It takes {}.", flags.join(", ")))
                    .suggest(flag, flags));
            }
        }
        Ok(())
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Run) -> bool {
        self.words == other.words
    }
}
