//! The store's calls, each sent to the right session.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use yuba_store::{Argument, Config, Error, Holder, Result, Store};

use crate::lock::Lock;
use crate::server::Server;
use crate::session::Session;
use crate::table::Table;
use crate::{holder, variable};

pub struct Pg {
    server: Server,
    table: Table,
    sessions: Mutex<Sessions>,
}

#[derive(Default)]
struct Sessions {
    /// For whatever is done without a lock. A new lock takes it over.
    spare: Option<Arc<Session>>,
    /// By workspace. One whose connection is lost stays here, so that nothing carries on unlocked.
    locks: HashMap<String, Lock>,
    table_is_made: bool,
}

impl Pg {
    async fn spare(&self, sessions: &mut Sessions) -> Result<Arc<Session>> {
        match &sessions.spare {
            Some(session) if !session.is_closed() => Ok(session.clone()),
            _ => Ok(sessions.spare.insert(Arc::new(self.server.connect().await?)).clone()),
        }
    }

    async fn spare_with_table(&self, sessions: &mut Sessions) -> Result<Arc<Session>> {
        let session = self.spare(sessions).await?;
        if !sessions.table_is_made {
            self.table.create(&session).await?;
            sessions.table_is_made = true;
        }
        Ok(session)
    }
}

impl Store for Pg {
    fn arguments() -> Vec<Argument> {
        let names = ["schema_name", "table_name", "index_name"].map(Argument::string);
        let skips = ["skip_schema_creation", "skip_table_creation", "skip_index_creation"].map(Argument::bool);
        [Argument::string("conn_str").sensitive()].into_iter().chain(names).chain(skips).collect()
    }

    async fn open(config: Config) -> Result<Pg> {
        let conn_str = config.string("conn_str").map(str::to_owned).or_else(|| variable("PG_CONN_STR"));
        let server = Server::new(&conn_str.unwrap_or_default())?;
        Ok(Pg { server, table: Table::new(&config)?, sessions: Mutex::default() })
    }

    fn place(&self) -> String {
        format!("{}/{}", self.server.address, self.table.quoted)
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>> {
        let mut sessions = self.sessions.lock().await;
        let session = match sessions.locks.get(workspace) {
            Some(lock) => lock.session()?.clone(),
            None => self.spare(&mut sessions).await?,
        };
        self.table.read(&session, workspace).await
    }

    async fn write(&self, workspace: &str, bytes: Vec<u8>) -> Result<()> {
        let state = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let state = state.ok_or_else(|| Error::failed("The pg backend keeps text, and this state is not text."))?;
        let mut sessions = self.sessions.lock().await;
        if let Some(lock) = sessions.locks.get_mut(workspace) {
            return lock.write(&self.table, workspace, &state).await;
        }
        let session = self.spare_with_table(&mut sessions).await?;
        self.table.write(&session, workspace, &state, false).await.map(drop)
    }

    async fn lock(&self, workspace: &str, holder: &Holder) -> Result<()> {
        let mut sessions = self.sessions.lock().await;
        if let Some(lock) = sessions.locks.get(workspace) {
            // A lost lock must not be replaced under the run that still counts on it.
            lock.session()?;
        }
        let session = self.spare_with_table(&mut sessions).await?;
        if !self.server.names_application() {
            holder::label(&session, holder).await?;
        }
        let lock = Lock::take(&session, &self.table, workspace, &holder.id).await?;
        sessions.spare = None;
        sessions.locks.insert(workspace.into(), lock);
        Ok(())
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<()> {
        let mut sessions = self.sessions.lock().await;
        if sessions.locks.get(workspace).is_some_and(|lock| lock.id == id)
            && let Some(lock) = sessions.locks.remove(workspace)
        {
            lock.release().await;
            return Ok(());
        }
        let session = self.spare(&mut sessions).await?;
        Err(Error::failed(match holder::find(&session, &self.table, workspace).await? {
            Some(holder) => format!("{} still holds the lock {}. {}", holder.who, holder.id, holder.info),
            None => "The state is not locked. A lock in PostgreSQL ends with its run's connection, \
                     so there is never one for force-unlock to remove."
                .into(),
        }))
    }

    async fn list(&self) -> Result<Vec<String>> {
        let session = self.spare(&mut *self.sessions.lock().await).await?;
        self.table.names(&session).await
    }

    async fn delete(&self, workspace: &str) -> Result<()> {
        let mut sessions = self.sessions.lock().await;
        match sessions.locks.get_mut(workspace) {
            Some(lock) => lock.delete(&self.table, workspace).await,
            None => self.table.delete(&*self.spare(&mut sessions).await?, workspace).await,
        }
    }
}
