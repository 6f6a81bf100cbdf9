//! `plan`, and the steps that `apply` and `stack` share with it.

use std::rc::Rc;

use yuba_engine::{Argument, Config, Goal, Inputs, PLAN_OPERATION, Plan, PlanOptions, Statefile, Target};
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_report::json::Message;
use yuba_report::{text, view};

use super::saved_backend;
use super::validate::with_validation;
use crate::arguments::grammar::{self, Aim, PlanResult, Running, Selection};
use crate::arguments::switch;
use crate::machine::setting;
use crate::policy_command::PolicyCommand;
use crate::progress::Progress;
use crate::session::{Access, Session, Shell};
use crate::{Ending, Exit, leave_to_exit, saved};

/// A session that plans or applies, and tells of its progress.
pub struct Run<'a> {
    pub session: Session<'a>,
    pub progress: Rc<Progress>,
    pub inputs: Inputs,
    pub may_ask: bool,
    is_applying: bool,
}

pub async fn run(shell: &Shell, flags: &grammar::Plan) -> Ending {
    let options = options(&shell.folder, &flags.aim, &flags.selection)?;
    let access = Access { statefile: flags.state.as_deref(), ..Access::default() };
    let mut run = Run::start(shell, access, &flags.running).await?;
    run.withhold(&flags.result);
    let (config, warnings) = run.load().await?;
    let work = async |statefile: &Statefile| {
        leave_to_exit(statefile.state());
        Ok(run.plan(&config, statefile, &options, warnings).await)
    };
    let (session, own) = (&run.session, run.session.own_backend(&config));
    let store = session.store_of(&own).await?;
    let mut plan = session.locked(&own, store.clone(), &session.context.workspace, PLAN_OPERATION, work).await?;
    if flags.result.out.is_some() {
        saved_backend::note(session, &mut plan, &config, &*store).await?;
    }
    run.keep_imports(&flags.result)?;
    let (is_checked, apply_with) = (flags.running.policy_command.is_some(), Some("apply"));
    let ending = PlanEnding { is_errored: plan.errored, has_changes: plan.has_changes(), is_checked, apply_with };
    let exit = ending.finish(shell, &flags.result, || plan.to_bytes());
    leave_to_exit((plan, config));
    exit
}

pub struct PlanEnding {
    pub is_errored: bool,
    pub has_changes: bool,
    /// By `-policy-command`.
    pub is_checked: bool,
    /// `None` for a plan that is only to be looked at.
    pub apply_with: Option<&'static str>,
}

impl PlanEnding {
    /// A plan with errors is saved too: `show` can draw it, and `apply` refuses it.
    pub fn finish(
        &self,
        shell: &Shell,
        flags: &PlanResult,
        bytes: impl FnOnce() -> Result<Vec<u8>, Diagnostic>,
    ) -> Ending {
        if let Some(name) = &flags.out {
            let digest = saved::write(name, &bytes()?, shell.is_simulated)?;
            if !self.is_errored {
                shell.terminal.say(&format!("\nDigest: {digest}"));
            }
            if let Some(verb) = self.apply_with.filter(|_| !self.is_errored && !shell.terminal.speaks_json()) {
                let mode = if shell.is_simulated { " -simulate" } else { "" };
                let quoted = shlex::try_quote(name).unwrap_or_default();
                let bindings: String = flags.unknown.iter().map(|name| format!(" -var={name}=…")).collect();
                let command = format!("yuba {verb}{mode}{bindings} {quoted}");
                let extent = if bindings.is_empty() { "exactly" } else { "at most" };
                shell.terminal.say(&format!("Saved the plan. To carry out {extent} this: {command}"));
                if self.is_checked {
                    shell.terminal.say("Give that command the same -policy-command.");
                }
            }
        }
        Ok(match self {
            PlanEnding { is_errored: true, .. } => Exit::Failure,
            PlanEnding { has_changes: true, .. } if flags.detailed_exitcode => Exit::Changes,
            _ => Exit::Success,
        })
    }
}

