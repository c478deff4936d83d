//! A read-only connection to a server, on which every wait has a deadline.

use std::cell::Cell;
use std::time::Instant;

use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Row};

use super::connection::PORT;
use super::{Connection, Error, Result, tls};
use crate::server::PATIENCE;

/// Starts the transaction. The search path is emptied, so that nobody's functions stand in for the
/// catalog's and every name comes back qualified. The user's own is kept as `termaxa.path`.
const BEGIN: &str = "START TRANSACTION READ ONLY; \
    SET LOCAL statement_timeout = '2s'; \
    SET LOCAL lock_timeout = '500ms'; \
    SELECT pg_catalog.set_config('termaxa.path', pg_catalog.current_setting('search_path'), true); \
    SET LOCAL search_path = ''";

/// An open read-only transaction.
pub(super) struct Session {
    /// Present until the session is dropped.
    runtime: Option<Runtime>,
    /// Present from when the server has answered until the session is dropped.
    client: Option<Client>,
    /// Once the server has been silent for too long, this is in the past.
    deadline: Cell<Instant>,
}

impl Session {
    /// Connects. This and every query give up at `deadline`.
    pub(super) fn open(connection: &Connection, deadline: Instant) -> Result<Self> {
        let (mode, connector) = tls::connector(connection)?;
        let mut config = config(connection)?;
        config.ssl_mode(mode);
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Server(error.to_string()))?;
        let mut session =
            Self { runtime: Some(runtime), client: None, deadline: Cell::new(deadline) };
        let connect = async {
            let (client, driver) = config.connect(connector).await?;
            tokio::spawn(driver);
            client.batch_execute(BEGIN).await?;
            Ok(client)
        };
        session.client = Some(session.wait(connect)?);
        Ok(session)
    }

    /// Runs a query that has one parameter.
    pub(super) fn query(
        &self,
        query: &str,
        value: &(dyn ToSql + Sync),
        of_type: Type,
    ) -> Result<Vec<Row>> {
        let client = self.client.as_ref().ok_or(Error::TimedOut)?;
        self.wait(async { Ok(client.query_typed(query, &[(value, of_type)]).await?) })
    }

    /// Runs a query that has none.
    pub(super) fn query_all(&self, query: &str) -> Result<Vec<Row>> {
        let client = self.client.as_ref().ok_or(Error::TimedOut)?;
        self.wait(async { Ok(client.query_typed(query, &[]).await?) })
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let runtime = self.runtime.as_ref().ok_or(Error::TimedOut)?;
        let deadline = self.deadline.get().min(Instant::now() + PATIENCE);
        let in_time = async { tokio::time::timeout_at(deadline.into(), work).await };
        runtime.block_on(in_time).unwrap_or_else(|_| {
            self.deadline.set(deadline);
            Err(Error::TimedOut)
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(client) = self.client.take() {
            // Dropping the client has the driver say goodbye, which keeps the server's log quiet.
            _ = self.wait(async {
                client.batch_execute("ROLLBACK").await?;
                drop(client);
                tokio::task::yield_now().await;
                Ok(())
            });
        }
        // Dropping the runtime would wait for a DNS look-up that hangs, and hold up the answer.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn config(connection: &Connection) -> Result<Config> {
    let mut config = Config::new();
    config.application_name("termaxa");
    config.user(connection.get("user").unwrap_or_default());
    config.dbname(connection.get("dbname").unwrap_or_default());
    for host in list(connection, "host") {
        config.host(host);
    }
    for address in list(connection, "hostaddr") {
        config.hostaddr(address.parse().map_err(|_| invalid("hostaddr"))?);
    }
    for port in list(connection, "port") {
        let port = if port.is_empty() { PORT } else { port };
        config.port(port.parse().map_err(|_| invalid("port"))?);
    }
    if let Some(password) = &connection.password {
        config.password(password);
    }
    if let Some(options) = connection.get("options") {
        config.options(options);
    }
    if matches!(connection.get("target_session_attrs"), Some("read-write" | "primary")) {
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    }
    Ok(config)
}

/// The values of a setting that has one for each of several hosts.
fn list<'a>(connection: &'a Connection, keyword: &str) -> Vec<&'a str> {
    match connection.get(keyword) {
        Some(values) => values.split(',').collect(),
        None => Vec::new(),
    }
}

fn invalid(keyword: &str) -> Error {
    Error::Settings(format!("the connection's `{keyword}` is not valid"))
}
