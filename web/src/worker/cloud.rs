//! Shows the simulated cloud, and changes it behind the planner's back.

use yuba_lang::Diagnostics;
use yuba_report::view::{self, CloudView, DiagnosticView, ObjectView, Secrets};
use yuba_sim::{Assignment, Locator, Sandbox, Surveyed, Tampering};

use crate::protocol::{CloudEdit, Reply};

pub async fn survey(sandbox: &Sandbox) -> CloudView {
    let redact = |Surveyed { object, content, is_in_a_state, is_newest }| ObjectView {
        unit: object.unit.to_string(),
        ty: object.ty.to_string(),
        instance: view::object(&object.ty, &object.address, content.as_ref()),
        fingerprints: object.fingerprints,
        is_in_a_state,
        is_newest,
    };
    let objects = sandbox.survey().await.into_iter().map(redact).collect();
    CloudView { objects, failures: sandbox.cloud().failures().map(Locator::to_string).collect() }
}

pub async fn edit(sandbox: &Sandbox, place: &str, edit: CloudEdit) -> Reply {
    match carry_out(sandbox, place, edit).await {
        Ok(report) => Reply::CloudEdited { world: sandbox.save(), report },
        Err(problems) => {
            Reply::CloudRefused(view::diagnostics(&problems, &Secrets::default()).into_iter().map(adapt).collect())
        }
    }
}

/// Answers with a sentence that says what was done. It leaves out the value, which may be a secret.
async fn carry_out(sandbox: &Sandbox, place: &str, edit: CloudEdit) -> Result<String, Diagnostics> {
    let locator = place.trim().parse::<Locator>();
    let address = locator.as_ref().map(|it| it.address.to_string()).unwrap_or_default();
    let (report, tampering) = match edit {
        CloudEdit::Set { path, expression } => (
            format!("Changed {path} of {address} in the cloud."),
            Tampering::Set(locator?, vec![Assignment { path, expression }]),
        ),
        CloudEdit::Delete => (format!("Deleted {address} from the cloud."), Tampering::Remove(locator?)),
        CloudEdit::Fail => (format!("The next operation on {address} will fail."), Tampering::Fail(locator?)),
        CloudEdit::ForceUnlock { id, .. } => {
            sandbox.force_unlock(place, &id)?;
            return Ok(format!("Removed the lock {id}."));
        }
        CloudEdit::CancelFailure => {
            sandbox.cancel_failure(&locator?);
            return Ok(format!("The next operation on {address} is no longer set to fail."));
        }
    };
    sandbox.tamper(&tampering).await?;
    Ok(report)
}

/// What was typed is in no file, and on no command line.
fn adapt(problem: DiagnosticView) -> DiagnosticView {
    let help = match problem.help.as_str() {
        help if help.contains("sim rm") => "Delete the object instead.".into(),
        help if help.contains("constant in HCL") => {
            "The value is a constant in HCL, so text needs quotes, as in `\"web\"`.".into()
        }
        help => help.to_owned(),
    };
    DiagnosticView { help, place: None, excerpts: Vec::new(), ..problem }
}
