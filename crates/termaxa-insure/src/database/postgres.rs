//! Running `pg_dump` and `psql`.

use std::io::{PipeWriter, Read};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use termaxa_preview::postgres::Connection;

use super::dump_text::{Comparison, Digester};
use super::server::{self, Observed};
use super::{Consumer, failed, unhurried};
use crate::error::Result;
use crate::stored::Digest;

/// What every script starts with.
pub(super) const SETTINGS: &str = "SET client_encoding = 'UTF8';
SET client_min_messages = warning;
SET lock_timeout = '10s';
SET statement_timeout = 0;
";

/// Hands a dump, and `ending` after it, to `consume`. Gives their digest.
pub(super) fn dump(
    connection: &Connection,
    arguments: &[String],
    ending: &str,
    comparison: Comparison,
    deadline: Instant,
    consume: Consumer<'_>,
) -> Result<Digest> {
    let configure = |command: &mut Command| {
        connection.configure(command);
        command.args(["--encoding=UTF8", "--lock-wait-timeout=2000"]).args(arguments);
        command.env("PGCONNECT_TIMEOUT", "2");
    };
    let mut digest = Digest::default();
    let produce = |pipe: &PipeWriter| server::run_into(pipe, "pg_dump", b"", deadline, configure);
    server::stream(produce, &mut |output| {
        digest = digest_of(&mut output.chain(ending.as_bytes()), comparison, consume)?;
        Ok(())
    })?;
    Ok(digest)
}

pub(super) fn digest_of(
    dump: &mut dyn Read,
    comparison: Comparison,
    consume: Consumer<'_>,
) -> Result<Digest> {
    let mut digester = Digester::new(comparison);
    consume(&mut Observed { source: dump, observe: |bytes: &[u8]| digester.feed(bytes) })?;
    Ok(digester.finish())
}

pub(super) fn run_in_one_transaction(connection: &Connection, script: &Path) -> Result<()> {
    let result = run(connection, |command| {
        command.arg("--single-transaction").arg("--file").arg(script);
    });
    result.map_err(|error| {
        let is_locked = error.to_string().contains("lock timeout");
        let hint =
            if is_locked { "; stop the program that has a transaction open there" } else { "" };
        failed(format!("the transaction changed nothing, since {error}{hint}"))
    })
}

/// Runs `psql` up to the first error. `add_input` says what it is to run.
pub(super) fn run(connection: &Connection, add_input: impl FnOnce(&mut Command)) -> Result<()> {
    server::run("psql", unhurried(), |command| {
        connection.configure(command);
        command.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]);
        add_input(command);
    })
}
