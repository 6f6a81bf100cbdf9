//! A plan, or a stack of them, for a terminal.

use super::diff::Layout;
use super::line::Screen;
use super::{Color, Fold, Line, Style};
use crate::view::{Action, ChangeView, Field, Goal, PlanView, Sign, StackView};

const LEGEND: [(Action, &str); 7] = [
    (Action::Create, "create"),
    (Action::Update, "update in place"),
    (Action::Delete, "destroy"),
    (Action::DeleteThenCreate, "replace: destroy, then create"),
    (Action::CreateThenDelete, "replace: create, then destroy"),
    (Action::Read, "read during apply"),
    (Action::Forget, "forget"),
];

pub fn symbol(action: Action) -> &'static str {
    match action {
        Action::NoOp => "",
        Action::Create => "+",
        Action::Read => "<=",
        Action::Update => "~",
        Action::DeleteThenCreate => "-/+",
        Action::CreateThenDelete => "+/-",
        Action::Delete => "-",
        Action::Forget => ".",
    }
}

/// The symbol in a margin of four columns.
fn margin(action: Action) -> Line {
    let mut line = Line::default();
    for character in format!("{:>3} ", symbol(action)).chars() {
        let style = match character {
            '+' => Style::Added,
            '-' | '.' => Style::Removed,
            '~' => Style::Changed,
            '<' | '=' => Style::Read,
            _ => Style::Plain,
        };
        line.push(style, &character.to_string());
    }
    line
}

pub fn change_lines(change: &ChangeView, fold: Fold) -> Vec<Line> {
    let comment = |style, text: String| Line::new(style, format!("  # {text}"));
    let destroys = change.action == Action::Delete || change.action.is_replace();
    let headline = format!(" {}", change.headline);
    let mut lines = vec![
        comment(Style::Strong, change.address.clone())
            .and(if destroys { Style::Alert } else { Style::Plain }, headline),
    ];
    lines.extend(change.remarks.iter().map(|remark| comment(Style::Plain, format!("({remark})"))));
    for note in &change.notes {
        lines.push(comment(Style::Proposal, format!("Proposal {}: {}", note.proposal.name(), note.text)));
    }
    lines.push(margin(change.action).and(Style::Plain, format!("{} ", change.header)));
    let mut layout = Layout { lines, fold };
    layout.value(&change.diff, 1, "");
    layout.lines
}

pub fn output_lines(outputs: &[Field]) -> Vec<Line> {
    let is_all_signed = outputs.iter().all(|output| output.diff.sign != Sign::Unchanged);
    let mut layout = Layout { lines: Vec::new(), fold: if is_all_signed { Fold::Unchanged } else { Fold::Nothing } };
    layout.attributes(&outputs.iter().collect::<Vec<_>>(), None, 1);
    layout.lines
}

pub fn plan(plan: &PlanView, color: Color) -> String {
    let mut screen = Screen::new(color);
    legend(&mut screen, &[plan]);
    unit(&mut screen, plan);
    screen.text
}

/// Without the diagnostics.
pub fn stack(stack: &StackView, color: Color) -> String {
    let mut screen = Screen::new(color);
    let label = stack.comparison.as_ref().map(|it| format!("-upstream={}: {}", it.upstream, it.notice));
    if let Some(label) = &label {
        screen.say(Style::Alert, label.clone());
        screen.gap();
    }
    legend(&mut screen, &stack.units.iter().map(|unit| &unit.plan).collect::<Vec<_>>());
    for view in &stack.units {
        screen.gap();
        let rule = "─".repeat(70_usize.saturating_sub(view.path.chars().count()).max(2));
        screen.say(Style::Strong, format!("── Unit {} {rule}", view.path));
        unit(&mut screen, &view.plan);
    }
    let (all, changing) = (stack.units.len(), stack.units.iter().filter(|unit| unit.plan.has_changes).count());
    let failed = stack.units.iter().filter(|unit| unit.plan.errored).count();
    let units = if all == 1 { "unit" } else { "units" };
    screen.gap();
    screen.line(match (changing, failed) {
        (0, 0) => Line::new(Style::Added, "No changes.").and(Style::Plain, format!(" Checked {all} {units}.")),
        _ => Line::new(Style::Strong, "Total:")
            .and(Style::Plain, format!(" {}, in {changing} of {all} {units}.", stack.summary)),
    });
    if let Some(label) = label {
        screen.say(Style::Alert, label);
    }
    if failed > 0 {
        screen.say(Style::Alert, format!("Errors in {failed} of {all} {units} leave this plan incomplete."));
    }
    screen.text
}

