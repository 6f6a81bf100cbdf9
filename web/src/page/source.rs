//! The scenario that the page was opened on: the one that `?scenario=` names, or else the example.

use gloo::net::http::Request;
use gloo::utils::window;
use web_sys::Url;

use crate::protocol::Job;

const EXAMPLE: &str = "examples/three-tier.case";

#[derive(Clone)]
pub struct Source {
    /// As it was asked for.
    name: String,
    url: Url,
}

impl Source {
    /// Refuses a scenario on another origin.
    pub fn from_address_bar() -> Result<Source, String> {
        let page = window().location().href().and_then(|href| Url::new(&href));
        let page = page.map_err(|_| "The page's own address cannot be read.")?;
        let name = page.search_params().get("scenario").filter(|name| !name.is_empty()).unwrap_or(EXAMPLE.into());
        match Url::new_with_base(&name, &page.href()) {
            Ok(url) if url.origin() == page.origin() => Ok(Source { name, url }),
            _ => Err(format!("{name} is not on this site, and Yuba opens scenarios only from its own origin.")),
        }
    }

    pub fn is_example(&self) -> bool {
        self.is(EXAMPLE)
    }

    pub fn is(&self, name: &str) -> bool {
        self.name == name
    }

    /// The same for every way of writing one scenario's address.
    pub fn identity(&self) -> String {
        self.url.pathname() + &self.url.search()
    }

    /// Fetches the scenario, and gives the job that opens it.
    pub async fn fetch(self) -> Result<Job, String> {
        let Source { name, url } = self;
        let failure = |error: gloo::net::Error| format!("{name} could not be fetched: {error}.");
        let response = Request::get(&url.href()).send().await.map_err(failure)?;
        if !response.ok() {
            return Err(format!("{name} could not be fetched: the server answered {}.", response.status()));
        }
        let text = String::from_utf8(response.binary().await.map_err(failure)?)
            .map_err(|_| format!("{name} is not UTF-8 text. Save it again in that encoding."))?;
        Ok(Job::Open { name, text })
    }
}
