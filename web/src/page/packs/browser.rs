//! Keeps packs between visits, through `web/scripts/packs.ts`.

use js_sys::{Array, Promise};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::protocol::OwnPack;

/// Raise it when a saved [`OwnPack`] would no longer be read as it was meant.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<P> {
    version: u32,
    pack: P,
}

#[wasm_bindgen(raw_module = "./packs.js")]
extern "C" {
    #[wasm_bindgen(js_name = loadPacks)]
    fn load_packs() -> Promise;
    #[wasm_bindgen(js_name = savePack)]
    fn save_pack(name: &str, pack: JsValue) -> Promise;
    #[wasm_bindgen(js_name = deletePack)]
    fn delete_pack(name: &str) -> Promise;
}

/// Each saved pack, or `None` for one that cannot be read. Where storage is forbidden, nothing was saved.
pub async fn load() -> Vec<Option<OwnPack>> {
    let records: Array = JsFuture::from(load_packs()).await.map(JsCast::unchecked_into).unwrap_or_default();
    let read = |record| serde_wasm_bindgen::from_value(record).ok().filter(|saved: &Saved<_>| saved.version == VERSION);
    records.iter().map(|record| read(record).map(|saved| saved.pack)).collect()
}

/// Whether it worked.
pub async fn save(pack: &OwnPack) -> bool {
    let Ok(record) = serde_wasm_bindgen::to_value(&Saved { version: VERSION, pack }) else { return false };
    JsFuture::from(save_pack(&pack.name, record)).await.is_ok()
}

/// Whether it worked.
pub async fn delete(name: &str) -> bool {
    JsFuture::from(delete_pack(name)).await.is_ok()
}
