//! The files of a pack: each is versioned JSON in gzip, whose checksum shows damage.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use yuba_engine::provider::Signature;
use yuba_engine::{Mode, ProviderSource};
use yuba_lang::functions::Parameter;
use yuba_value::{Str, Type};

use super::Facts;
use super::blocks::{BlockRow, SchemaRow};
use crate::versioned::Format;

const FORMAT: Format = Format { name: "Yuba pack", version: 1 };

/// Of one file, uncompressed.
const MOST_BYTES: u64 = 16 << 20;

const GZIP_START: [u8; 2] = [0x1f, 0x8b];

pub(super) const INDEX: &str = "index.pack";

pub(super) type ByType<T> = BTreeMap<Mode, BTreeMap<Str, T>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub source: ProviderSource,
    /// Of the real provider.
    pub version: String,
    pub blocks: Vec<BlockRow>,
    pub config: SchemaRow,
    pub meta: Option<SchemaRow>,
    pub functions: BTreeMap<Str, SignatureRow>,
    /// Each part is named by a hash of its content, so that no cache can pair it with another index.
    pub parts: Vec<String>,
    /// The index in `parts` of the one that holds each type.
    pub types: ByType<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Part {
    pub blocks: Vec<BlockRow>,
    pub types: ByType<(SchemaRow, Facts)>,
}

/// The parameters, the variadic one, and the result.
#[derive(Serialize, Deserialize)]
pub(super) struct SignatureRow(Vec<ParameterRow>, Option<ParameterRow>, Type);

/// The name, the type, and whether it may be null and unknown.
type ParameterRow = (Str, Type, bool, bool);

impl From<Signature> for SignatureRow {
    fn from(Signature { parameters, variadic, returns }: Signature) -> SignatureRow {
        let row = |Parameter { name, ty, allows_null, allows_unknown }| (name, ty, allows_null, allows_unknown);
        SignatureRow(parameters.into_iter().map(row).collect(), variadic.map(row), returns)
    }
}

impl From<SignatureRow> for Signature {
    fn from(SignatureRow(parameters, variadic, returns): SignatureRow) -> Signature {
        let parameter = |(name, ty, allows_null, allows_unknown)| Parameter { name, ty, allows_null, allows_unknown };
        Signature {
            parameters: parameters.into_iter().map(parameter).collect(),
            variadic: variadic.map(parameter),
            returns,
        }
    }
}

/// The host is left out: registries mirror each other's providers.
pub(super) fn path(source: &ProviderSource, file: &str) -> String {
    format!("{}/{}/{file}", source.namespace, source.name)
}

pub(super) fn encode(content: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(FORMAT.write(content).as_bytes())?;
    encoder.finish()
}

/// An error is a clause that follows the file's name.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut json = Vec::new();
    let mut reader = GzDecoder::new(bytes).take(MOST_BYTES);
    if bytes.iter().zip(GZIP_START).any(|(found, expected)| *found != expected) {
        return Err(format!("is not a {}", FORMAT.name));
    }
    reader.read_to_end(&mut json).map_err(|_| "is cut off or damaged")?;
    if reader.limit() == 0 {
        return Err(format!("unpacks to more than {} MiB", MOST_BYTES >> 20));
    }
    FORMAT.read(&json)
}
