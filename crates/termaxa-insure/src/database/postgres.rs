//! `pg_dump` of some relations, and the one transaction that puts them back.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;
use std::time::Instant;

use termaxa_preview::postgres::{Catalog, Connection, Relation, RelationKind};

use super::{Copy, failed, open, scratch_file};
use crate::error::{At, Result};
use crate::stored::{Digest, ForeignKey, Outline, Relations};

const DUMP_OPTIONS: [&str; 4] =
    ["--strict-names", "--encoding=UTF8", "--lock-wait-timeout=5000", "--no-sync"];
const LOAD_OPTIONS: [&str; 4] =
    ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"];

/// Some relations, and the way to their server.
pub(super) struct Server {
    connection: Connection,
    pub(super) relations: Relations,
}

/// Those of the relations that exist now, and the foreign keys from and to them.
struct Survey {
    catalog: Catalog,
    found: Vec<Relation>,
    keys: Vec<ForeignKey>,
}

/// The statements that go around a dump, for it to replace what is there now.
#[derive(Default)]
pub(super) struct Script {
    opening: Vec<String>,
    closing: Vec<String>,
}

impl Script {
    pub(super) fn opening(&self) -> String {
        let settings = "SET client_encoding = 'UTF8';\nSET lock_timeout = '10s';\n";
        format!("{settings}{};\n", self.opening.join(";\n"))
    }

    pub(super) fn closing(&self) -> String {
        format!("{};\n", self.closing.join(";\n"))
    }
}

impl Server {
    pub(super) fn new(connection: &Connection, names: &[String], definitions: bool) -> Self {
        let settings = connection.settings().clone();
        let relations = Relations { settings, names: names.to_vec(), definitions };
        Self { connection: connection.clone(), relations }
    }

    /// The password was not stored, so this connection finds it afresh.
    pub(super) fn from_stored(relations: &Relations) -> Self {
        let connection = Connection::from_settings(relations.settings.clone());
        Self { connection, relations: relations.clone() }
    }

    pub(super) fn dump(&self, deadline: Instant) -> Result<Copy> {
        let Survey { found, keys, .. } = self.survey(deadline)?;
        let present: Vec<_> = found.into_iter().map(|relation| relation.name).collect();
        let file = scratch_file()?;
        if !present.is_empty() {
            let mut arguments = Vec::from(DUMP_OPTIONS.map(String::from));
            if !self.relations.definitions {
                arguments.push("--data-only".to_owned());
            }
            arguments.extend(present.iter().map(|name| format!("--table={name}")));
            self.start("pg_dump", &arguments, file.path(), deadline)?;
        }
        Ok(Copy { digest: digest(file.path())?, file, outline: Outline { present, keys } })
    }

    pub(super) fn script(&self, dumped: &Outline, deadline: Instant) -> Result<Script> {
        let survey = self.survey(deadline)?;
        let mut script = Script::default();
        for key in &survey.keys {
            script.opening.push(format!("ALTER TABLE {} DROP CONSTRAINT {}", key.table, key.name));
        }
        let keys = if self.relations.definitions {
            survey.drop_relations(&mut script)?;
            self.keys_from_outside(&survey, dumped)?
        } else {
            survey.empty_tables(dumped, &mut script)?;
            survey.keys
        };
        for ForeignKey { table, name, definition } in keys {
            script.closing.push(format!("ALTER TABLE {table} ADD CONSTRAINT {name} {definition}"));
        }
        Ok(script)
    }

    /// Runs a script in one transaction.
    pub(super) fn run(&self, script: &Path, deadline: Instant) -> Result<()> {
        self.start("psql", &LOAD_OPTIONS.map(String::from), script, deadline)
    }

    fn survey(&self, deadline: Instant) -> Result<Survey> {
        let catalog = Catalog::open(&self.connection, deadline).map_err(|error| {
            let hint = if error.to_string().contains("password") { "; set PGPASSWORD" } else { "" };
            failed(format!("{error}{hint}"))
        })?;
        let mut found = Vec::new();
        for name in &self.relations.names {
            found.extend(catalog.relation(name).map_err(failed)?);
        }
        let mut keys = Vec::new();
        for key in catalog.foreign_keys(&found).map_err(failed)? {
            keys.push(ForeignKey { table: key.table, name: key.name, definition: key.definition });
        }
        Ok(Survey { catalog, found, keys })
    }

