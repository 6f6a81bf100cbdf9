//! Keeps providers' schemas on disk, since AWS takes seconds to tell its own. A failure here only costs that time.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use prost::Message;
use prost::bytes::Bytes;

use super::installed::hash::identity;
use super::wire::Protocol;
use super::wire::schema::Offer;

/// Under Yuba's cache folder. A change to what is stored, `Offer` included, needs a new number.
const FOLDER: &str = "schemas-1";

/// Older files are removed, so that those of programs that are gone do not pile up.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The place of one program's schemas: a CRC-32 of the rest, the protocol's number as a byte, and the `Offer`.
pub struct CacheFile {
    folder: PathBuf,
    name: String,
}

impl CacheFile {
    /// The name changes whenever the program is replaced or written to.
    pub fn of(program: &Path) -> Option<CacheFile> {
        let folder = crate::machine::cache_folder()?.join(FOLDER);
        Some(CacheFile { folder, name: identity(&fs::metadata(program).ok()?) })
    }

    pub fn read(&self) -> Option<(Protocol, Offer)> {
        let bytes = Bytes::from(fs::read(self.folder.join(&self.name)).ok()?);
        let (checksum, content) = bytes.split_first_chunk()?;
        let (protocol, offer) =
            content.split_first().filter(|_| *checksum == crc32fast::hash(content).to_le_bytes())?;
        Some((Protocol::from_number(u32::from(*protocol))?, Offer::decode(bytes.slice_ref(offer)).ok()?))
    }

    pub fn write(&self, protocol: Protocol, offer: &Offer) -> io::Result<()> {
        let mut content = vec![protocol as u8];
        offer.encode(&mut content)?;
        fs::create_dir_all(&self.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&crc32fast::hash(&content).to_le_bytes())?;
        draft.write_all(&content)?;
        draft.persist(self.folder.join(&self.name))?;
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > LIFETIME) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
