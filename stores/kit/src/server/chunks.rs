//! A state, split into chunks and joined again.

use prost::bytes::Bytes;
use tonic::Streaming;

use crate::wire::{Range, ReadChunk, StateName, WriteChunk};
use crate::{Error, Result};

/// Well within the 4 MiB that gRPC libraries accept by default.
pub const USUAL_SIZE: usize = 1 << 20;
const LARGEST_SIZE: usize = 128 << 20;

pub fn choose_size(suggested: i64) -> usize {
    usize::try_from(suggested).ok().filter(|size| *size > 0).map_or(USUAL_SIZE, |size| size.min(LARGEST_SIZE))
}

/// No state is one empty chunk.
pub fn split(state: Bytes, size: usize) -> Vec<ReadChunk> {
    let chunk = |start: usize| {
        let bytes = state.slice(start..state.len().min(start + size));
        let range = Some(Range::of(start, bytes.len()));
        ReadChunk { bytes, total_length: state.len() as i64, range, diagnostics: Vec::new() }
    };
    (0..state.len().max(1)).step_by(size).map(chunk).collect()
}

/// Answers only a whole state: a client that dies part of the way may seem to have ended its stream.
pub async fn join(mut chunks: Streaming<WriteChunk>) -> Result<(StateName, Vec<u8>)> {
    let refuse = |why: String| Error::Failed(format!("Nothing was written, because {why}"));
    let broken = |status: tonic::Status| refuse(format!("the stream broke: {}", status.message()));
    let mut next = chunks.message().await.map_err(broken)?;
    let Some(WriteChunk { meta: Some(name), total_length: total, .. }) = next.clone() else {
        return Err(refuse("no first chunk names the state".into()));
    };
    let mut state = Vec::new();
    while let Some(WriteChunk { meta, bytes, total_length, range }) = next {
        if total_length != total || meta.is_some_and(|meta| meta != name) {
            return Err(refuse("the chunks are of different states".into()));
        }
        if range.is_some_and(|range| !range.fits(state.len(), bytes.len())) {
            return Err(refuse(format!("the chunk at byte {} gives another range", state.len())));
        }
        state.extend_from_slice(&bytes);
        if state.len() as i64 > total {
            break;
        }
        next = chunks.message().await.map_err(broken)?;
    }
    if state.len() as i64 != total {
        return Err(refuse(format!("{} bytes arrived of a state of {total}", state.len())));
    }
    Ok((name, state))
}
