//! A chain of causes or effects: one sentence a hop, with its place below it.

use super::line::Screen;
use super::{Color, Line, Style};
use crate::view::why::Chain;

pub fn chain(chain: &Chain, color: Color) -> String {
    let mut screen = Screen::new(color);
    for (index, hop) in chain.hops.iter().enumerate() {
        let margin = "  ".repeat(hop.indent);
        let opens_branch = hop.parent.is_some_and(|parent| chain.hops[parent].indent < hop.indent);
        if hop.parent.is_none() && index > 0 {
            screen.gap();
        }
        let mut line = Line::new(Style::Faint, format!("{margin}{}", if opens_branch { "- " } else { "  " }));
        for (number, piece) in hop.text.split('`').enumerate() {
            line.push(if number % 2 == 1 { Style::Strong } else { Style::Plain }, piece);
        }
        screen.line(if hop.is_root_cause { line.and(Style::Changed, " (root cause)") } else { line });
        match &hop.place {
            Some(place) => screen.say(Style::Faint, format!("{margin}      {}:{}", place.file, place.line)),
            None if hop.unit != "." => screen.say(Style::Faint, format!("{margin}      in {}", hop.unit)),
            None => {}
        }
    }
    if chain.is_cut {
        screen.say(Style::Faint, "There is more. Ask about one of these to go on from there.");
    }
    screen.text
}
