//! Writes a scenario so that reading it gives the same again.

use std::collections::BTreeMap;
use std::fmt;

use super::{Pin, Scenario, Step};

/// A text that lacks its last line break gets one.
impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.title.iter().try_for_each(|title| writeln!(f, "# {title}"))?;
        write_text(f, &self.description)?;
        write_steps(f, &self.steps, &self.captions, self.pin.as_ref())?;
        let Some(lesson) = &self.lesson else { return Ok(()) };
        lesson.predict.iter().try_for_each(|question| write_prose(f, "$ predict", question))?;
        lesson.goal_texts().try_for_each(|text| write_section(f, "$ goals", text))?;
        lesson.hints.iter().try_for_each(|hint| write_prose(f, "$ hint", hint))?;
        let Some(solution) = &lesson.solution else { return Ok(()) };
        write_prose(f, "$ solution", &solution.explanation)?;
        write_steps(f, &solution.steps, &solution.captions, None)
    }
}

fn write_steps(
    f: &mut fmt::Formatter,
    steps: &[Step],
    captions: &BTreeMap<usize, String>,
    pin: Option<&Pin>,
) -> fmt::Result {
    for index in 0..=steps.len() {
        if let Some(pin) = pin.filter(|pin| pin.position.min(steps.len()) == index) {
            write_prose(f, &pin.heading(), &pin.label)?;
        }
        let Some(step) = steps.get(index) else { break };
        captions.get(&index).into_iter().try_for_each(|caption| write_prose(f, "$ say", caption))?;
        write_section(f, &step.to_string(), if let Step::Write { text, .. } = step { text } else { "" })?;
    }
    Ok(())
}

/// A line that would be read as a heading is set off by a space.
fn write_prose(f: &mut fmt::Formatter, heading: &str, prose: &str) -> fmt::Result {
    write_section(f, heading, "")?;
    prose.lines().try_for_each(|line| writeln!(f, "{}{line}", if line.starts_with("-- ") { " " } else { "" }))
}

fn write_section(f: &mut fmt::Formatter, heading: &str, text: &str) -> fmt::Result {
    writeln!(f, "-- {heading} --")?;
    write_text(f, text)
}

fn write_text(f: &mut fmt::Formatter, text: &str) -> fmt::Result {
    write!(f, "{text}{}", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })
}
