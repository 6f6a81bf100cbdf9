//! A plan, or a stack of them, for a terminal.

use super::diff::Layout;
use super::line::{Screen, Sheet};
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

/// Starts a line with the symbol, in a margin of four columns.
fn margin(sheet: &mut impl Sheet, action: Action) {
    sheet.start_line();
    sheet.put_spaces(Style::Plain, 3 - symbol(action).len());
    for character in symbol(action).split_inclusive(|_| true).chain([" "]) {
        let style = match character {
            "+" => Style::Added,
            "-" | "." => Style::Removed,
            "~" => Style::Changed,
            "<" | "=" => Style::Read,
            _ => Style::Plain,
        };
        sheet.put(style, character);
    }
}

fn comment(sheet: &mut impl Sheet, style: Style, text: &str) {
    sheet.start_line();
    sheet.put(style, "  # ");
    sheet.put(style, text);
}

fn lay_out(sheet: &mut impl Sheet, change: &ChangeView, fold: Fold) {
    let destroys = change.action == Action::Delete || change.action.is_replace();
    comment(sheet, Style::Strong, &change.address);
    [" ", &change.headline].iter().for_each(|text| sheet.put(if destroys { Style::Alert } else { Style::Plain }, text));
    change.remarks.iter().for_each(|remark| comment(sheet, Style::Plain, &format!("({remark})")));
    for note in &change.notes {
        comment(sheet, Style::Proposal, &format!("Proposal {}: {}", note.proposal.name(), note.text));
    }
    margin(sheet, change.action);
    [&change.header, " "].iter().for_each(|text| sheet.put(Style::Plain, text));
    Layout { sheet, fold }.value(&change.diff, 1, "");
}

pub fn change_lines(change: &ChangeView, fold: Fold) -> Vec<Line> {
    let mut lines = Vec::new();
    lay_out(&mut lines, change, fold);
    lines
}

pub fn output_lines(outputs: &[Field]) -> Vec<Line> {
    let is_all_signed = outputs.iter().all(|output| output.diff.sign != Sign::Unchanged);
    let (mut lines, fold) = (Vec::new(), if is_all_signed { Fold::Unchanged } else { Fold::Nothing });
    Layout { sheet: &mut lines, fold }.attributes(&outputs.iter().collect::<Vec<_>>(), None, 1);
    lines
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
        margin(screen, action);
        screen.put(Style::Plain, meaning);
        screen.end_line();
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
        lay_out(screen, change, if change.is_import { Fold::Nothing } else { Fold::Unchanged });
        screen.end_line();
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
