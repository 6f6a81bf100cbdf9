//! Provider packs, fetched from beside the page when a configuration first needs them.

use async_trait::async_trait;
use gloo::net::http::Request;
use yuba_sim::Packs;

pub struct FetchedPacks;

#[async_trait(?Send)]
impl Packs for FetchedPacks {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        // A path holds names from the configuration, which must not become a query or a fragment.
        let names: Vec<String> = path.split('/').map(|name| js_sys::encode_uri_component(name).into()).collect();
        let url = format!("packs/{}", names.join("/"));
        let response = Request::get(&url).send().await.map_err(|error| error.to_string())?;
        match response.status() {
            200 => response.binary().await.map(Some).map_err(|error| error.to_string()),
            404 => Ok(None),
            status => Err(format!("the server answered with status {status}")),
        }
    }
}
