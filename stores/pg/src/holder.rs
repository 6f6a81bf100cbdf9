//! What PostgreSQL can tell about who holds a lock.

use tokio_postgres::types::Type;
use yuba_store::{Holder, Result};

use crate::lock::{Key, creation_key, name_key};
use crate::session::{Failure, Session};
use crate::table::Table;

/// Whoever keeps this workspace from being locked, found without taking any lock.
pub async fn find(session: &Session, table: &Table, workspace: &str) -> Result<Option<Holder>> {
    let sql = format!("SELECT id::bigint FROM {} WHERE name = $1", table.quoted);
    let row = table.or_empty(session.value(&sql, &[(&workspace, Type::TEXT)]).await)?;
    let (of_table, of_name) = name_key(table, workspace);
    for key in [Some(Key::Name(of_table, of_name)), row.map(Key::Row), Some(Key::Creation(creation_key(table)))] {
        if let Some(key) = key
            && let Some(holder) = of(session, key).await?
        {
            return Ok(Some(holder));
        }
    }
    Ok(None)
}

/// An advisory lock has no record of its own, so this describes the session. Some of that is hidden from other roles.
pub async fn of(session: &Session, key: Key) -> Result<Option<Holder>> {
    // pg_locks shows a key as two unsigned halves, and whether it was given as one number or two.
    let (high, low, parts) = match key {
        Key::Name(high, low) => (high.cast_unsigned(), low.cast_unsigned(), 2_i16),
        Key::Row(key) | Key::Creation(key) => ((key >> 32) as u32, key as u32, 1),
    };
    let sql = r#"
        SELECT pid, concat_ws('@', usename, host(client_addr)), coalesce(application_name, ''),
            coalesce(to_char(backend_start AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), 'an unknown time')
        FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'advisory' AND granted AND mode = 'ExclusiveLock' AND pid IS NOT NULL
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND classid = $1 AND objid = $2 AND objsubid = $3"#;
    let rows = session.rows(sql, &[(&high, Type::OID), (&low, Type::OID), (&parts, Type::INT2)]).await?;
    let Some(row) = rows.first() else { return Ok(None) };
    let pid: i32 = row.try_get(0).map_err(Failure::from)?;
    let text = |column: usize| row.try_get::<_, String>(column).map_err(Failure::from);
    let (login, application, created) = (text(1)?, text(2)?, text(3)?);

    let unknown = match key {
        Key::Creation(_) => "a workspace's first state, for which OpenTofu locks the whole table",
        _ => "an unknown operation",
    };
    let (operation, who) = match application.strip_prefix("yuba ").and_then(|label| label.split_once(" by ")) {
        Some((operation, who)) => (operation, format!("{who} as {login}")),
        None if application.is_empty() => (unknown, login),
        None => (unknown, format!("{application} as {login}")),
    };
    Ok(Some(Holder {
        // It has no id. This reads on from the word "lock".
        id: format!("of PostgreSQL session {pid}, which force-unlock cannot end"),
        info: format!("If that run is gone, end its session: SELECT pg_terminate_backend({pid})."),
        operation: operation.into(),
        who,
        created,
        ..Holder::default()
    }))
}

/// Shows the run in `pg_stat_activity`, where those it refuses will look.
pub async fn label(session: &Session, holder: &Holder) -> Result<()> {
    let label = format!("yuba {} by {}", holder.operation, holder.who);
    session.rows("SELECT set_config('application_name', $1, false)", &[(&label, Type::TEXT)]).await?;
    Ok(())
}
