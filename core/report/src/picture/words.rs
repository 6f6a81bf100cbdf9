//! What things are called on screen.

use crate::view::Action;

/// An action's word, which is also the style class that gives it its colour.
pub fn action_name(action: Action) -> &'static str {
    match action {
        Action::NoOp => "unchanged",
        Action::Create => "create",
        Action::Read => "read",
        Action::Update => "update",
        Action::Delete => "destroy",
        Action::Forget => "forget",
        Action::DeleteThenCreate | Action::CreateThenDelete => "replace",
    }
}

/// "1 error", "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What a unit is called on screen.
pub fn unit_name(path: &str) -> &str {
    if path == "." { "root module" } else { path }
}

/// What can happen to a block, most drastic first. Each is also a style class.
pub const KINDS: [&str; 7] = ["replace", "destroy", "forget", "create", "update", "read", "deferred"];
