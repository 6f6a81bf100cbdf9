//! `course.json`: the lessons of a folder, in tracks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use yuba_lang::{Diagnostic, Source};

use crate::scenario::project_path;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Course {
    pub title: String,
    pub tracks: Vec<Track>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub title: String,
    /// Paths from the course's folder, which stay inside it.
    pub lessons: Vec<String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Course {
    pub const FILE_NAME: &str = "course.json";

    /// `name` is what messages call the file.
    pub fn parse(name: &str, text: &str) -> Result<Course, Diagnostic> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let source = Source::new(name, text);
        let malformed =
            |detail: String, at: usize| Diagnostic::error("Malformed course").detail(detail).at(&source.span(at..at));
        let unreadable = |error: serde_json::Error| {
            let at = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            malformed(format!("{name} cannot be read: {error}."), at)
                .help(r#"Write {"version": 1, "title": "…", "tracks": [{"title": "…", "lessons": ["first.case"]}]}."#)
        };
        let last = |word: &str| text.rfind(&format!("\"{word}\"")).unwrap_or_default();
        let Versioned { version } = serde_json::from_str(text).map_err(unreadable)?;
        if version != VERSION {
            let detail = format!("{name} is in version {version} of its format, but this Yuba reads {VERSION}.");
            return Err(malformed(detail, last("version")));
        }
        let mut course: Course = serde_json::from_str(text).map_err(unreadable)?;
        let mut seen = BTreeSet::new();
        for path in course.tracks.iter_mut().flat_map(|track| &mut track.lessons) {
            let outside = |_| malformed(format!("{path:?} does not name a file in the course's folder."), last(path));
            let clean = project_path(path).map_err(outside)?;
            if !seen.insert(clean.clone()) {
                return Err(malformed(format!("{path:?} is listed twice."), last(path)));
            }
            *path = clean;
        }
        if seen.is_empty() {
            return Err(malformed(format!("{name} lists no lessons."), last("tracks")));
        }
        Ok(course)
    }

    /// In the order in which they are taught.
    pub fn lessons(&self) -> impl Iterator<Item = &String> {
        self.tracks.iter().flat_map(|track| &track.lessons)
    }
}