    /// The keys on other tables that should refer to the restored ones: the old, and any made since.
    fn keys_from_outside(&self, survey: &Survey, dumped: &Outline) -> Result<Vec<ForeignKey>> {
        let mut keys = BTreeMap::new();
        for key in survey.keys.iter().chain(&dumped.keys) {
            let refers_to = |name: &String| key.definition.contains(&format!("REFERENCES {name}("));
            if dumped.present.iter().any(refers_to)
                && !self.relations.names.contains(&key.table)
                && survey.catalog.relation(&key.table).map_err(failed)?.is_some()
            {
                keys.insert((&key.table, &key.name), key.clone());
            }
        }
        Ok(keys.into_values().collect())
    }

    fn start(
        &self,
        program: &str,
        arguments: &[String],
        file: &Path,
        deadline: Instant,
    ) -> Result<()> {
        let output = termaxa_preview::spawn(program, b"", deadline, |command| {
            self.connection.configure(command);
            command.args(arguments).arg("--file").arg(file);
        });
        let output = output.map_err(failed)?;
        if output.status.success() {
            return Ok(());
        }
        let reason = first_error(&String::from_utf8_lossy(&output.stderr));
        Err(failed(format!("{program} failed, and changed nothing: {reason}")))
    }
}

impl Survey {
    fn drop_relations(&self, script: &mut Script) -> Result<()> {
        if let Some(bystander) = self.catalog.bystander(&self.found).map_err(failed)? {
            return Err(failed(format!("{bystander} has come to depend on them; drop it first")));
        }
        for relation in &self.found {
            script.opening.push(format!(
                "DROP {} IF EXISTS {} CASCADE",
                keyword(relation),
                relation.name
            ));
        }
        Ok(())
    }

    fn empty_tables(&self, dumped: &Outline, script: &mut Script) -> Result<()> {
        for name in &dumped.present {
            if !self.found.iter().any(|relation| relation.name == *name) {
                return Err(failed(format!("{name} no longer exists; restore it first")));
            }
        }
        for table in self.found.iter().filter(|relation| relation.kind == RelationKind::Table) {
            let name = &table.name;
            for trigger in self.catalog.triggers(table).map_err(failed)? {
                script.opening.insert(0, format!("ALTER TABLE {name} DISABLE TRIGGER {trigger}"));
                script.closing.push(format!("ALTER TABLE {name} ENABLE TRIGGER {trigger}"));
            }
            // Restarting a sequence also makes the dump's `setval` part of the transaction.
            script.opening.push(format!("TRUNCATE ONLY {name} RESTART IDENTITY"));
        }
        Ok(())
    }
}

fn keyword(relation: &Relation) -> &'static str {
    match relation.kind {
        RelationKind::View => "VIEW",
        RelationKind::MaterializedView => "MATERIALIZED VIEW",
        RelationKind::Sequence => "SEQUENCE",
        _ => "TABLE",
    }
}

/// The first error among a program's messages, with the line of detail after it.
fn first_error(messages: &str) -> String {
    let is_chatter = |line: &&str| line.contains("NOTICE") || line.contains("warning");
    let lines: Vec<_> = messages.lines().filter(|line| !is_chatter(line)).collect();
    let first = lines.iter().position(|line| line.to_lowercase().contains("error")).unwrap_or(0);
    let mut reason = Vec::new();
    for line in lines.iter().skip(first).take(2) {
        reason.push(line.rsplit("ERROR:").next().unwrap_or(line).trim());
    }
    reason.join("; ")
}

/// A digest of a dump that ignores its comments, its one-time key and the order of its rows.
fn digest(dump: &Path) -> Result<Digest> {
    // A sum of the lines' hashes is the same in any order.
    let mut sum = 0_u128;
    // The `COPY` statement whose rows are being read.
    let mut table: Option<Vec<u8>> = None;
    for line in open(dump)?.split(b'\n') {
        let line = line.at(dump)?;
        let is_noise = table.is_none() && (line.starts_with(b"--") || line.starts_with(b"\\"));
        if !is_noise {
            let mut hasher = blake3::Hasher::new();
            hasher.update(table.as_deref().unwrap_or_default());
            hasher.update(&line);
            let mut hash = [0; 16];
            hasher.finalize_xof().fill(&mut hash);
            sum = sum.wrapping_add(u128::from_le_bytes(hash));
        }
        if line.trim_ascii_end() == b"\\." {
            table = None;
        } else if table.is_none() && line.starts_with(b"COPY ") {
            table = Some(line);
        }
    }
    Ok(blake3::hash(&sum.to_le_bytes()).into())
}
