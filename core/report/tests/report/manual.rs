//! A page under docs/ that links a scenario quotes only what the scenario holds, and what playing it prints.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use futures::executor::block_on;
use yuba_report::{Color, Secrets, text, view};
use yuba_sim::{Sandbox, Scenario, embedded_packs};

#[cfg(test)]
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|e| e == extension)).collect()
}

/// The plans and diagnostics of every step, of which the last has to be a plan without errors.
#[cfg(test)]
fn printed(name: &str, scenario: &str) -> String {
    let played = block_on(Sandbox::new(embedded_packs()).load(&Scenario::parse(name, scenario).unwrap()));
    let mut output = String::new();
    for step in &played {
        match step.plan.as_ref().map(view::stack) {
            Some(stack) if stack.units.len() == 1 => output += &text::plan(&stack.units[0].plan, Color::Off),
            Some(stack) => output += &text::stack(&stack, Color::Off),
            None => assert!(!step.diagnostics.has_errors(), "{name}: {:#?}", step.diagnostics),
        }
        let secrets = step.plan.as_ref().map(Secrets::of_stack).unwrap_or_default();
        output += &text::diagnostics(&view::diagnostics(&step.diagnostics, &secrets), Color::Off);
    }
    assert!(
        played.last().is_some_and(|last| last.plan.is_some() && !last.diagnostics.has_errors()),
        "{name}:\n{output}"
    );
    output
}

fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(tag, _)| tag.trim() == language).map(|(_, body)| body).collect()
}

/// Spacing and blank lines do not count, and a line of `…` skips ahead.
fn quotes(excerpt: &str, source: &str) -> bool {
    let lines = |text: &str| {
        let all = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        all.filter(|line| !line.is_empty()).collect::<Vec<_>>()
    };
    let (excerpt, source) = (lines(excerpt), lines(source));
    let mut runs = excerpt.split(|line| line == "…" || line == "# …").filter(|run| !run.is_empty());
    let after = |from: usize, run: &[String]| {
        Some(from + source[from..].windows(run.len()).position(|found| found == run)? + run.len())
    };
    runs.try_fold(0, after).is_some()
}

#[test]
fn an_excerpt_keeps_its_lines_and_their_order() {
    let source = "a  = 1\n\n  b = 2\nc = 3\n";
    assert!(quotes("a = 1\nb = 2", source) && quotes("a = 1\n…\nc = 3", source));
    assert!(!quotes("a = 1\nc = 3", source) && !quotes("c = 3\n…\na = 1", source) && !quotes("a = 2", source));
}

#[test]
fn pages_quote_their_examples_truly() {
    let (mut faults, mut linked) = (Vec::new(), BTreeSet::new());
    let examples = files("static/examples", "case");
    let name_of = |path: &Path| path.file_name().unwrap().display().to_string();
    for path in files("docs", "md") {
        let page = fs::read_to_string(&path).unwrap();
        let links = page.split("](../static/examples/").skip(1).filter_map(|rest| rest.split(')').next());
        let (mut sources, mut output) = (String::new(), String::new());
        for name in BTreeSet::from_iter(links) {
            let scenario = fs::read_to_string(examples.iter().find(|path| name_of(path) == name).expect(name)).unwrap();
            output += &printed(name, &scenario);
            sources += &scenario;
            linked.insert(name.to_owned());
        }
        for (language, source) in [("hcl", &sources), ("text", &output)].into_iter().filter(|_| !sources.is_empty()) {
            let (page_name, excerpts) = (name_of(&path), fenced(&page, language));
            faults.extend(excerpts.is_empty().then(|| format!("{page_name} has no ```{language} excerpt")));
            let stale = excerpts.into_iter().filter(|excerpt| !quotes(excerpt, source));
            faults.extend(stale.map(|excerpt| format!("{page_name} quotes\n{excerpt}\nwhich is not in\n{source}")));
        }
    }
    // The README introduces the playground's own example.
    let unlinked = examples.iter().map(|path| name_of(path)).filter(|n| n != "three-tier.case" && !linked.contains(n));
    faults.extend(unlinked.map(|name| format!("no page links {name}")));
    assert!(faults.is_empty() && !linked.is_empty(), "{}", faults.join("\n\n"));
}
