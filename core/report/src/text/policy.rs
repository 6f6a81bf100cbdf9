//! The verdicts of a plan's policies.

use super::line::Screen;
use super::{Line, Style};
use crate::view::{PolicyStatus, VerdictView};

/// Passes are counted, and the others listed.
pub(super) fn verdicts(screen: &mut Screen, verdicts: &[VerdictView]) {
    if verdicts.is_empty() {
        return;
    }
    let with = |status| verdicts.iter().filter(move |verdict| verdict.status == status);
    let counts = [PolicyStatus::Pass, PolicyStatus::Fail, PolicyStatus::Undecided]
        .map(|status| format!("{} {}", with(status).count(), status.name()));
    screen.gap();
    screen.line(Line::new(Style::Strong, "Policies:").and(Style::Plain, format!(" {}.", counts.join(", "))));
    for (status, style) in [(PolicyStatus::Fail, Style::Alert), (PolicyStatus::Undecided, Style::Changed)] {
        for VerdictView { name, address, message, is_deferred, .. } in with(status) {
            let (remark, message) = (if *is_deferred { " (deferred)" } else { "" }, message.replace('\n', " "));
            let text = format!(" {name}, for {address}{remark}: {message}");
            screen.line(Line::new(style, format!("  {:9}", status.name())).and(Style::Plain, text));
        }
    }
    if with(PolicyStatus::Undecided).any(|verdict| !verdict.is_deferred) {
        screen.say(Style::Plain, "Apply decides an undecided rule before it touches that instance.");
    }
}
