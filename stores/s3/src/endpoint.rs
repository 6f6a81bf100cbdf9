//! The address of a service that replaces Amazon's.

use url::Url;
use yuba_store::{Config, Error, Result};

use crate::arguments::{conflict, text, variable};

pub struct Endpoint(Url);

impl Endpoint {
    /// From `endpoints.SERVICE`, its older spelling, or the service's own environment variables.
    pub fn configured(config: &Config, service: &str, older: &str) -> Result<Option<Self>> {
        let name = format!("endpoints.{service}");
        match (config.object("endpoints").and_then(|endpoints| text(&endpoints, service)), text(config, older)) {
            (Some(_), Some(_)) => Err(conflict(older, &name)),
            (Some(address), None) => Self::parse(&name, &address).map(Some),
            (None, Some(address)) => Self::parse(older, &address).map(Some),
            (None, None) => {
                let service = service.to_uppercase();
                let names = [format!("AWS_ENDPOINT_URL_{service}"), format!("AWS_{service}_ENDPOINT")];
                names.iter().find_map(|name| Some(Self::parse(name, &variable(&[name])?))).transpose()
            }
        }
    }

    /// The error never repeats the address, which may hold a password.
    pub fn parse(name: &str, address: &str) -> Result<Self> {
        let address = if address.contains("://") { address.to_owned() } else { format!("https://{address}") };
        match Url::parse(&address) {
            Ok(url) if matches!(url.scheme(), "http" | "https") && !address.contains(['@', '?', '#']) => Ok(Self(url)),
            _ => Err(Error::argument(name, "must be an http or https address without a user, password or query")),
        }
    }

    pub fn url(&self) -> String {
        self.0.as_str().trim_end_matches('/').to_owned()
    }

    /// Host and path, unless they are Amazon's, where a bucket is the same through every endpoint.
    pub fn other_server(&self) -> Option<String> {
        let amazon = self.0.host_str()?.ends_with(".amazonaws.com");
        (!amazon).then(|| self.0[url::Position::BeforeHost..].trim_end_matches('/').to_owned())
    }
}
