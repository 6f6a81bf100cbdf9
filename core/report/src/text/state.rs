//! A state, as `show`, `state show` and `output` print it.

use super::diff::Layout;
use super::line::Screen;
use super::{Color, Fold, Line, Style, printable};
use crate::view::{InstanceView, OutputView, StateView};

pub fn state(state: &StateView, color: Color) -> String {
    let mut screen = Screen::new(color);
    for instance in &state.instances {
        screen.gap();
        screen.lines(instance_lines(instance));
    }
    if !state.outputs.is_empty() {
        screen.gap();
        screen.say(Style::Strong, "Outputs:");
        screen.gap();
        screen.text.push_str(&outputs(&state.outputs));
    }
    if screen.text.is_empty() {
        screen.say(Style::Plain, "The state is empty.");
    }
    screen.text
}

pub fn instance(instance: &InstanceView, color: Color) -> String {
    let mut screen = Screen::new(color);
    screen.lines(instance_lines(instance));
    screen.text
}

pub fn instance_lines(instance: &InstanceView) -> Vec<Line> {
    let mut title = Line::new(Style::Strong, format!("# {}:", instance.address));
    if let Some(key) = &instance.deposed {
        title.push(Style::Alert, &format!(" (deposed object {key})"));
    }
    if instance.is_tainted {
        title.push(Style::Alert, " (tainted)");
    }
    let mut lines = vec![title, Line::new(Style::Plain, format!("{} ", instance.header))];
    let mut layout = Layout { sheet: &mut lines, fold: Fold::Nothing };
    match &instance.body {
        Some(body) => layout.value(body, 0, ""),
        None => layout.put(Style::Faint, "{ … } # not shown: the provider has no schema that fits this object"),
    }
    lines
}

pub fn outputs(outputs: &[OutputView]) -> String {
    outputs.iter().map(|output| printable(&format!("{} = {}\n", output.name, output.text)).into_owned()).collect()
}
