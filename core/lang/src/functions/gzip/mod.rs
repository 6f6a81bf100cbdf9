//! A gzip writer that makes the same choices as OpenTofu's.
//!
//! Any library's output would expand to the same text, but its bytes would differ, and a changed
//! `user_data_base64` replaces a server.

mod block;
mod huffman;
mod matches;

use block::Bits;

const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const TOKENS_PER_BLOCK: usize = 1 << 14;

pub(super) fn compress(input: &[u8]) -> Vec<u8> {
    let mut bits = Bits::after(&HEADER);
    let mut rest = input;
    for tokens in matches::tokens(input).chunks(TOKENS_PER_BLOCK) {
        let (covered, after) = rest.split_at(tokens.iter().map(|token| token.length()).sum());
        block::write(&mut bits, tokens, covered);
        rest = after;
    }
    // One empty block for a flush, and one to close.
    bits.stored_block(&[], false);
    bits.stored_block(&[], true);
    let mut checksum = flate2::Crc::new();
    checksum.update(input);
    [&bits.bytes[..], &checksum.sum().to_le_bytes(), &(input.len() as u32).to_le_bytes()].concat()
}
