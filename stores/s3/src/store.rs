//! States and lock files as objects of one bucket.

use std::sync::atomic::{AtomicBool, Ordering};

use yuba_store::{Argument, Config, Error, Holder, Result, Store};

use crate::arguments::{self, flag};
use crate::bucket::{Bucket, Object};
use crate::layout::Layout;

/// How often to try for a lock that each time is gone again before its holder can be read.
const LOCK_ATTEMPTS: usize = 3;

pub struct S3 {
    bucket: Bucket,
    layout: Layout,
    use_lockfile: bool,
    /// Without lock files, this is all that tells the end of a run from a `force-unlock`.
    asked_to_lock: AtomicBool,
}

impl Store for S3 {
    fn arguments() -> Vec<Argument> {
        arguments::all()
    }

    async fn open(config: Config) -> Result<Self> {
        arguments::check(&config)?;
        Ok(Self {
            layout: Layout::new(&config)?,
            bucket: Bucket::open(&config).await?,
            use_lockfile: flag(&config, "use_lockfile"),
            asked_to_lock: AtomicBool::new(false),
        })
    }

    fn place(&self) -> String {
        self.bucket.place(&self.layout.describe())
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>> {
        let object = self.bucket.get(&self.layout.state(workspace)?).await?;
        Ok(object.map(|object| object.bytes).filter(|bytes| !bytes.is_empty()))
    }

    async fn write(&self, workspace: &str, bytes: Vec<u8>) -> Result<()> {
        self.bucket.put_state(&self.layout.state(workspace)?, bytes).await
    }

    async fn lock(&self, workspace: &str, holder: &Holder) -> Result<()> {
        if !self.use_lockfile {
            self.asked_to_lock.store(true, Ordering::Relaxed);
            return Ok(());
        }
        let key = self.layout.lock(workspace)?;
        let ours =
            Holder { path: format!("{}/{}", self.bucket.name(), self.layout.state(workspace)?), ..holder.clone() };
        for _ in 0..LOCK_ATTEMPTS {
            let created = self.bucket.create_lock(&key, ours.to_json()).await;
            if matches!(created, Ok(true)) {
                return Ok(());
            }
            // When an answer is lost, the put fails, or is retried and refused, although the lock is ours.
            match (created, self.bucket.get(&key).await) {
                (_, Ok(Some(lock))) if is_held_as(&lock, &ours.id) => return Ok(()),
                (Err(error), _) => return Err(error),
                (_, Ok(Some(lock))) => return Err(Error::Locked(Holder::from_json(&lock.bytes).map(Box::new))),
                (_, Ok(None)) => {}
                (_, Err(_)) => break,
            }
        }
        Err(Error::Locked(None))
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<()> {
        if !self.use_lockfile {
            return match self.asked_to_lock.load(Ordering::Relaxed) {
                true => Ok(()),
                false => Err(Error::failed("There is no lock to release, because use_lockfile is not set.")),
            };
        }
        let key = self.layout.lock(workspace)?;
        let place = self.bucket.place(&key);
        let Some(lock) = self.bucket.get(&key).await? else {
            return Err(Error::failed(format!("The state is not locked: there is no {place}.")));
        };
        match Holder::from_json(&lock.bytes) {
            Some(holder) if holder.id == id => self.release(&key, id, lock).await,
            Some(holder) => {
                Err(Error::failed(format!("The lock's id is {}, not {id}. {} holds it.", holder.id, holder.who)))
            }
            None => Err(Error::failed(format!("{place} names no lock id. Delete it if nobody is using the state."))),
        }
    }

    async fn list(&self) -> Result<Vec<String>> {
        let mut names = self.bucket.list(self.layout.prefix(), |key| self.layout.workspace(key)).await?;
        names.sort();
        Ok(names)
    }

    async fn delete(&self, workspace: &str) -> Result<()> {
        self.bucket.delete(&self.layout.state(workspace)?).await
    }
}

impl S3 {
    /// Deletes this very lock, so that a late or retried request cannot take away the next holder's.
    async fn release(&self, key: &str, id: &str, lock: Object) -> Result<()> {
        if self.bucket.delete_version(key, lock.etag).await? {
            return Ok(());
        }
        // Either the lock has changed hands, or this server has no conditional delete.
        match self.bucket.get(key).await? {
            Some(lock) if is_held_as(&lock, id) => self.bucket.delete(key).await,
            _ => Ok(()),
        }
    }
}

fn is_held_as(lock: &Object, id: &str) -> bool {
    Holder::from_json(&lock.bytes).is_some_and(|holder| holder.id == id)
}
