//! Randomness that depends only on what it is for, never on the order in which it is asked for.

use sha2::{Digest, Sha256};

#[derive(Clone, Copy)]
pub(crate) struct Seed([u8; 32]);

impl Seed {
    pub fn new(number: u64) -> Seed {
        Seed(Sha256::digest(number.to_le_bytes()).into())
    }

    /// An unrelated seed for each `purpose`.
    pub fn of(self, purpose: impl AsRef<[u8]>) -> Seed {
        Seed(Sha256::new().chain_update(self.0).chain_update(purpose).finalize().into())
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        (0u64..).flat_map(move |block| self.of(block.to_le_bytes()).0)
    }

    pub fn array<const N: usize>(self) -> [u8; N] {
        let mut bytes = self.bytes();
        std::array::from_fn(|_| bytes.next().unwrap_or_default())
    }

    pub fn number(self) -> u64 {
        u64::from_le_bytes(self.array())
    }

    pub fn numbers(self) -> impl Iterator<Item = u64> {
        let mut bytes = self.bytes();
        std::iter::repeat_with(move || bytes.by_ref().take(8).fold(0, |number, byte| number << 8 | u64::from(byte)))
    }

    /// `alphabet` is ASCII.
    pub fn text(self, alphabet: &str, length: usize) -> String {
        let pick = |byte: u8| alphabet.chars().cycle().nth(byte.into());
        self.bytes().take(length).filter_map(pick).collect()
    }

    pub fn hex(self, length: usize) -> String {
        self.text("0123456789abcdef", length)
    }
}
