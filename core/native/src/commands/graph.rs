//! `graph`

use yuba_report::{text, view};

use super::show::{open_plan, open_stack_plan};
use crate::arguments::grammar::{Graph, Notation};
use crate::saved::{Content, SavedFile};
use crate::session::{Access, Shell};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, flags: &Graph) -> Ending {
    let mut session = shell.open(Access::default()).await?;
    let graph = match flags.plan.as_deref().map(SavedFile::read).transpose()? {
        None => view::graph(&*session.load_quietly(&flags.variables.inputs())?, None),
        Some(saved) if saved.content() == Content::StackPlan => view::stack(&open_stack_plan(&session, &saved)?).graph,
        Some(saved) => {
            let (plan, config) = open_plan(&mut session, &saved)?;
            view::graph(&config, Some(&plan))
        }
    };
    shell.terminal.print(match flags.format {
        Notation::Dot => text::dot(&graph),
        Notation::Mermaid => text::mermaid(&graph),
    });
    Ok(Exit::Success)
}
