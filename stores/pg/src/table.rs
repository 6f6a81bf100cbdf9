//! The table of states, laid out as OpenTofu lays it out: a row for each workspace.

use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use yuba_store::{Config, Error, Result};

use crate::session::{Answer, Session, first};
use crate::variable;

/// A row's id is the key of its lock, so all tables of a database draw ids from this one sequence.
const SEQUENCE: &str = "global_states_id_seq";

pub struct Table {
    pub schema: String,
    pub name: String,
    /// `"SCHEMA"."NAME"`, for statements.
    pub quoted: String,
    index: String,
    skip_schema: bool,
    skip_table: bool,
    skip_index: bool,
}

impl Table {
    pub fn new(config: &Config) -> Result<Table> {
        let schema = identifier(config, "schema_name", "terraform_remote_state")?;
        let name = identifier(config, "table_name", "states")?;
        Ok(Table {
            quoted: format!("{}.{}", quote(&schema), quote(&name)),
            schema,
            name,
            index: identifier(config, "index_name", "states_by_name")?,
            skip_schema: flag(config, "skip_schema_creation")?,
            skip_table: flag(config, "skip_table_creation")?,
            skip_index: flag(config, "skip_index_creation")?,
        })
    }

    /// Makes only what is missing, as even `IF NOT EXISTS` needs the right to create.
    pub async fn create(&self, session: &Session) -> Result<()> {
        let Table { schema, name, quoted, index, .. } = self;
        let has_schema = "SELECT true FROM pg_namespace WHERE nspname = $1::name";
        if !self.skip_schema && session.rows(has_schema, &[(schema, Type::TEXT)]).await?.is_empty() {
            make(session, &format!("CREATE SCHEMA IF NOT EXISTS {}", quote(schema))).await?;
        }
        if !self.skip_table && !exists(session, schema, name).await? {
            if !exists(session, "public", SEQUENCE).await? {
                make(session, &format!("CREATE SEQUENCE IF NOT EXISTS public.{SEQUENCE} AS bigint")).await?;
            }
            let columns =
                format!("id bigint PRIMARY KEY DEFAULT nextval('public.{SEQUENCE}'), name text UNIQUE, data text");
            make(session, &format!("CREATE TABLE IF NOT EXISTS {quoted} ({columns})")).await?;
        }
        if !self.skip_index && !exists(session, schema, index).await? {
            make(session, &format!("CREATE UNIQUE INDEX IF NOT EXISTS {} ON {quoted} (name)", quote(index))).await?;
        }
        Ok(())
    }

    pub async fn read(&self, session: &Session, workspace: &str) -> Result<Option<Vec<u8>>> {
        let select = |column| format!("SELECT {column} FROM {} WHERE name = $1", self.quoted);
        let size = session.value::<i32>(&select("octet_length(data::text)"), &[(&workspace, Type::TEXT)]).await;
        let Some(size) = self.or_empty(size)? else { return Ok(None) };
        let rows =
            session.transfer(&select("data::text"), &[(&workspace, Type::TEXT)], size.unsigned_abs().into()).await?;
        Ok(first::<String>(&rows)?.map(String::into_bytes))
    }

    /// Writes in one statement. With `lock`, that also locks the row, before others can see a new one.
    /// Answers whether the row is then locked by this session.
    pub async fn write(&self, session: &Session, workspace: &str, state: &str, lock: bool) -> Result<bool> {
        let answer = if lock { "pg_try_advisory_lock(id::bigint)" } else { "false" };
        let sql = format!(
            "INSERT INTO {} (name, data) VALUES ($1, $2) \
             ON CONFLICT (name) DO UPDATE SET data = $2 RETURNING {answer}",
            self.quoted
        );
        let rows =
            session.transfer(&sql, &[(&workspace, Type::TEXT), (&state, Type::TEXT)], state.len() as u64).await?;
        first(&rows)?.ok_or_else(|| Error::failed(format!("A trigger or rule on {} dropped the write.", self.quoted)))
    }

    pub async fn names(&self, session: &Session) -> Result<Vec<String>> {
        let sql = format!("SELECT array_agg(name::text ORDER BY name) FROM {} WHERE name IS NOT NULL", self.quoted);
        Ok(self.or_empty(session.value(&sql, &[]).await)?.unwrap_or_default())
    }

    pub async fn delete(&self, session: &Session, workspace: &str) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE name = $1", self.quoted);
        self.or_empty(session.rows(&sql, &[(&workspace, Type::TEXT)]).await).map(drop)
    }

    /// A table that is yet to be made holds nothing. So reading creates nothing, and needs no more than `SELECT`.
    pub fn or_empty<T: Default>(&self, answer: Answer<T>) -> Result<T> {
        match answer {
            Err(failure) if failure.is(&SqlState::UNDEFINED_TABLE) && !self.skip_table => Ok(T::default()),
            answer => Ok(answer?),
        }
    }
}

async fn exists(session: &Session, schema: &str, relation: &str) -> Result<bool> {
    let sql = "SELECT true FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace \
               WHERE nspname = $1::name AND relname = $2::name";
    Ok(!session.rows(sql, &[(&schema, Type::TEXT), (&relation, Type::TEXT)]).await?.is_empty())
}

/// `IF NOT EXISTS` still fails when another session makes the same thing at the same moment.
async fn make(session: &Session, sql: &str) -> Result<()> {
    let lost_race =
        [SqlState::UNIQUE_VIOLATION, SqlState::DUPLICATE_SCHEMA, SqlState::DUPLICATE_TABLE, SqlState::DUPLICATE_OBJECT];
    match session.rows(sql, &[]).await {
        Err(failure) if lost_race.iter().any(|code| failure.is(code)) => session.rows(sql, &[]).await?,
        answer => answer?,
    };
    Ok(())
}

fn quote(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

fn variable_for(argument: &str) -> String {
    format!("PG_{}", argument.to_uppercase())
}

fn identifier(config: &Config, argument: &str, default: &str) -> Result<String> {
    let name = config.string(argument).map(str::to_owned).or_else(|| variable(&variable_for(argument)));
    let name = name.unwrap_or_else(|| default.into());
    if name.is_empty() || name.contains('\0') {
        return Err(Error::argument(argument, "must not be empty or hold a NUL"));
    }
    Ok(name)
}

fn flag(config: &Config, argument: &str) -> Result<bool> {
    let name = variable_for(argument);
    match (config.bool(argument), variable(&name).as_deref()) {
        (Some(written), _) => Ok(written),
        (None, Some("1" | "t" | "T" | "true" | "True" | "TRUE")) => Ok(true),
        (None, None | Some("0" | "f" | "F" | "false" | "False" | "FALSE")) => Ok(false),
        (None, Some(_)) => Err(Error::argument(argument, format!("comes from {name}, which must be true or false"))),
    }
}
