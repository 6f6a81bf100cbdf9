//! The sentences around a change: what will happen, and why.

use yuba_engine::{Action, Change, InstanceAddr, Key, Mode, Note, Proposal, Reason, ResourceName};
use yuba_value::quote;

use super::NoteView;
use super::literal::inline;

pub(super) fn header(resource: &ResourceName) -> String {
    let keyword = if resource.mode == Mode::Managed { "resource" } else { resource.mode.name() };
    format!("{keyword} {} {}", quote(&resource.ty), quote(&resource.name))
}

pub(super) fn headline(change: &Change) -> &'static str {
    action_words(change.action, change.reason, change.importing.is_some(), change.moved_from.is_some())
}

pub(super) fn action_words(action: Action, reason: Option<Reason>, is_import: bool, is_moved: bool) -> &'static str {
    match (action, reason) {
        (Action::Create, _) => "will be created",
        (Action::Read, _) => "will be read during apply",
        (Action::Update, _) => "will be updated in-place",
        (Action::Delete, _) => "will be destroyed",
        (Action::Forget, _) => "will be forgotten: it leaves the state, and is not destroyed",
        (Action::NoOp, _) if is_import => "will be imported",
        (Action::NoOp, _) if is_moved => "has moved",
        (Action::NoOp, _) => "stays as it is",
        (_, Some(Reason::Tainted)) => "is tainted, and must be replaced",
        (_, Some(Reason::Requested | Reason::Triggered)) => "will be replaced",
        _ => "must be replaced",
    }
}

pub(super) fn drift_headline(change: &Change) -> &'static str {
    drift_words(change.action)
}

pub(super) fn drift_words(action: Action) -> &'static str {
    match action {
        Action::Delete => "has been deleted",
        Action::NoOp => "has moved",
        _ => "has changed",
    }
}

pub(super) fn remarks(change: &Change) -> Vec<String> {
    let deposed = change.deposed.as_ref().map(|key| format!("deposed object {key}, left by an unfinished replacement"));
    let reason = change.reason.and_then(|reason| because(reason, &change.address, change.action));
    let reason = reason.map(|cause| format!("because {cause}"));
    let moved = change.moved_from.as_ref().map(|from| format!("moved from {from}"));
    let imported = change.importing.as_ref().map(|id| {
        let warning = if change.action.is_replace() { "; this destroys the imported object" } else { "" };
        format!("imported from {}{warning}", quote(id))
    });
    [deposed, reason, moved, imported].into_iter().flatten().collect()
}

pub(super) fn because(reason: Reason, address: &InstanceAddr, action: Action) -> Option<String> {
    Some(match reason {
        Reason::Tainted | Reason::CannotUpdate => return None,
        Reason::Requested => "-replace asks for it".into(),
        Reason::Triggered => "something in its replace_triggered_by changes".into(),
        _ if action == Action::Forget => "a removed block lets go of it".into(),
        Reason::NoResourceConfig => format!("the configuration has no {}", address.resource),
        Reason::NoModule => format!("{} is no longer enabled, or not in the configuration", address.module),
        Reason::NoMoveTarget => format!("it was moved to {address}, which the configuration lacks"),
        Reason::WrongRepetition => match address.key {
            Key::Single | Key::Unknown => "the resource now has count or for_each".into(),
            Key::Index(_) => "the resource no longer has count".into(),
            Key::Name(_) => "the resource no longer has for_each".into(),
        },
        Reason::CountIndex => format!("count no longer reaches {}", address.key),
        Reason::EachKey => format!("for_each no longer has the key {}", address.key),
        Reason::Disabled => "it is no longer enabled".into(),
        Reason::ConfigUnknown => "some of its arguments are not known yet".into(),
        Reason::DependencyPending => "something that it depends on is about to change".into(),
        Reason::CheckNested => "a check block reads it again".into(),
    })
}

pub(super) fn note(note: &Note, change: &Change) -> NoteView {
    let (proposal, text) = match note {
        Note::DisabledByShorthand(argument) => {
            (Proposal::EnabledShorthand, format!("`{argument}` is false, which destroys this object"))
        }
        Note::KeptDrift { path, configured, live } => {
            // A mark on either side hides both, as in a diff.
            let marks = configured.deep_marks() | live.deep_marks();
            let is_missing = live.is_null();
            let [configured, live] = [configured, live].map(|side| inline(&side.value().with_marks(marks)));
            let text = match path.strip_suffix("[*]") {
                Some(set) if is_missing => format!("kept {configured} out of {set}, removed outside"),
                Some(set) => format!("kept {live} in {set}, added outside"),
                None => format!("kept {path} = {live}, set outside; the configuration says {configured}"),
            };
            (Proposal::IgnoreDrift, text)
        }
        Note::Coupled { within, asked, actual } => {
            (Proposal::CoupledAttributes, super::Coupled::new(change, within, [asked, actual]).text())
        }
    };
    NoteView { proposal, text }
}
