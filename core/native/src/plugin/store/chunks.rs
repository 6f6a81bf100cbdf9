//! A state as the chunks of a stream, and back.

use prost::bytes::Bytes;

use crate::plugin::wire::calls::Complaint;
use crate::plugin::wire::store::{Range, ReadChunk, StateName, WriteChunk};

/// Well within the 4 MiB that a gRPC server accepts by default.
pub const SUGGESTED_SIZE: usize = 1 << 20;
pub const LARGEST_SIZE: usize = 128 << 20;

/// Even an empty state takes one chunk, to carry the target.
pub fn split(target: StateName, state: &[u8], size: usize) -> Vec<WriteChunk> {
    let (state, mut target) = (Bytes::copy_from_slice(state), Some(target));
    let chunk = |start: usize| {
        let end = state.len().min(start + size);
        let range = Some(Range::of(start, end - start));
        WriteChunk { meta: target.take(), bytes: state.slice(start..end), total_length: state.len() as i64, range }
    };
    (0..state.len().max(1)).step_by(size).map(chunk).collect()
}

#[derive(Default)]
pub struct Assembly {
    pub complaints: Vec<Complaint>,
    bytes: Vec<u8>,
    total: Option<i64>,
    fault: Option<String>,
}

impl Assembly {
    /// Whether more chunks are worth reading. A range's end is not checked: the bytes tell it.
    pub fn add(&mut self, ReadChunk { bytes, total_length: total, range, diagnostics }: ReadChunk) -> bool {
        let is_only_a_message = bytes.is_empty() && !diagnostics.is_empty();
        self.complaints.extend(diagnostics.into_iter().map(Complaint::from));
        if is_only_a_message {
            return true;
        }
        let (due, announced) = (self.bytes.len() as i64, *self.total.get_or_insert(total));
        let start = range.map_or(due, |range| range.start);
        self.bytes.extend_from_slice(&bytes);
        self.fault = if total != announced {
            Some(format!("its length changed from {announced} to {total} bytes"))
        } else if start != due {
            Some(format!("a chunk starts at byte {start}, where {due} was due"))
        } else {
            (self.bytes.len() as i64 > total).then(|| format!("it is longer than the {total} bytes announced"))
        };
        self.fault.is_none()
    }

    /// `None` when there is no state.
    pub fn finish(self) -> Result<Option<Vec<u8>>, String> {
        let (got, total) = (self.bytes.len() as i64, self.total.unwrap_or(0));
        match self.fault {
            Some(fault) => Err(fault),
            None if got != total => Err(format!("it ends after {got} of {total} bytes")),
            None => Ok(Some(self.bytes).filter(|bytes| !bytes.is_empty())),
        }
    }
}
