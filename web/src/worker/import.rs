//! Takes in a person's own project or plan, and gives the project out.

use yuba_lang::Diagnostic;
use yuba_report::view::{self, StateView};
use yuba_sim::{Adopted, Sandbox};

use super::jobs::take_up;
use super::order;
use crate::Project;
use crate::protocol::{Planned, Reply, Script, Texts, Transfer, Transferred};

pub async fn run(sandbox: &mut Sandbox, transfer: Transfer) -> Result<Reply, Diagnostic> {
    Ok(Reply::Transferred(match transfer {
        Transfer::Adopt { files, statefiles } => adopt(sandbox, files, statefiles).await?,
        Transfer::View { name, json } => {
            let mut stack = view::foreign_plan(&name, &json)?;
            order::sort_changes(&mut stack);
            let errored = stack.units.iter().any(|unit| unit.plan.errored);
            let states = vec![StateView::default(); stack.units.len()];
            Transferred::Viewed(Box::new(Planned { stack, states, errored, ..Planned::default() }))
        }
        Transfer::Play { name, text } => match super::open::run(sandbox, Script { name, text }).await? {
            Reply::Opened { mut project, first_file, problems, brief } => {
                // There is no address to read the title from again, so the project keeps it.
                project.description.insert_str(0, &brief.title.map(|title| format!("# {title}\n")).unwrap_or_default());
                Transferred::Played { project, first_file, problems, pin: brief.pin, is_lesson: brief.lesson.is_some() }
            }
            other => return Ok(other),
        },
        Transfer::Record(project, ephemeral) => {
            Transferred::Recorded(super::record::run(sandbox, project, ephemeral).await?)
        }
        Transfer::Export(project) => {
            take_up(sandbox, project)?;
            let mut files = sandbox.files.clone();
            files.extend(sandbox.export().await?);
            Transferred::Exported(files.into_iter().collect())
        }
    }))
}

async fn adopt(sandbox: &mut Sandbox, files: Texts, statefiles: Texts) -> Result<Transferred, Diagnostic> {
    let (mut project, mut refused) = (Project::default(), Vec::new());
    for (path, text) in files {
        match project.free_path(&path) {
            Ok(path) => _ = project.files.insert(path, text),
            Err(cause) => refused.push(format!("{path} was left out. {cause}")),
        }
    }
    let mut adopted = Adopted::default();
    if !statefiles.is_empty() {
        take_up(sandbox, project.clone())?;
        adopted = sandbox.adopt(statefiles.into_iter().collect()).await;
        project.world = sandbox.save();
    }
    refused.append(&mut adopted.refused);
    Ok(Transferred::Adopted { project, statefiles: adopted.statefiles, objects: adopted.objects, refused })
}
