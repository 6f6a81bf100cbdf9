//! What the page was opened on: the link in its fragment, the scenario that `?scenario=` names, or else the example.

use gloo::events::EventListener;
use gloo::net::http::Request;
use gloo::utils::window;
use web_sys::{Url, UrlSearchParams};
use yuba_sim::Link;

use crate::protocol::Job;

const EXAMPLE: &str = "examples/three-tier.case";

#[derive(Clone)]
pub enum Source {
    Scenario {
        /// As it was asked for.
        name: String,
        url: Url,
    },
    /// The fragment, without its `#`.
    Link(String),
}

/// Without a query or a fragment.
pub(super) fn page_address() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

fn link_in_address_bar() -> Option<String> {
    let hash = window().location().hash().ok()?;
    hash.strip_prefix('#').filter(|fragment| Link::is_meant_by(fragment)).map(Into::into)
}

/// A browser loads nothing when a link is pasted into a tab that has the page, or when Back leaves that link.
pub(super) fn reload_on_another_link() {
    let opened = link_in_address_bar();
    let listener = EventListener::new(&window(), "hashchange", move |_| {
        if link_in_address_bar() != opened {
            window().location().reload().ok();
        }
    });
    listener.forget();
}

/// FNV-1a. It names a slot of saved work, so unlike the standard library's hash it must never change.
fn digest(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Source {
    /// Refuses a scenario on another origin.
    pub fn from_address_bar() -> Result<Source, String> {
        if let Some(fragment) = link_in_address_bar() {
            return Ok(Source::Link(fragment));
        }
        Source::named(&query("scenario").unwrap_or(EXAMPLE.into()))
    }

    pub fn named(name: &str) -> Result<Source, String> {
        Ok(Source::Scenario { name: name.into(), url: on_this_site(name)? })
    }

    pub fn is_example(&self) -> bool {
        self.is(EXAMPLE)
    }

    pub fn is(&self, scenario: &str) -> bool {
        matches!(self, Source::Scenario { name, .. } if name == scenario)
    }

    /// The same for every way of writing one scenario's address. Each link has its own.
    pub fn identity(&self) -> String {
        match self {
            Source::Scenario { url, .. } => url.pathname() + &url.search(),
            Source::Link(fragment) => format!("link:{:016x}", digest(fragment)),
        }
    }

    /// Fetches what there is to fetch, and gives the job that opens it.
    pub async fn fetch(self) -> Result<Job, String> {
        match self {
            Source::Scenario { name, .. } => Ok(Job::Open { text: fetch_text(&name).await?, name }),
            Source::Link(fragment) => Ok(Job::OpenLink(fragment)),
        }
    }
}

/// What the page's address gives for this name, unless that is empty.
pub(super) fn query(name: &str) -> Option<String> {
    let query = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query));
    query.ok()?.get(name).filter(|value| !value.is_empty())
}

fn on_this_site(name: &str) -> Result<Url, String> {
    let page = window().location().href().and_then(|href| Url::new(&href));
    let page = page.map_err(|_| "The page's own address cannot be read.")?;
    match Url::new_with_base(name, &page.href()) {
        Ok(url) if url.origin() == page.origin() => Ok(url),
        _ => Err(format!("{name} is not on this site, and Yuba opens scenarios only from its own origin.")),
    }
}

/// `name` is relative to the page. Another origin is refused.
pub(super) async fn fetch_text(name: &str) -> Result<String, String> {
    let url = on_this_site(name)?;
    let failure = |error: gloo::net::Error| format!("{name} could not be fetched: {error}.");
    let response = Request::get(&url.href()).send().await.map_err(failure)?;
    if !response.ok() {
        return Err(format!("{name} could not be fetched: the server answered {}.", response.status()));
    }
    String::from_utf8(response.binary().await.map_err(failure)?)
        .map_err(|_| format!("{name} is not UTF-8 text. Save it again in that encoding."))
}
