//! Reads dropped and chosen files and saves a zip, through `web/scripts/import.ts`.

use js_sys::Promise;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlInputElement;
use yew::Callback;

use crate::protocol::{PackFiles, Texts};

/// Files that have not been read yet.
pub struct Listing(Promise);

#[derive(Deserialize)]
pub enum Offer {
    Project(Folder),
    Plan { name: String, json: String },
    Scenario { name: String, text: String },
    Packs(PackFiles),
}

#[derive(Deserialize)]
pub struct Folder {
    pub name: String,
    pub files: Texts,
    pub statefiles: Texts,
    pub skipped: Skipped,
}

/// Paths, by the reason.
#[derive(Default, Deserialize)]
pub struct Skipped {
    pub tool_folders: Vec<String>,
    pub binary: Vec<String>,
    pub large: Vec<String>,
    pub links: Vec<String>,
    pub backups: Vec<String>,
}

#[wasm_bindgen(raw_module = "./import.js")]
extern "C" {
    #[wasm_bindgen(js_name = listChosen)]
    fn list_chosen(picker: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(js_name = watchDrops)]
    fn watch_drops(on_drop: JsValue);
    #[wasm_bindgen(js_name = readOffer)]
    fn read_offer(listing: Promise) -> Promise;
    #[wasm_bindgen(js_name = readPacks)]
    fn read_packs(listing: Promise) -> Promise;
    #[wasm_bindgen(js_name = downloadText)]
    pub fn download_text(name: &str, text: &str);
    #[wasm_bindgen(catch, js_name = downloadZip)]
    fn download_zip(name: &str, files: JsValue) -> Result<(), JsValue>;
}

pub fn listen(on_drop: Callback<Listing>) {
    watch_drops(Closure::<dyn Fn(Promise)>::new(move |listing| on_drop.emit(Listing(listing))).into_js_value());
}

/// An error is the end of a sentence.
impl Listing {
    pub fn chosen(picker: &HtmlInputElement) -> Listing {
        Listing(list_chosen(picker))
    }

    pub async fn offer(self) -> Result<Offer, String> {
        settle(read_offer(self.0)).await
    }

    pub async fn packs(self) -> Result<PackFiles, String> {
        settle(read_packs(self.0)).await
    }
}

async fn settle<T: DeserializeOwned>(reading: Promise) -> Result<T, String> {
    let contents = JsFuture::from(reading).await.map_err(message)?;
    serde_wasm_bindgen::from_value(contents).map_err(|error| error.to_string())
}

fn message(error: JsValue) -> String {
    error.unchecked_into::<js_sys::Error>().message().into()
}

/// Saves `NAME.zip`.
pub fn download(name: &str, files: &Texts) -> Result<(), String> {
    download_zip(name, serde_wasm_bindgen::to_value(files).map_err(|error| error.to_string())?).map_err(message)
}
