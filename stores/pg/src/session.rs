//! One connection, on which no statement waits for ever.

use std::error::Error as _;
use std::time::Duration;

use tokio::task::AbortHandle;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSqlOwned, ToSql, Type};
use tokio_postgres::{Client, Row};
use yuba_store::Error;

const PATIENCE: Duration = Duration::from_secs(30);
/// A large state is given time to travel at this rate.
const BYTES_A_SECOND: u64 = 250_000;

pub type Answer<T> = Result<T, Failure>;
pub type Parameters<'a> = [(&'a (dyn ToSql + Sync), Type)];

pub struct Session {
    client: Client,
    driver: AbortHandle,
}

pub enum Failure {
    Postgres(tokio_postgres::Error),
    Silence(Duration),
}

impl Session {
    pub fn new((client, connection): (Client, impl Future<Output: Send> + Send + 'static)) -> Session {
        Session { client, driver: tokio::spawn(connection).abort_handle() }
    }

    pub fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    pub async fn rows(&self, sql: &str, parameters: &Parameters<'_>) -> Answer<Vec<Row>> {
        self.transfer(sql, parameters, 0).await
    }

    /// The first column of the first row. `None` for no row, or a null.
    pub async fn value<T: FromSqlOwned>(&self, sql: &str, parameters: &Parameters<'_>) -> Answer<Option<T>> {
        first(&self.rows(sql, parameters).await?)
    }

    /// A statement that sends or receives about `size` bytes.
    pub async fn transfer(&self, sql: &str, parameters: &Parameters<'_>, size: u64) -> Answer<Vec<Row>> {
        let patience = PATIENCE + Duration::from_secs(size / BYTES_A_SECOND);
        let Ok(answer) = tokio::time::timeout(patience, self.client.query_typed(sql, parameters)).await else {
            // Later statements would only queue behind this one.
            self.driver.abort();
            return Err(Failure::Silence(patience));
        };
        Ok(answer?)
    }
}

pub fn first<T: FromSqlOwned>(rows: &[Row]) -> Answer<Option<T>> {
    Ok(rows.first().map(|row| row.try_get::<_, Option<T>>(0)).transpose()?.flatten())
}

impl Failure {
    pub fn is(&self, code: &SqlState) -> bool {
        matches!(self, Failure::Postgres(error) if error.code() == Some(code))
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Failure {
        Failure::Postgres(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::failed(match failure {
            Failure::Postgres(error) if error.as_db_error().is_some() => {
                format!("PostgreSQL says: {}.", describe(&error))
            }
            Failure::Postgres(error) => format!("The exchange with PostgreSQL failed: {}.", describe(&error)),
            Failure::Silence(patience) => format!("PostgreSQL gave no answer in {} s.", patience.as_secs()),
        })
    }
}

/// The server's detail is left out, as it can quote a whole row, and so the state.
pub fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}
