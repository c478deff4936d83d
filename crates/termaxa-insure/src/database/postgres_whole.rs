//! A dump of a whole PostgreSQL database, and the transaction that puts it in place of what is there.
//!
//! The database is emptied and filled again, and not dropped. That is all or nothing, works while an
//! application is connected, and needs no right to create databases.

use std::io::{self, Read, Write};
use std::time::Instant;

use termaxa_preview::postgres::{Catalog, Connection, Rights};
use termaxa_preview::server::Error;

use super::dump_text::{Comparison, Line, Lines, is_about_public};
use super::postgres::{self, SETTINGS};
use super::{Consumer, Reading, failed, scratch_file, unhurried};
use crate::error::{At, Result};
use crate::objects::{Blob, Objects};
use crate::stored::Outline;

const EMPTY_THE_DATABASE: &str = include_str!("postgres_empty.sql");

pub(super) fn read(
    connection: &Connection,
    deadline: Instant,
    consume: Consumer<'_>,
) -> Result<Reading> {
    let Some(catalog) = open(connection, deadline)? else {
        consume(&mut io::empty())?;
        return Ok(Reading { digest: Default::default(), outline: Outline::default() });
    };
    let ending = public_schema_script(&catalog.public_schema().map_err(failed)?);
    drop(catalog);
    let arguments = ["--create".to_owned()];
    let digest =
        postgres::dump(connection, &arguments, &ending, Comparison::Loose, deadline, consume)?;
    Ok(Reading {
        digest,
        outline: Outline { present: vec![name_of(connection)], keys: Vec::new() },
    })
}

pub(super) fn load(
    connection: &Connection,
    dumped: &Outline,
    dump: Blob,
    objects: &Objects<'_>,
) -> Result<()> {
    let drop_database = format!("DROP DATABASE IF EXISTS {}", name_of(connection));
    if dumped.present.is_empty() {
        return run_from_outside(connection, &drop_database);
    }
    let mut start = Vec::new();
    objects.stream(dump, |bytes| {
        if creation_in(&start).is_none() {
            start.extend_from_slice(bytes);
        }
        Ok(())
    })?;
    let creation = creation_in(&start).ok_or_else(|| failed("the dump makes no database"))?;
    // A database that was made anew may have another encoding or locale, which cannot be altered.
    if present_creation(connection)?.as_ref() != Some(&creation) {
        run_from_outside(connection, &drop_database)?;
        run_from_outside(connection, &creation)?;
    }

    let catalog = Catalog::open(connection, unhurried()).map_err(failed)?;
    let rights = catalog.rights().map_err(failed)?;
    drop(catalog);
    let mut file = scratch_file()?;
    let path = file.path().to_owned();
    write!(file, "{SETTINGS}{EMPTY_THE_DATABASE}").at(&path)?;
    let mut lines = Lines::new();
    objects.stream(dump, |bytes| {
        let mut kept = Vec::new();
        lines.feed(bytes, |line| match line {
            Line::Sql(sql) if is_left_out(sql, &creation, &rights) => {}
            Line::Sql(text) | Line::Row(text) => kept.extend_from_slice(text),
        });
        file.write_all(&kept).at(&path)
    })?;
    match postgres::run_in_one_transaction(connection, &path) {
        // A transaction holds a lock for each object, and a server has room for only so many. What
        // is overwritten has been saved, so the statements may run one by one.
        Err(error) if error.to_string().contains("out of shared memory") => {
            postgres::run(connection, |command| _ = command.arg("--file").arg(&path))
        }
        result => result,
    }
}

/// `None` if the server has no such database.
fn open(connection: &Connection, deadline: Instant) -> Result<Option<Catalog>> {
    match Catalog::open(connection, deadline) {
        Err(Error::NoSuchDatabase) => Ok(None),
        result => result.map(Some).map_err(failed),
    }
}

/// The database's name, as SQL spells it.
fn name_of(connection: &Connection) -> String {
    let name = connection.settings().get("dbname").map_or("", String::as_str);
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Runs a statement about the database, from another one.
fn run_from_outside(connection: &Connection, statement: &str) -> Result<()> {
    let mut outside = connection.with_database("postgres");
    if outside == *connection || open(&outside, unhurried())?.is_none() {
        outside = connection.with_database("template1");
    }
    postgres::run(&outside, |command| _ = command.arg("--command").arg(statement))
}

/// The `CREATE DATABASE` near the start of a dump.
fn creation_in(dump: &[u8]) -> Option<String> {
    let mut lines = dump.split_inclusive(|byte| *byte == b'\n');
    let line = lines.find(|line| line.starts_with(b"CREATE DATABASE ") && line.ends_with(b"\n"))?;
    Some(String::from_utf8_lossy(line).trim_end().to_owned())
}

/// The statement that would make the database that is there now, if one is.
fn present_creation(connection: &Connection) -> Result<Option<String>> {
    if open(connection, unhurried())?.is_none() {
        return Ok(None);
    }
    let arguments = ["--create", "--schema-only", "--exclude-schema=*"].map(String::from);
    let mut dump = Vec::new();
    let mut collect =
        |output: &mut dyn Read| output.read_to_end(&mut dump).map(drop).map_err(failed);
    postgres::dump(connection, &arguments, "", Comparison::Loose, unhurried(), &mut collect)?;
    creation_in(&dump).map(Some).ok_or_else(|| failed("pg_dump did not describe the database"))
}

/// Whether a line of the dump is one that must not run inside the transaction, or as this user.
fn is_left_out(line: &[u8], creation: &str, rights: &Rights) -> bool {
    let sql = String::from_utf8_lossy(line);
    let starts = |start: &str| sql.starts_with(start);
    let is_for_owner = starts("ALTER DATABASE ") || starts("COMMENT ON DATABASE ");
    let is_for_superuser = starts("ALTER ROLE ") && sql.contains(" IN DATABASE ");
    let is_for_other = |extension| starts(&format!("COMMENT ON EXTENSION {extension} IS "));
    starts(creation)
        || starts("\\connect ")
        || starts("\\encoding ")
        // Constraints and views may call functions that need the usual search path.
        || starts("SELECT pg_catalog.set_config('search_path', '', false);")
        || is_about_public(line)
        || (is_for_owner && !rights.owns_database)
        || (is_for_superuser && !rights.is_superuser)
        || rights.others_extensions.iter().any(is_for_other)
}

/// Gives the schema `public` its owner, comment and privileges, as far as the user may.
fn public_schema_script(statements: &[String]) -> String {
    let Some((owner, rest)) = statements.split_first() else {
        return "-- Name: public\n  DROP SCHEMA IF EXISTS public;\n".to_owned();
    };
    let rest = rest.join(";\n  ");
    format!(
        "-- Name: public
DO $termaxa$ DECLARE holder text; BEGIN
  {owner};
  FOR holder IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'public'
  LOOP EXECUTE 'REVOKE ALL ON SCHEMA public FROM ' || holder || ' CASCADE'; END LOOP;
  {rest};
EXCEPTION WHEN insufficient_privilege THEN NULL;
END $termaxa$;
"
    )
}
