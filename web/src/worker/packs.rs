//! Provider packs: a person's own, or else fetched from beside the page when a configuration first needs them.

use std::rc::Rc;

use async_trait::async_trait;
use gloo::net::http::Request;
use yuba_report::view::{self, Secrets};
use yuba_sim::Packs;
use yuba_sim::pack::DroppedPack;

use crate::protocol::{OwnPack, PackFiles, Reply};

#[derive(Default)]
pub struct PagePacks {
    pub own: Vec<Rc<OwnPack>>,
}

pub async fn check(files: PackFiles) -> Reply {
    let keep = |DroppedPack { name, version, types, files }| {
        let files = files.0.into_iter().map(|(path, bytes)| (path, bytes.into())).collect();
        OwnPack { name, version, types, files }
    };
    let checked = DroppedPack::check(files.into_iter().map(|(path, bytes)| (path, bytes.into_vec()))).await;
    Reply::PacksChecked(match checked {
        Ok(packs) => Ok(packs.into_iter().map(keep).collect()),
        Err(problem) => Err(view::diagnostics(&[problem], &Secrets::default())),
    })
}

#[async_trait(?Send)]
impl Packs for PagePacks {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        if let Some((_, bytes)) = self.own.iter().flat_map(|pack| &pack.files).find(|(own, _)| own == path) {
            return Ok(Some(bytes.to_vec()));
        }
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
