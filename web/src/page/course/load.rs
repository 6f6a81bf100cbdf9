//! Fetches a folder's `course.json`, and each scenario that it lists, for its title.

use futures::future::join_all;
use yuba_lang::Diagnostic;
use yuba_report::view;
use yuba_sim::{Scenario, lesson};

use crate::page::source::{Source, fetch_text};

const MOST_LESSONS: usize = 200;

pub struct Course {
    pub(super) title: String,
    pub(super) tracks: Vec<Track>,
}

pub(super) struct Track {
    pub title: String,
    pub entries: Vec<Entry>,
}

#[derive(Default)]
pub(in crate::page) struct Entry {
    pub title: String,
    /// The query that opens it.
    pub address: String,
    /// As [`Source::identity`] gives it.
    pub identity: String,
    pub is_lesson: bool,
    /// Why it cannot be opened.
    pub problem: Option<String>,
}

impl Course {
    /// The links keep `own`, the teacher's folder, in the address.
    pub(super) async fn load(folder: String, own: Option<String>) -> Result<Course, String> {
        let folder = folder.trim_end_matches("course.json").trim_end_matches('/');
        let folder = if folder.is_empty() { "." } else { folder };
        let name = format!("{folder}/course.json");
        let index = lesson::Course::parse(&name, &fetch_text(&name).await?).map_err(told)?;
        if index.lessons().count() > MOST_LESSONS {
            return Err(format!("{name} lists more than the limit of {MOST_LESSONS} lessons."));
        }
        let own = own.as_deref();
        let track = async |lesson::Track { title, lessons }| {
            let entries = join_all(lessons.iter().map(|path| entry(format!("{folder}/{}", escaped(path)), own))).await;
            Track { title, entries }
        };
        Ok(Course { title: index.title, tracks: join_all(index.tracks.into_iter().map(track)).await })
    }

    pub(super) fn is_whole(&self) -> bool {
        self.tracks.iter().flat_map(|track| &track.entries).all(|entry| entry.problem.is_none())
    }
}

/// A file's name may hold what means something else in an address.
fn escaped(path: &str) -> String {
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}

async fn entry(name: String, own: Option<&str>) -> Entry {
    let encoded = |text: &str| String::from(js_sys::encode_uri_component(text)).replace("%2F", "/");
    let course = own.map(|folder| format!("course={}&", encoded(folder))).unwrap_or_default();
    let listed = Entry {
        address: format!("?{course}scenario={}", encoded(&name)),
        identity: Source::named(&name).map(|source| source.identity()).unwrap_or_default(),
        title: name.clone(),
        ..Entry::default()
    };
    match fetch_text(&name).await.and_then(|text| Scenario::parse(&name, &text).map_err(told)) {
        Ok(scenario) => Entry { title: scenario.title.unwrap_or(name), is_lesson: scenario.lesson.is_some(), ..listed },
        Err(problem) => Entry { problem: Some(problem), ..listed },
    }
}

fn told(problem: Diagnostic) -> String {
    let told = view::diagnostics(&[problem], &Default::default()).into_iter().map(|problem| {
        let line = problem.place.map(|place| format!(" at line {}", place.line)).unwrap_or_default();
        format!("{}{line}. {}", problem.summary, problem.detail)
    });
    told.collect()
}