impl<'a> Run<'a> {
    pub async fn start(shell: &'a Shell, access: Access<'a>, flags: &'a Running) -> Result<Run<'a>, Diagnostic> {
        let is_applying = access.is_applying;
        let mut session = shell.open(Access { locking: Some(&flags.locking), ..access }).await?;
        let progress = Rc::new(Progress::new(shell.terminal.clone(), flags.concise));
        let listener = progress.clone();
        session.context.on_event = Rc::new(move |event| listener.observe(None, event));
        session.context.parallelism = flags.parallelism.get();
        if let Some(text) = &flags.policy_command {
            session.context.checker = Some(Rc::new(PolicyCommand::new(text, shell.terminal.clone())?));
        }
        let may_ask = flags.input && !flags.json && setting("TF_INPUT").is_none_or(|value| switch(&value) != Ok(false));
        Ok(Run { session, progress, inputs: flags.variables.inputs(), may_ask, is_applying })
    }

    pub fn withhold(&mut self, flags: &PlanResult) {
        self.inputs.unknown = flags.unknown.iter().map(|name| name.as_str().into()).collect();
    }

    /// Importing a simulated `random_id` or the like puts it in the cloud, where a saved plan expects to find it.
    pub fn keep_imports(&self, flags: &PlanResult) -> Result<(), Diagnostic> {
        flags.out.as_ref().map_or(Ok(()), |_| self.session.save_cloud())
    }

    pub async fn accompany<T>(&self, work: impl Future<Output = T>) -> T {
        self.progress.accompany(&self.session.context.interrupt, work).await
    }

    /// A configuration without errors, and its warnings. Asks for the variables that have no value.
    pub async fn load(&mut self) -> Result<(Rc<Config>, Diagnostics), Diagnostics> {
        let (config, diagnostics) = self.session.load(&self.inputs);
        if diagnostics.has_errors() {
            return Err(with_validation(&self.session, &config, diagnostics).await);
        }
        let missing = self.inputs.missing(&self.session.context, &config);
        if !missing.is_empty() && self.session.context.folder.kind("terragrunt.hcl").is_some() {
            self.session.shell.terminal.report(&[Diagnostic::warning("terragrunt.hcl is not read")
                .detail("This command plans one root module by itself, without its `inputs`.")
                .help("Run `yuba stack plan` from the folder that holds all the units.")]);
        }
        for name in missing {
            self.ask_for(&config, &name);
        }
        Ok((config, diagnostics))
    }

    /// Without an answer the variable stays unset, which the engine reports.
    pub fn ask_for(&mut self, config: &Config, name: &str) {
        let Some(variable) = config.root().variables.get(name).filter(|_| self.may_ask) else { return };
        let description = variable.description.iter().map(|description| format!("\n  {description}"));
        let question = format!("var.{name}{}", description.collect::<String>());
        let is_secret = variable.sensitive || variable.ephemeral;
        match self.session.shell.terminal.ask(&question, is_secret, &self.session.context.interrupt) {
            Some(answer) => self.inputs.arguments.push(Argument::Variable(format!("{name}={answer}").into())),
            None => self.may_ask = false,
        }
    }

    /// Plans, and shows the plan and every diagnostic.
    pub async fn plan(
        &self,
        config: &Rc<Config>,
        statefile: &Statefile,
        options: &PlanOptions,
        mut diagnostics: Diagnostics,
    ) -> Plan {
        let (context, terminal, state) = (&self.session.context, &self.session.shell.terminal, statefile.state());
        let (plan, found) = self.accompany(yuba_engine::plan(context, config, &self.inputs, &state, options)).await;
        diagnostics.extend(found);
        terminal.learn(config, &plan.schemas);
        match terminal.speaks_json() {
            _ if plan.errored && !plan.has_changes() => {}
            true => terminal.send_all(Message::plan(&plan)),
            false => {
                let view = view::plan(&plan, config);
                terminal.print(text::plan(&view, terminal.color));
                // An apply has a use for that memory.
                if !self.is_applying {
                    leave_to_exit(view);
                }
            }
        }
        terminal.report(&diagnostics.tidy());
        plan
    }
}

pub fn options(folder: &Folder, aim: &Aim, selection: &Selection) -> Result<PlanOptions, Diagnostics> {
    let conflict = |detail: &str| Err(Diagnostic::error("Flags that exclude each other").detail(detail).into());
    let goal = match (aim.destroy, aim.refresh_only) {
        (true, true) => return conflict("A plan either deletes everything or, with `-refresh-only`, changes nothing."),
        (false, true) if !aim.refresh => return conflict("With `-refresh=false`, `-refresh-only` has nothing to do."),
        (false, true) => Goal::RefreshOnly,
        (true, false) => Goal::Destroy,
        (false, false) => Goal::Converge,
    };
    let targets = addresses(folder, &selection.target, &selection.target_file)?;
    let excludes = addresses(folder, &selection.exclude, &selection.exclude_file)?;
    if !targets.is_empty() && !excludes.is_empty() {
        return conflict("Use `-target` or `-exclude`, not both.");
    }
    if goal != Goal::Converge && !selection.replace.is_empty() {
        return conflict("`-replace` cannot be used to destroy, nor with `-refresh-only`.");
    }
    let replace: Vec<yuba_engine::InstanceAddr> =
        selection.replace.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    if let Some(address) = replace.iter().find(|address| address.resource.mode != yuba_engine::Mode::Managed) {
        return Err(Diagnostic::error("Invalid address")
            .detail(format!("{address} is not a managed resource, so `-replace` cannot name it."))
            .into());
    }
    Ok(PlanOptions { goal, skip_refresh: !aim.refresh, allow_deferral: aim.allow_deferral, targets, excludes, replace })
}

/// In a file, blank lines and those that start with `#` are skipped.
fn addresses(folder: &Folder, given: &[String], files: &[String]) -> Result<Vec<Target>, Diagnostics> {
    let mut problems = Diagnostics::default();
    let mut addresses: Vec<Target> = given.iter().filter_map(|text| problems.keep(text.parse::<Target>())).collect();
    for file in files {
        let source = folder.source(file)?;
        let mut start = 0;
        for line in source.text.split_inclusive('\n') {
            let (span, address) =
                (source.span(start..start + line.trim_end().len()), line.trim_start_matches('\u{feff}').trim());
            start += line.len();
            if !address.is_empty() && !address.starts_with('#') {
                addresses.extend(problems.keep(address.parse::<Target>().map_err(|invalid| invalid.at(&span))));
            }
        }
    }
    problems.or_ok(addresses)
}