fn legend(screen: &mut Screen, plans: &[&PlanView]) {
    let is_used = |action| plans.iter().flat_map(|plan| &plan.changes).any(|change| change.action == action);
    for (index, (action, meaning)) in LEGEND.into_iter().filter(|(action, _)| is_used(*action)).enumerate() {
        if index == 0 {
            screen.say(Style::Plain, "The symbols in this plan:");
        }
        screen.line(margin(action).and(Style::Plain, meaning));
    }
}

fn section<'a>(screen: &mut Screen, title: &str, changes: impl IntoIterator<Item = &'a ChangeView>) {
    for (index, change) in changes.into_iter().enumerate() {
        if index == 0 {
            screen.gap();
            screen.say(Style::Strong, title);
        }
        screen.gap();
        // All of an imported object is shown, so that a reader can tell that it is the right one.
        screen.lines(change_lines(change, if change.is_import { Fold::Nothing } else { Fold::Unchanged }));
    }
}

/// An upstream output needs nothing from the reader, and the changes that take it say where it comes from.
fn unknown_inputs(screen: &mut Screen, plan: &PlanView) {
    let awaited = Vec::from_iter(plan.unknown_inputs.iter().filter(|input| !input.is_upstream));
    if awaited.is_empty() {
        return;
    }
    screen.gap();
    screen.say(Style::Proposal, "Proposal unknown-inputs: this plan is an upper bound. Still to be bound:");
    awaited.iter().for_each(|input| screen.say(Style::Plain, format!("  var.{} ({})", input.name, input.ty)));
    screen.say(Style::Plain, "Give each to the apply of the saved plan, with -var=NAME=VALUE, -var-file or TF_VAR_*.");
}

fn unit(screen: &mut Screen, plan: &PlanView) {
    section(screen, "Changed outside Yuba since the last apply:", plan.drift.iter().filter(|drift| drift.is_relevant));
    let title = match (plan.errored, plan.has_changes) {
        (true, _) => "Errors leave this plan incomplete, and it cannot be applied. So far it holds:",
        (false, true) => "Yuba will do the following:",
        (false, false) => "Left as it is:",
    };
    section(screen, title, &plan.changes);
    section(screen, "Deferred to a later plan:", plan.deferred.iter().map(|deferred| &deferred.change));
    screen.gap();
    if !plan.has_changes && !plan.errored {
        let mut notes = plan.changes.iter().flat_map(|change| &change.notes);
        let keeps_drift = notes.any(|note| note.proposal == crate::view::Proposal::IgnoreDrift);
        let finding = match plan.goal {
            Goal::Converge if keeps_drift => " All that differs is drift that `ignore_drift` keeps.",
            Goal::Converge => " The infrastructure matches the configuration.",
            Goal::Destroy => " There is nothing to destroy.",
            Goal::RefreshOnly => " The state matches the infrastructure.",
        };
        screen.line(Line::new(Style::Added, "No changes.").and(Style::Plain, finding));
        if plan.records_baseline {
            screen.say(Style::Proposal, "Proposal ignore-drift: apply this plan to update the recorded baseline.");
        }
    } else if !plan.changes.is_empty() || !plan.deferred.is_empty() {
        screen.line(Line::new(Style::Strong, "Plan:").and(Style::Plain, format!(" {}.", plan.summary)));
    } else if plan.errored {
        screen.say(Style::Alert, "Errors kept any change to a resource from being planned.");
    } else {
        screen.say(Style::Plain, "Applying this plan updates the state, and changes no infrastructure.");
    }
    if !plan.deferred.is_empty() {
        let count = plan.deferred.len();
        screen.say(Style::Proposal, format!("Deferred: {count}. Another plan is needed after this one is applied."));
    }
    if !plan.deferred_outputs.is_empty() {
        let names = plan.deferred_outputs.join(", ");
        screen.say(Style::Plain, format!("Until then, these outputs stay as they are: {names}."));
    }
    if !plan.outputs.is_empty() {
        screen.gap();
        screen.say(Style::Strong, "Changes to Outputs:");
        screen.lines(output_lines(&plan.outputs));
    }
    unknown_inputs(screen, plan);
    super::policy::verdicts(screen, &plan.policies);
    if !plan.checks.is_empty() {
        screen.gap();
        screen.say(Style::Strong, "Failed checks:");
    }
    for check in &plan.checks {
        let failures: String = check.failures.iter().map(|failure| format!(" {}", failure.trim())).collect();
        let colon = if failures.is_empty() { "" } else { ":" };
        screen.line(Line::new(Style::Alert, format!("  {}{colon}", check.address)).and(Style::Plain, failures));
    }
    for note in &plan.proposals {
        screen.gap();
        screen.say(Style::Proposal, format!("Proposal {}: {}.", note.proposal.name(), note.text));
    }
    if !plan.guessed_types.is_empty() && !plan.changes.is_empty() {
        screen.gap();
        let types = plan.guessed_types.join(", ");
        screen.say(Style::Faint, format!("The simulation guesses how these types behave: {types}."));
    }
}
