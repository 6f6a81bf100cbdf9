//! Narrows the graph, or the list of changes, by address and by action.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;
use yuba_report::picture::words::KINDS;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Show {
    #[default]
    Everything,
    Changes,
    /// One of [`KINDS`].
    Only(&'static str),
}

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    text: String,
    /// Those of the text, in lower case.
    words: Vec<String>,
    show: Show,
}

impl Filter {
    pub fn is_on(&self) -> bool {
        !self.words.is_empty() || self.show != Show::Everything
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Differs between filters.
    pub fn key(&self) -> String {
        format!("{:?} {}", self.show, self.text)
    }

    /// Whether every word is somewhere in the unit's path or the address.
    pub fn finds(&self, unit: &str, address: &str) -> bool {
        self.words.is_empty() || {
            let name = format!("{unit}:{address}").to_lowercase();
            self.words.iter().all(|word| name.contains(word))
        }
    }

    pub fn shows(&self, kind: &str, is_change: bool) -> bool {
        match self.show {
            Show::Everything => true,
            Show::Changes => is_change,
            Show::Only(wanted) => kind == wanted,
        }
    }

    /// `place` completes "Find in". The choice offers the kinds that `occurs` accepts, and the one that is chosen.
    pub fn controls(&self, place: &str, occurs: impl Fn(&str) -> bool, on_change: Callback<Filter>) -> Html {
        let kinds = KINDS.into_iter().filter(|kind| occurs(kind) || self.show == Show::Only(kind));
        let choices: Vec<Show> = [Show::Everything, Show::Changes].into_iter().chain(kinds.map(Show::Only)).collect();
        let option = |show: &Show| {
            let name = match show {
                Show::Everything => "Everything".into(),
                Show::Changes => "Changes only".into(),
                Show::Only(kind) => format!("Only {kind}"),
            };
            // An option that was once picked by hand ignores its attribute, so a new choice makes a new one.
            let selected = *show == self.show;
            html! { <option key={format!("{name} {selected}")} {selected}>{ name }</option> }
        };
        let options: Vec<Html> = choices.iter().map(option).collect();
        let (filter, show) = (self.clone(), self.show);
        let oninput = on_change.reform(move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            Filter { words: text.split_whitespace().map(str::to_lowercase).collect(), text, show }
        });
        let onchange = on_change.reform(move |event: Event| {
            let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            Filter { show: choices.get(index as usize).copied().unwrap_or_default(), ..filter.clone() }
        });
        html! {
            <div class="filter">
                <input type="search" aria-label={format!("Find in {place}")} placeholder="Find an address"
                    value={self.text.clone()} {oninput} autocapitalize="off" autocomplete="off" spellcheck="false" />
                <select aria-label={format!("Show in {place}")} {onchange}>{ for options }</select>
            </div>
        }
    }
}
