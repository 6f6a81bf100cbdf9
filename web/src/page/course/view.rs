//! What the Learn dialog holds: a tab for each course, and one for the examples.

use yew::html::Scope;
use yew::prelude::*;

use super::load::{Entry, Track};
use super::{Course, CourseMessage};
use crate::page::editor::prose;
use crate::page::lesson::progress::Progress;
use crate::page::{App, Menu, Message, examples};

fn is_done(entry: &Entry) -> bool {
    entry.is_lesson && Progress::load(&entry.identity).is_some_and(|progress| progress.is_done)
}

impl App {
    pub(in crate::page) fn course_list(&self, link: &Scope<App>) -> Html {
        if self.menu != Some(Menu::Learn) {
            return Html::default();
        }
        let (shelf, source) = (&self.courses.shelf, self.source.as_ref().map(|(source, _)| source));
        let shown = self.courses.chosen.or(self.place_in_course().map(|place| place.slot)).unwrap_or(0);
        let tab = |(index, name): (usize, &'static str)| {
            let onclick = link.callback(move |_| Message::Course(CourseMessage::Show(index)));
            html! { <button aria-pressed={(index == shown).to_string()} {onclick}>{ name }</button> }
        };
        let content = match shelf.get(shown).map(|slot| &slot.course) {
            None => examples::list(source, self.is_unsaved),
            Some(None) => html! { <div class="empty" role="status"><p>{ "Loading…" }</p></div> },
            Some(Some(Ok(course))) => self.course(course),
            Some(Some(Err(reason))) => html! {
                <div class="empty" role="alert">
                    <h3>{ "This course cannot be opened" }</h3>
                    <p class="reason">{ reason }</p>
                    <p>
                        { prose("A course is a folder beside the page, with a `course.json` that lists its scenarios.") }
                    </p>
                    <button onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Learn)))}>{ "Try again" }</button>
                </div>
            },
        };
        html! {
            <>
                <div class="switch">
                    { for shelf.iter().map(|slot| slot.name).chain(["Examples"]).enumerate().map(tab) }
                </div>
                <div class="course">{ content }</div>
            </>
        }
    }

    fn course(&self, Course { title, tracks }: &Course) -> Html {
        let track = |Track { title, entries }: &Track| {
            let lessons = entries.iter().filter(|entry| entry.is_lesson).count();
            html! {
                <section>
                    <h4>
                        { prose(title) }
                        if lessons > 0 {
                            <small>
                                { format!("{} of {lessons} done", entries.iter().filter(|it| is_done(it)).count()) }
                            </small>
                        }
                    </h4>
                    <ul>{ for entries.iter().zip(1..).map(|(entry, number)| self.entry(entry, number)) }</ul>
                </section>
            }
        };
        html! { <><h3>{ prose(title) }</h3>{ for tracks.iter().map(track) }</> }
    }

    /// Work that could not be saved lives only in this tab, so the link then opens another.
    fn entry(&self, entry: &Entry, number: usize) -> Html {
        if let Some(problem) = &entry.problem {
            return html! {
                <li class="check">
                    <span class="mark error" role="img" aria-label="Cannot be opened">{ "!" }</span>
                    <div>{ &entry.title }<p>{ problem }</p></div>
                </li>
            };
        }
        let is_open = self.source.as_ref().is_some_and(|(source, _)| source.identity() == entry.identity);
        html! {
            <li>
                <a class="check" href={entry.address.clone()} aria-current={is_open.then_some("page")}
                    target={self.is_unsaved.then_some("_blank")}>
                    if is_done(entry) {
                        <span class="mark create" role="img" aria-label="Done">{ "✓" }</span>
                    } else {
                        <span class="mark" aria-hidden="true">{ number }</span>
                    }
                    <div>{ prose(&entry.title) }</div>
                </a>
            </li>
        }
    }
}
