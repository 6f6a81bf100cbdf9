//! The lock that OpenTofu takes on a local statefile: a POSIX write lock over the whole file.
//!
//! Such a lock belongs to the inode, and ends when the process closes any handle on it.
//! So a locked file is read through its one handle, and keeps its inode when it is written.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::disk;

const OWNER_ONLY: u32 = 0o600;

/// A device and an inode.
type Identity = (u64, u64);

thread_local! {
    /// Like the locks themselves, this belongs to the process: the whole core runs on one thread.
    static HELD: RefCell<HashMap<Identity, Weak<LockedFile>>> = RefCell::default();
}

/// Dropping it ends the lock, and removes what was only made to carry the lock.
pub struct LockedFile {
    path: PathBuf,
    file: RefCell<File>,
    /// Innermost first.
    made: RefCell<Vec<PathBuf>>,
}

pub fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

/// The lock that this process has on `path`.
pub fn held(path: &Path) -> Option<Rc<LockedFile>> {
    HELD.with_borrow(
        |held| {
            if held.is_empty() { None } else { held.get(&identity(&fs::metadata(path).ok()?))?.upgrade() }
        },
    )
}

fn try_lock(file: &File) -> io::Result<bool> {
    match fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}

fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, 0)?;
    file.set_len(bytes.len() as u64)
}

impl LockedFile {
    /// Makes the file if need be. `None` when someone holds the lock, this process included.
    pub fn take(path: &Path) -> io::Result<Option<Rc<LockedFile>>> {
        if held(path).is_some() {
            return Ok(None);
        }
        let made = path.ancestors().take_while(|step| !step.as_os_str().is_empty() && !step.exists());
        let made = RefCell::new(made.map(Path::to_path_buf).collect());
        fs::create_dir_all(disk::folder_of(path))?;
        let file = File::options().read(true).write(true).create(true).truncate(false).mode(OWNER_ONLY).open(path)?;
        // The last holder may have removed or replaced the file between the opening and the locking.
        let opened = identity(&file.metadata()?);
        if !try_lock(&file)? || !fs::metadata(path).is_ok_and(|now| identity(&now) == opened) {
            return Ok(None);
        }
        let locked = Rc::new(LockedFile { path: fs::canonicalize(path)?, file: RefCell::new(file), made });
        HELD.with_borrow_mut(|held| held.insert(opened, Rc::downgrade(&locked)));
        Ok(Some(locked))
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let file = self.file.borrow();
        let mut bytes = vec![0; usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?];
        file.read_exact_at(&mut bytes, 0)?;
        Ok(bytes)
    }

    /// At every moment the path leads to a whole and locked file.
    ///
    /// An OpenTofu that waits for the lock keeps its first handle, so after a plain rename it would read and write
    /// a file with no name. A stand-in therefore takes the path only while the original is rewritten.
    pub fn write(self: &Rc<Self>, bytes: &[u8]) -> io::Result<()> {
        disk::remove_drafts_of(&self.path);
        let draft = disk::draft_beside(&self.path, bytes)?;
        try_lock(draft.as_file())?;
        let (mut spare_names, prefix) = (tempfile::Builder::new(), disk::draft_prefix(&self.path));
        spare_names.prefix(&prefix);
        let spare_name = spare_names.make_in(disk::folder_of(&self.path), |name| fs::hard_link(&self.path, name));
        let stand_in = draft.persist(&self.path)?;
        let restore = || {
            let (spare_name, original) = (spare_name?, self.file.borrow());
            disk::sync_folder_of(&self.path)?;
            original.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
            overwrite(&original, bytes)?;
            original.sync_all()?;
            spare_name.persist(&self.path).map_err(io::Error::from)
        };
        // Without hard links, or room for a second copy, the stand-in stays: it holds the same bytes.
        let nameless = match restore() {
            Ok(()) => stand_in,
            Err(_) => {
                let new = identity(&stand_in.metadata()?);
                HELD.with_borrow_mut(|held| held.insert(new, Rc::downgrade(self)));
                self.file.replace(stand_in)
            }
        };
        disk::sync_folder_of(&self.path)?;
        // Whoever still waits on the file that lost the path must stop rather than take it for the state.
        if let Ok(metadata) = nameless.metadata() {
            HELD.with_borrow_mut(|held| held.remove(&identity(&metadata)));
            if metadata.nlink() == 0 {
                overwrite(&nameless, b"This file was replaced. Run the command again.\n").ok();
            }
        }
        Ok(())
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        let Ok(metadata) = self.file.get_mut().metadata() else { return };
        HELD.with_borrow_mut(|held| held.remove(&identity(&metadata)));
        let is_ours = fs::metadata(&self.path).is_ok_and(|now| identity(&now) == identity(&metadata));
        let made = self.made.take();
        if is_ours && metadata.len() == 0 && !made.is_empty() && fs::remove_file(&self.path).is_ok() {
            let kept: Vec<_> = made.into_iter().skip(1).skip_while(|folder| fs::remove_dir(folder).is_ok()).collect();
            // Another unit's lock may still lie in a folder that this one made. The last to leave removes it.
            for other in HELD.with_borrow(|held| held.values().filter_map(Weak::upgrade).collect::<Vec<_>>()) {
                let mut made = other.made.borrow_mut();
                let is_around =
                    |folder: &&PathBuf| made.last().is_some_and(|last| last != *folder && last.starts_with(folder));
                let around: Vec<_> = kept.iter().filter(is_around).cloned().collect();
                made.extend(around);
            }
        }
    }
}
