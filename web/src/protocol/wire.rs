//! Messages cross between page and worker as bytes. As JavaScript objects, a plan takes about as long to hand over
//! as to make.
//!
//! Postcard names no fields, which keeps its code small. So what crosses must not use serde's `skip_serializing_if`,
//! `flatten`, `tag` or `untagged`.

use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

pub(crate) fn encode(message: &impl Serialize) -> Result<JsValue, JsValue> {
    let bytes = postcard::to_allocvec(message).map_err(|error| error.to_string())?;
    Ok(Uint8Array::from(&bytes[..]).into())
}

pub(crate) fn decode<T: DeserializeOwned>(data: &JsValue) -> postcard::Result<T> {
    postcard::from_bytes(&Uint8Array::new(data).to_vec())
}
