//! Draws typed expressions from grammar.txt.

use std::collections::HashMap;

use fastrand::Rng;
use regex_lite::Regex;

use super::Fallible;

/// Strings have by far the most functions, and are drawn most.
const ROOTS: [&str; 16] = [
    "string", "string", "string", "string", "number", "bool", "bool", "strings", "strings", "numbers", "set", "map",
    "objects", "nested", "mixed", "mixed",
];

pub struct Expression {
    pub text: String,
    /// Those outside loops, which can be evaluated alone.
    pub parts: Vec<String>,
}

pub struct Generator {
    rng: Rng,
    sections: HashMap<&'static str, Vec<&'static str>>,
    hole: Regex,
    /// The loop variables in scope, each with its sort.
    variables: Vec<(&'static str, &'static str)>,
    owes_mistake: bool,
    parts: Vec<String>,
}

impl Generator {
    pub fn new(seed: u64) -> Fallible<Generator> {
        let mut sections = HashMap::<_, Vec<_>>::new();
        let (header, mut title) = (Regex::new(r"^\[[A-Za-z]\w*( forms)?\]$")?, "");
        for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if header.is_match(line) {
                title = line.trim_matches(['[', ']']);
            } else {
                sections.entry(title).or_default().extend(line.split(" ¦ "));
            }
        }
        let (rng, hole) = (Rng::with_seed(seed), Regex::new(r"<([A-Za-z0-9]+)((?: \w:\w+)*)>")?);
        Ok(Generator { rng, sections, hole, variables: Vec::new(), owes_mistake: false, parts: Vec::new() })
    }

    /// Two to four deep. One in ten has a hole filled with any sort at all.
    pub fn expression(&mut self) -> Expression {
        self.owes_mistake = self.rng.u8(..10) == 0;
        let (sort, depth) = (ROOTS[self.rng.usize(..ROOTS.len())], self.rng.u8(2..=4));
        let text = self.draw(sort, depth);
        Expression { text, parts: std::mem::take(&mut self.parts) }
    }

    fn draw(&mut self, sort: &'static str, depth: u8) -> String {
        if let Some(variable) = self.variable(sort).filter(|_| depth == 0 && self.rng.u8(..4) > 0) {
            return variable;
        }
        let forms = format!("{sort} forms");
        let has_forms = self.sections.contains_key(&*forms);
        let section = match depth {
            1.. if has_forms && self.rng.u8(..5) == 0 => "T forms",
            1.. if has_forms => &forms,
            _ => sort,
        };
        let choices = &self.sections[section];
        let choice = choices[self.rng.usize(..choices.len())];
        let text = self.fill(choice, sort, depth.saturating_sub(has_forms.into()));
        if (has_forms || text.ends_with(')')) && self.variables.is_empty() {
            self.parts.push(text.clone());
        }
        text
    }

    fn variable(&mut self, sort: &str) -> Option<String> {
        let fitting = self.variables.iter().filter_map(|&(name, held)| match (held, sort) {
            _ if held == sort => Some(name.into()),
            ("object", "string") => Some(format!("{name}.name")),
            ("object", "number") => Some(format!("{name}.size")),
            ("object", "strings") => Some(format!("{name}.tags")),
            _ => None,
        });
        self.rng.choice(Vec::from_iter(fitting))
    }

    /// One hole gets the whole depth and the others some of it, which keeps expressions readable.
    fn fill(&mut self, form: &'static str, own_sort: &'static str, depth: u8) -> String {
        let holes = Vec::from_iter(
            self.hole
                .captures_iter(form)
                .filter_map(|found| Some((found.get(0)?.range(), found.get(1)?.as_str(), found.get(2)?.as_str()))),
        );
        let deepest = self.rng.usize(..holes.len().max(1));
        let (mut text, mut done) = (String::new(), 0);
        for (index, (place, sort, variables)) in holes.into_iter().enumerate() {
            let sort = if sort == "T" { own_sort } else { sort };
            let depth = if index == deepest { depth } else { self.rng.u8(..=depth.min(1)) };
            let outer = self.variables.len();
            self.variables.extend(variables.split(' ').filter_map(|variable| variable.split_once(':')));
            text += &form[done..place.start];
            if self.owes_mistake && !sort.starts_with(char::is_uppercase) && (depth == 0 || self.rng.bool()) {
                self.owes_mistake = false;
                text += &format!("({})", self.draw("any", depth));
            } else {
                text += &self.draw(sort, depth);
            }
            self.variables.truncate(outer);
            done = place.end;
        }
        text + &form[done..]
    }
}
