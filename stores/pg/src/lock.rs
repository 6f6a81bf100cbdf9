//! Advisory locks, which last as long as their session.
//!
//! OpenTofu locks a row's id. While a workspace has no row it holds the table's *creation* key instead, and it tries
//! that key before it trusts any row's lock. Yuba takes the creation key in shared mode, which keeps OpenTofu out but
//! not Yuba's runs in other workspaces. Those in the same workspace meet on a third key, made from its name.

use std::sync::Arc;
use std::time::Duration;

use tokio_postgres::types::Type;
use yuba_store::{Error, Result};

use crate::holder;
use crate::session::{Answer, Session};
use crate::table::Table;

/// OpenTofu touches the keys for a moment whenever it tries any lock. That must not look like a holder.
const ATTEMPTS: u32 = 4;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(25);

/// OpenTofu looks for the row in one statement and takes the creation key in the next. The key is kept this long after
/// the row appears, so that a run between those two statements is still refused.
const HANDOVER: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum Key {
    Name(i32, i32),
    Row(i64),
    Creation(i64),
}

/// A held lock, with the session that it lives on. Everything done under the lock goes through that session.
pub struct Lock {
    pub id: String,
    session: Arc<Session>,
    has_row: bool,
}

impl Lock {
    /// When refused, the session is left holding nothing.
    pub async fn take(session: &Arc<Session>, table: &Table, workspace: &str, id: &str) -> Result<Lock> {
        let mut attempts = 1;
        loop {
            let key = match attempt(session, table, workspace).await {
                Ok(Attempt::Taken { has_row }) => return Ok(Lock { id: id.into(), session: session.clone(), has_row }),
                Ok(Attempt::Refused(key)) => Ok(key),
                Err(failure) => Err(failure),
            };
            let released = release_all(session).await;
            let key = key.and_then(|key| released.map(|()| key))?;
            if attempts == ATTEMPTS || matches!(key, Key::Name(..)) {
                return Err(Error::Locked(holder::of(session, key).await?.map(Box::new)));
            }
            attempts += 1;
            tokio::time::sleep(BETWEEN_ATTEMPTS).await;
        }
    }

    pub fn session(&self) -> Result<&Arc<Session>> {
        if self.session.is_closed() {
            return Err(Error::failed(
                "The connection to PostgreSQL was lost, and the lock with it. Another run may hold the state by now.",
            ));
        }
        Ok(&self.session)
    }

    pub async fn write(&mut self, table: &Table, workspace: &str, state: &str) -> Result<()> {
        if table.write(self.session()?, workspace, state, true).await? && !self.has_row {
            self.has_row = true;
            let (session, key) = (Arc::downgrade(&self.session), creation_key(table));
            tokio::spawn(async move {
                tokio::time::sleep(HANDOVER).await;
                // Should this fail, the key goes with the session.
                release_creation(&*session.upgrade()?, key).await.ok()
            });
        }
        Ok(())
    }

    pub async fn delete(&mut self, table: &Table, workspace: &str) -> Result<()> {
        // Once the row is gone, only the creation key keeps OpenTofu out.
        if self.has_row {
            self.has_row = !share_creation(self.session()?, creation_key(table)).await?;
        }
        table.delete(self.session()?, workspace).await
    }

    /// Closing the session would do, but the next run could come before the server has noticed.
    pub async fn release(self) {
        release_all(&self.session).await.ok();
    }
}

enum Attempt {
    Taken { has_row: bool },
    Refused(Key),
}

async fn attempt(session: &Session, table: &Table, workspace: &str) -> Answer<Attempt> {
    let (of_table, of_name) = name_key(table, workspace);
    let parameters = [(&of_table as _, Type::INT4), (&of_name as _, Type::INT4)];
    if session.value("SELECT pg_try_advisory_lock($1, $2)", &parameters).await? != Some(true) {
        return Ok(Attempt::Refused(Key::Name(of_table, of_name)));
    }
    // The row comes first, so that waiting for it does not disturb OpenTofu in other workspaces.
    if let Some((id, false)) = lock_row(session, table, workspace).await? {
        return Ok(Attempt::Refused(Key::Row(id)));
    }
    let creation = creation_key(table);
    if !share_creation(session, creation).await? {
        return Ok(Attempt::Refused(Key::Creation(creation)));
    }
    // The row may have come or gone before the creation key was ours.
    match lock_row(session, table, workspace).await? {
        None => Ok(Attempt::Taken { has_row: false }),
        Some((id, false)) => Ok(Attempt::Refused(Key::Row(id))),
        Some((_, true)) => release_creation(session, creation).await.map(|()| Attempt::Taken { has_row: true }),
    }
}

/// The row's id, and whether its lock was got.
async fn lock_row(session: &Session, table: &Table, workspace: &str) -> Answer<Option<(i64, bool)>> {
    let sql = format!("SELECT id::bigint, pg_try_advisory_lock(id::bigint) FROM {} WHERE name = $1", table.quoted);
    let rows = session.rows(&sql, &[(&workspace, Type::TEXT)]).await?;
    rows.first().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).transpose()
}

async fn share_creation(session: &Session, key: i64) -> Answer<bool> {
    Ok(session.value("SELECT pg_try_advisory_lock_shared($1)", &[(&key, Type::INT8)]).await? == Some(true))
}

async fn release_creation(session: &Session, key: i64) -> Answer<()> {
    session.rows("SELECT pg_advisory_unlock_shared($1)", &[(&key, Type::INT8)]).await.map(drop)
}

async fn release_all(session: &Session) -> Answer<()> {
    session.rows("SELECT pg_advisory_unlock_all()", &[]).await.map(drop)
}

pub fn creation_key(table: &Table) -> i64 {
    -i64::from(table_hash(table))
}

/// Pairs of numbers are a space of keys apart from OpenTofu's single ones.
pub fn name_key(table: &Table, workspace: &str) -> (i32, i32) {
    (table_hash(table).cast_signed(), fnv1(workspace).cast_signed())
}

fn table_hash(table: &Table) -> u32 {
    fnv1(&format!("{}\0{}", table.schema, table.name))
}

/// FNV-1 of 32 bits, from which OpenTofu makes the creation key.
fn fnv1(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte))
}
