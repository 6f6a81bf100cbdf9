//! The lines that follow a run as it goes.

use std::time::Duration;

use super::line::Screen;
use super::{Color, Style};
use crate::view::{EventView, Goal, Operation, Stage, Summary};

/// A start with time elapsed is one that is still under way. Empty for the end of a refresh, which is not worth a line.
pub fn event(event: &EventView, elapsed: Duration, color: Color) -> String {
    let mut screen = Screen::new(color);
    if (event.operation, event.stage) != (Operation::Refresh, Stage::Finished) {
        screen.say(if event.stage == Stage::Failed { Style::Alert } else { Style::Strong }, progress(event, elapsed));
    }
    screen.text
}

pub(crate) fn progress(event: &EventView, elapsed: Duration) -> String {
    let (doing, noun) = match event.operation {
        Operation::Refresh => ("Refreshing state", "Refresh"),
        Operation::Import => ("Importing", "Import"),
        Operation::Read => ("Reading", "Read"),
        Operation::Create => ("Creating", "Creation"),
        Operation::Update => ("Modifying", "Modifications"),
        Operation::Delete => ("Destroying", "Destruction"),
        Operation::Forget => ("Forgetting", "Forgetting"),
        Operation::Open => ("Opening", "Open"),
        Operation::Renew => ("Renewing", "Renewal"),
        Operation::Close => ("Closing", "Close"),
    };
    let deposed = event.deposed.as_ref().map(|key| format!(" (deposed object {key})")).unwrap_or_default();
    let id = event.id.as_ref().map(|(name, value)| [" [", name, "=", value, "]"].concat()).unwrap_or_default();
    let time = || match elapsed.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds => format!("{}m{}s", seconds / 60, seconds % 60),
    };
    let address = &event.address;
    match event.stage {
        Stage::Started if !elapsed.is_zero() => {
            format!("{address}{deposed}: Still {}... [{} elapsed]", doing.to_lowercase(), time())
        }
        Stage::Started => [address, &deposed, ": ", doing, "...", &id].concat(),
        Stage::Finished => [address, &deposed, ": ", noun, " complete after ", &time(), &id].concat(),
        Stage::Failed => format!("{address}{deposed}: {noun} failed after {}", time()),
    }
}

pub fn applied(summary: &Summary, goal: Goal, color: Color) -> String {
    let mut screen = Screen::new(color);
    screen.say(Style::Added, summary.applied(goal));
    screen.text
}
