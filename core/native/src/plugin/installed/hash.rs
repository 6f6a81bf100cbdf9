//! The `h1:` hash of an unpacked package: SHA-256 of a `sha256sum` listing of its files, as Go hashes a module.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

use crate::disk;
use crate::machine::{Computer, cache_folder};

/// A file system with a coarse clock would not show a second change to a file that is younger than this.
const SETTLED_SECONDS: u64 = 2;

pub fn of_package(package: &Path) -> Result<String, Diagnostic> {
    let mut listing = Sha256::new();
    for (name, path) in files_below(package).map_err(|error| disk::cannot_read(package, &error))? {
        let digest = remembered_digest(&path).map_err(|error| disk::cannot_read(&path, &error))?;
        listing.update(format!("{digest}  {name}\n"));
    }
    Ok(format!("h1:{}", BASE64_STANDARD.encode(listing.finalize())))
}

/// Sorted by their names from `root`. A link to a folder is not followed.
fn files_below(root: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let (mut files, mut folders) = (Vec::new(), vec![(String::new(), root.to_path_buf())]);
    while let Some((prefix, folder)) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.file_type()?.is_dir() {
                folders.push((name + "/", entry.path()));
            } else {
                files.push((name, entry.path()));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// AWS's program is over a gigabyte, so a file is read again only once it has changed.
fn remembered_digest(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    if !file.is_file() {
        return Err(io::Error::other("a provider's package may hold only plain files"));
    }
    let memo = cache_folder().map(|cache| cache.join("hashes").join(identity(&file)));
    if let Some(known) = memo.as_ref().and_then(|memo| fs::read_to_string(memo).ok()).filter(|known| known.len() == 64)
    {
        return Ok(known);
    }
    let is_settled = Computer.now().as_secs().saturating_sub(file.ctime().unsigned_abs()) > SETTLED_SECONDS;
    let digest = digest(File::open(path)?)?;
    if let Some(memo) = memo.filter(|_| is_settled) {
        // A cache that cannot be written only costs time.
        disk::write_with_folders(&memo, digest.as_bytes()).ok();
    }
    Ok(digest)
}

/// Includes the time of the last change to the inode, which no program can set back.
pub fn identity(file: &Metadata) -> String {
    format!("{}-{}-{}-{}.{}", file.dev(), file.ino(), file.size(), file.ctime(), file.ctime_nsec())
}

fn digest(mut file: File) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(format!("{:x}", hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}
