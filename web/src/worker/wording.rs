//! Changes the messages that are written for a command line.

use yuba_report::view::DiagnosticView;

use crate::protocol::missing_proposal;

pub fn adapt_to_page(problem: &mut DiagnosticView) {
    match problem.summary.as_str() {
        "No value for a required variable" if problem.help.contains("-var") => {
            problem.help = "Set it under Variables, below the editor, or give it a `default`.".into();
        }
        "No pack for this provider" => {
            problem.help =
                "Check its name, or run `yuba provider capture NAME` and add the pack that it writes.".into();
        }
        "No units found" => problem.is_error = false,
        _ => {}
    }
    if let Some(name) = missing_proposal(problem).map(|proposal| proposal.name()) {
        for (add, switch) in [("Add", "Switch"), ("add", "switch")] {
            let flag = format!("{add} `{name}` to `-proposals`");
            problem.help = problem.help.replace(&flag, &format!("{switch} on the proposal `{name}`"));
        }
    }
}

/// At apply, the only values that can be given are those that the page asks for.
pub fn adapt_to_apply(problem: &mut DiagnosticView) {
    if problem.help.contains("-var=") {
        problem.help = "Press Apply again, and give it a value.".into();
    }
}
