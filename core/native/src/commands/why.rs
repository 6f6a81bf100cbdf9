//! `why`

use yuba_engine::config::is_config_file;
use yuba_engine::stack::{self, StackContext};
use yuba_engine::{PlanOptions, Statefile};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::text;
use yuba_report::view::{self, why};

use super::plan::{Run, options};
use super::show::{open_plan, open_stack_plan};
use crate::arguments::grammar::Why;
use crate::saved::{Content, SavedFile};
use crate::session::{Access, Shell};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, flags: &Why) -> Ending {
    if flags.running.json {
        return Err(Diagnostic::error("Unsupported flag").detail("`why` has no `-json` form.").into());
    }
    let options = options(&shell.folder, &flags.aim, &flags.selection)?;
    let mut run = Run::start(shell, Access::default(), &flags.running).await?;
    run.inputs.unknown = flags.unknown.iter().map(|name| name.as_str().into()).collect();
    run.session.context.on_event = std::rc::Rc::new(drop);
    let names_unit = why::split_unit(&flags.address).0.is_some_and(|unit| unit != ".");
    let has_module = shell.folder.list(".").unwrap_or_default().iter().any(|entry| is_config_file(&entry.name));
    let causes = match flags.plan.as_deref().map(SavedFile::read).transpose()? {
        Some(saved) if saved.content() == Content::StackPlan => {
            why::stack_causes(&open_stack_plan(&run.session, &saved)?, usize::MAX)
        }
        Some(saved) => {
            let (plan, config) = open_plan(&mut run.session, &saved)?;
            why::causes(&plan, &config)
        }
        None if has_module && !names_unit => of_module(&mut run, &options).await?,
        None => {
            if !(options.targets.is_empty() && options.excludes.is_empty() && options.replace.is_empty()) {
                let detail = "A stack is planned without `-target`, `-exclude` and `-replace`.";
                return Err(Diagnostic::error("Unsupported flag").detail(detail).into());
            }
            let context = StackContext::new(run.session.context.clone(), run.session.backends.clone());
            let plan = run.accompany(stack::plan(&context, &run.inputs, &options)).await;
            if plan.errored() {
                shell.terminal.report_views(view::stack(&plan).diagnostics);
                return Ok(Exit::Failure);
            }
            why::stack_causes(&plan, usize::MAX)
        }
    };
    let direction = if flags.affects { why::Direction::Effects } else { why::Direction::Causes };
    let chain = causes.ask(&flags.address, direction);
    let chain = chain.map_err(|error| Diagnostic::error("Unknown address").detail(error.detail).help(error.help))?;
    shell.terminal.print(text::chain(&chain, shell.terminal.color));
    if flags.affects && chain.hops.iter().all(|hop| hop.parent.is_none()) {
        shell.terminal.print("Nothing in this plan depends on it.\n");
    }
    Ok(Exit::Success)
}

async fn of_module(run: &mut Run<'_>, options: &PlanOptions) -> Result<why::Causes, Diagnostics> {
    let (config, _) = run.load().await?;
    let work = async |statefile: &Statefile| {
        let (context, state) = (&run.session.context, statefile.state());
        let (plan, problems) = run.accompany(yuba_engine::plan(context, &config, &run.inputs, &state, options)).await;
        run.session.shell.terminal.learn(&config, &plan.schemas);
        if problems.has_errors() { Err(problems.tidy()) } else { Ok(why::causes(&plan, &config)) }
    };
    run.session.with_statefile(&config, yuba_engine::PLAN_OPERATION, work).await
}
