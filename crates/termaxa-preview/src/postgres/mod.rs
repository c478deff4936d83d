//! PostgreSQL's catalog, read where `psql` would connect.
//!
//! Every query here is our own, on `pg_catalog` alone, in a read-only transaction. All that is sent
//! of the user's SQL is the name of a table or a function, as a parameter.

mod catalog;
mod connection;
mod conninfo;
mod reach;
mod session;
mod tls;
mod whole;

pub use catalog::{Catalog, ForeignKey, Relation, RelationKind};
pub use connection::Connection;
pub(crate) use reach::{Reach, catalog_name};
pub use whole::Rights;

use crate::server::{Error, Result};

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        if error.code() == Some(&tokio_postgres::error::SqlState::INVALID_CATALOG_NAME) {
            return Self::NoSuchDatabase;
        }
        Self::Server(match (error.as_db_error(), std::error::Error::source(&error)) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}
