//! `scenario check`: finds the files and the courses, and says how each came out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use yuba_lang::{Diagnostic, Diagnostics, Source};
use yuba_report::text::printable;
use yuba_sim::lesson::Course;
use yuba_sim::{Sandbox, Scenario};

use super::trial::Trial;
use crate::arguments::grammar::ScenarioCheck;
use crate::session::Shell;
use crate::{Ending, Exit, simulation};

pub async fn run(shell: &Shell, flags: &ScenarioCheck) -> Ending {
    let root = shell.folder.absolute(".");
    let mut sandbox = Sandbox::new(simulation::packs(&root));
    let (root, mut exit) = (Path::new(&root), Exit::Success);
    let mut tell = |path: &Path, result: Result<String, Diagnostics>| {
        let name = path.to_string_lossy();
        match result {
            Ok(finding) => shell.terminal.print(format!("ok    {}: {finding}\n", printable(&name))),
            Err(problems) => {
                shell.terminal.print(format!("FAIL  {}\n", printable(&name)));
                shell.terminal.report(&problems);
                exit = Exit::Failure;
            }
        }
    };
    for given in &flags.paths {
        let files = files_at(root, given).unwrap_or_else(|problem| {
            tell(given, Err(problem.into()));
            Vec::new()
        });
        for path in &files {
            let result = match read(root, path) {
                Err(problem) => Err(problem.into()),
                Ok(source) if is_course(path) => check_course(root, path, &source),
                Ok(source) => match Scenario::parse(&source.name, &source.text) {
                    Err(problem) => Err(problem.into()),
                    Ok(scenario) => Trial::new(&shell.terminal, &mut sandbox, flags.verbose).run(&scenario).await,
                },
            };
            tell(path, result);
        }
    }
    Ok(exit)
}

fn is_course(path: &Path) -> bool {
    path.ends_with(Course::FILE_NAME)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("Cannot read the scenarios").detail(format!("{}: {error}.", path.display()))
}

fn read(root: &Path, path: &Path) -> Result<std::sync::Arc<Source>, Diagnostic> {
    let bytes = fs::read(root.join(path)).map_err(|error| unreadable(path, &error))?;
    Source::from_bytes(&*path.to_string_lossy(), bytes)
}

/// A file itself, or the scenarios and courses below a folder, with the lessons that those list under other names.
fn files_at(root: &Path, given: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if !root.join(given).is_dir() {
        return Ok(vec![given.into()]);
    }
    let (mut found, mut folders) = (BTreeSet::new(), vec![given.to_owned()]);
    while let Some(folder) = folders.pop() {
        let listed = fs::read_dir(root.join(&folder)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in listed.map_err(|error| unreadable(&folder, &error))? {
            let path = folder.join(entry.file_name());
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if is_course(&path) {
                // What is wrong with the course is told when its turn comes.
                let course = read(root, &path).and_then(|source| Course::parse(&source.name, &source.text));
                let listed = course.iter().flat_map(Course::lessons).map(|lesson| folder.join(lesson));
                found.extend(listed.filter(|lesson| root.join(lesson).is_file()).chain([path]));
            } else if path.extension().is_some_and(|end| end == "case") {
                found.insert(path);
            }
        }
    }
    if found.is_empty() {
        return Err(Diagnostic::error("No scenarios").detail(format!("{} holds no `.case` file.", given.display())));
    }
    Ok(found.into_iter().collect())
}

fn check_course(root: &Path, path: &Path, source: &std::sync::Arc<Source>) -> Result<String, Diagnostics> {
    let course = Course::parse(&source.name, &source.text)?;
    let folder = root.join(path).with_file_name("");
    let missing = course.lessons().filter(|lesson| !folder.join(lesson).is_file()).map(|lesson| {
        let place = source.text.find(&format!("{lesson}\"")).map_or(0..0, |at| at..at + lesson.len());
        Diagnostic::error("Missing lesson")
            .detail(format!("The course lists {lesson}, and its folder has no such file."))
            .at(&source.span(place))
    });
    missing.collect::<Diagnostics>().or_ok(format!("{} listed, all there", course.lessons().count()))
}
