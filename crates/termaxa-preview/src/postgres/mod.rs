//! PostgreSQL's catalog, read where `psql` would connect.
//!
//! Every query here is our own, on `pg_catalog` alone, in a read-only transaction. All that is sent
//! of the user's SQL is the name of a table, as a parameter.

mod catalog;
mod connection;
mod conninfo;
mod reach;
mod session;
mod tls;

pub use catalog::{Catalog, ForeignKey, Relation, RelationKind};
pub use connection::Connection;
pub(crate) use reach::{Reach, catalog_name};

/// Why a catalog could not be read. No message holds a password.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command does not say where it connects, or says so in a way that libpq would refuse.
    #[error("{0}")]
    Settings(String),
    /// The server could not be reached, or refused.
    #[error("{0}")]
    Server(String),
    /// The server was still silent at the deadline.
    #[error("the server did not answer in time")]
    TimedOut,
}

type Result<T> = std::result::Result<T, Error>;

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Server(match (error.as_db_error(), std::error::Error::source(&error)) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}
