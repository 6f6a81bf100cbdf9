//! Reads a scenario: a heading starts a section, and the text below belongs to it.

use std::sync::Arc;

use yuba_lang::{Diagnostic, Source, Span};

use super::{Pin, Places, STEP_START, Scenario, Step, heading, malformed};
use crate::lesson::{Lesson, Solution};

/// The headings that are no steps.
pub(super) const NOTES: [&str; 6] = ["say", "pin", "predict", "goals", "hint", "solution"];

struct Section<'a> {
    heading: &'a str,
    place: Span,
    body: Span,
}

#[derive(Default)]
struct Reader {
    scenario: Scenario,
    /// Waits for the step that it belongs to.
    caption: Option<(String, Span)>,
    /// The heading that made this a lesson.
    lesson_place: Option<Span>,
}

pub(super) fn parse(name: &str, text: &str) -> Result<Scenario, Diagnostic> {
    let source = Source::new(name, text);
    let (opening, sections) = split(&source)?;
    let mut reader = Reader::default();
    let (first, rest) = opening.split_once('\n').unwrap_or((opening, ""));
    let title = first.strip_prefix("# ").map(str::trim).filter(|title| !title.is_empty());
    reader.scenario.description = if title.is_some() { rest } else { opening }.into();
    reader.scenario.title = title.map(String::from);
    for section in &sections {
        reader.read(section).map_err(|problem| problem.or_at(Some(&section.place)))?;
    }
    reader.finish(&source)
}

/// The text before the first heading, and the sections.
fn split(source: &Arc<Source>) -> Result<(&str, Vec<Section<'_>>), Diagnostic> {
    let text = source.text.strip_prefix('\u{feff}').unwrap_or(&source.text);
    let (mut opening, mut sections) = (0, Vec::<Section>::new());
    let mut offset = source.text.len() - text.len();
    for line in text.split_inclusive('\n') {
        let place = source.span(offset..offset + line.trim_end().len());
        offset += line.len();
        let end = source.span(offset..offset);
        match (heading(line), sections.last_mut()) {
            (Some(heading), _) => sections.push(Section { heading, place, body: end }),
            _ if line.starts_with(STEP_START) => return Err(malformed("A step's line has to end in ` --`.").at(&place)),
            (None, Some(section)) => section.body = section.body.to(&end),
            (None, None) => opening += line.len(),
        }
    }
    Ok((&text[..opening], sections))
}

impl Section<'_> {
    /// Without the blank lines around it, and with plain line breaks.
    fn prose(&self) -> String {
        self.body.text().trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    }

    fn needed_prose(&self) -> Result<String, Diagnostic> {
        let prose = Some(self.prose()).filter(|prose| !prose.is_empty());
        prose.ok_or_else(|| malformed(format!("`{}` needs a text on the lines below it.", self.heading)))
    }

    fn refuse_text(&self) -> Result<(), Diagnostic> {
        let stray = self.body.text().trim_start();
        let Some(line) = stray.lines().next() else { return Ok(()) };
        let start = self.body.range().end - stray.len();
        Err(malformed("This text follows a step, so it belongs to no file.")
            .help("Start a file with a line like `-- main.tf --`, or a caption with `-- $ say --`.")
            .at(&self.body.source.span(start..start + line.trim_end().len())))
    }
}

impl Reader {
    fn read(&mut self, section: &Section) -> Result<(), Diagnostic> {
        let words = section.heading.strip_prefix("$ ").and_then(shlex::split).unwrap_or_default();
        let Some((verb, flags)) = words.split_first().filter(|(verb, _)| NOTES.contains(&verb.as_str())) else {
            return self.step(section);
        };
        let twice = || Err(malformed(format!("A scenario has only one `{verb}`.")));
        match verb.as_str() {
            "pin" if self.scenario.pin.is_some() => return twice(),
            "pin" if self.scenario.solution().is_some() => {
                return Err(malformed("`pin` belongs before `solution`, since the page opens on the starter."));
            }
            "pin" => self.scenario.pin = Some(Pin::new(flags, section.prose(), self.scenario.steps.len())?),
            _ if !flags.is_empty() => {
                return Err(malformed(format!("`{verb}` takes no arguments.")).help("Put its text on the lines below."));
            }
            "say" => {
                self.refuse_waiting_caption()?;
                self.caption = Some((section.needed_prose()?, section.place.clone()));
            }
            "predict" if self.lesson(section).predict.is_some() => return twice(),
            "predict" => self.lesson(section).predict = Some(section.needed_prose()?),
            "goals" => self.lesson(section).add_goals(&section.body)?,
            "hint" => self.lesson(section).hints.push(section.needed_prose()?),
            _ if self.scenario.solution().is_some() => return twice(),
            _ => {
                self.refuse_waiting_caption()?;
                self.lesson(section).solution = Some(Solution { explanation: section.prose(), ..Solution::default() });
            }
        }
        Ok(())
    }

    fn step(&mut self, section: &Section) -> Result<(), Diagnostic> {
        let mut step: Step = section.heading.parse().map_err(|problem: Diagnostic| problem.at(&section.place))?;
        let Scenario { steps, captions, places, lesson, .. } = &mut self.scenario;
        let (steps, captions, places) = match lesson.as_mut().and_then(|lesson| lesson.solution.as_mut()) {
            Some(solution) => (&mut solution.steps, &mut solution.captions, &mut solution.places),
            None => (steps, captions, places),
        };
        if let Step::Write { text, .. } = &mut step {
            text.push_str(section.body.text());
        } else {
            section.refuse_text()?;
            captions.extend(self.caption.take().map(|(caption, _)| (steps.len(), caption)));
        }
        let Places(places) = places;
        places.push(section.place.clone());
        steps.push(step);
        Ok(())
    }

    fn lesson(&mut self, section: &Section) -> &mut Lesson {
        self.lesson_place.get_or_insert_with(|| section.place.clone());
        self.scenario.lesson.get_or_insert_default()
    }

    fn refuse_waiting_caption(&self) -> Result<(), Diagnostic> {
        let Some((_, place)) = &self.caption else { return Ok(()) };
        Err(malformed("This caption has no step to belong to.")
            .help("Each `say` needs a step of its own after it, such as `-- $ plan --`.")
            .at(place))
    }

    fn finish(self, source: &Arc<Source>) -> Result<Scenario, Diagnostic> {
        self.refuse_waiting_caption()?;
        if self.scenario.steps.is_empty() {
            return Err(malformed(format!("{} has no files and no steps.", source.name))
                .help("Start each file with a line like `-- main.tf --`.")
                .at(&source.span(0..0)));
        }
        if self.scenario.lesson.as_ref().is_some_and(|lesson| lesson.goals.is_empty()) {
            return Err(malformed("This heading belongs to a lesson, and a lesson needs a goal.")
                .help("Add a `goal` block below `-- $ goals --`.")
                .or_at(self.lesson_place.as_ref()));
        }
        Ok(self.scenario)
    }
}
