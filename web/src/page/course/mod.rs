//! The courses under Learn: ours, the gallery, and a teacher's own, which `?course=FOLDER` names.

mod load;
mod view;

use yew::html::Scope;

use super::source::query;
use super::{App, Menu, Message};

pub use load::Course;
use load::Entry;

const LESSONS: &str = "lessons";
const GALLERY: &str = "gallery";

pub enum CourseMessage {
    /// With its place on the shelf.
    Loaded(usize, Result<Course, String>),
    /// A place on the shelf. The examples follow the last.
    Show(usize),
}

pub(super) struct Courses {
    /// A teacher's own comes first.
    shelf: Vec<Slot>,
    /// Until one is chosen, it is the one that has the open scenario.
    chosen: Option<usize>,
}

struct Slot {
    name: &'static str,
    folder: String,
    is_loading: bool,
    course: Option<Result<Course, String>>,
}

/// Where the open scenario stands in its course.
pub(super) struct Place<'a> {
    slot: usize,
    /// Such as "Plans, 3 of 10".
    pub caption: String,
    pub next: Option<&'a Entry>,
}

impl Courses {
    pub fn from_address_bar() -> Courses {
        let own = query("course").map(|folder| ("Your course", folder));
        let all = own.into_iter().chain([("Lessons", LESSONS.into()), ("Gallery", GALLERY.into())]);
        let shelf = all.map(|(name, folder)| Slot { name, folder, is_loading: false, course: None });
        Courses { shelf: shelf.collect(), chosen: None }
    }
}

impl App {
    /// An address that names a course and no lesson opens on the list.
    pub(super) fn start_course(&mut self, link: &Scope<App>) {
        if query("course").is_some() && query("scenario").is_none() && self.embed.is_none() {
            self.show_courses(link);
        }
    }

    pub(super) fn show_courses(&mut self, link: &Scope<App>) {
        self.menu = Some(Menu::Learn);
        self.load_courses(link);
    }

    /// Those that are not here yet. One that failed is tried again.
    pub(super) fn load_courses(&mut self, link: &Scope<App>) {
        for (index, slot) in self.courses.shelf.iter_mut().enumerate() {
            if !slot.is_loading && !slot.course.as_ref().is_some_and(|it| it.as_ref().is_ok_and(Course::is_whole)) {
                slot.is_loading = true;
                let course = Course::load(slot.folder.clone(), query("course"));
                link.send_future(async move { Message::Course(CourseMessage::Loaded(index, course.await)) });
            }
        }
    }

    pub(super) fn handle_course(&mut self, message: CourseMessage) {
        match message {
            CourseMessage::Loaded(index, course) => {
                let slot = &mut self.courses.shelf[index];
                (slot.course, slot.is_loading) = (Some(course), false);
            }
            CourseMessage::Show(index) => self.courses.chosen = Some(index),
        }
    }

    pub(super) fn place_in_course(&self) -> Option<Place<'_>> {
        let identity = self.source.as_ref()?.0.identity();
        self.courses.shelf.iter().enumerate().find_map(|(slot, Slot { course, .. })| {
            let tracks = &course.as_ref()?.as_ref().ok()?.tracks;
            let numbered = tracks.iter().flat_map(|track| track.entries.iter().zip(1..).map(move |it| (track, it)));
            let mut onward = numbered.skip_while(|(_, (entry, _))| entry.identity != identity);
            let (track, (_, number)) = onward.next()?;
            let caption = format!("{}, {number} of {}", track.title, track.entries.len());
            let next = onward.map(|(_, (entry, _))| entry).find(|entry| entry.problem.is_none());
            Some(Place { slot, caption, next })
        })
    }
}
