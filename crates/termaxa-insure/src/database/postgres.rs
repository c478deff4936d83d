//! `pg_dump` of some relations, and the one transaction that puts them back.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use termaxa_preview::postgres::{Catalog, Connection, ForeignKey, Relation, RelationKind};

use super::{Digest, failed, open};
use crate::error::{At, Result};

/// The relations of one database that are dumped together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Relations {
    settings: BTreeMap<String, String>,
    /// The command's own connection. Its password is not stored, so later it is found afresh.
    #[serde(skip)]
    connection: Option<Connection>,
    names: Vec<String>,
    /// Whether they are dropped and made anew, as opposed to emptied and refilled.
    definitions: bool,
}

/// What a restore must know of a dump without reading it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Outline {
    /// The relations that existed.
    present: Vec<String>,
    /// The keys from and to them. Those on other tables are in no dump of these.
    keys: Vec<ForeignKey>,
}

impl Relations {
    pub(super) fn new(connection: &Connection, names: &[String], definitions: bool) -> Self {
        let settings = connection.settings().clone();
        Self { settings, connection: Some(connection.clone()), names: names.to_vec(), definitions }
    }

    fn connection(&self) -> Connection {
        self.connection.clone().unwrap_or_else(|| Connection::from_settings(self.settings.clone()))
    }

    /// Those that exist now, and their foreign keys.
    fn survey(&self, deadline: Instant) -> Result<(Catalog, Vec<Relation>, Vec<ForeignKey>)> {
        let catalog = Catalog::open(&self.connection(), deadline).map_err(|error| {
            let hint = if error.to_string().contains("password") { "; set PGPASSWORD" } else { "" };
            failed(format!("{error}{hint}"))
        })?;
        let found = self.names.iter().filter_map(|name| catalog.relation(name).transpose());
        let found: Vec<_> = found.collect::<std::result::Result<_, _>>().map_err(failed)?;
        let keys = catalog.foreign_keys(&found).map_err(failed)?;
        Ok((catalog, found, keys))
    }

    pub(super) fn dump(&self, into: &Path, deadline: Instant) -> Result<(Digest, Outline)> {
        let (_, found, keys) = self.survey(deadline)?;
        let present: Vec<_> = found.into_iter().map(|relation| relation.name).collect();
        if !present.is_empty() {
            let fixed =
                ["--strict-names", "--encoding=UTF8", "--lock-wait-timeout=5000", "--no-sync"];
            let mut arguments: Vec<_> = fixed.map(String::from).into();
            arguments.extend((!self.definitions).then(|| "--data-only".to_owned()));
            arguments.extend(present.iter().map(|name| format!("--table={name}")));
            self.start("pg_dump", &arguments, into, deadline)?;
        }
        Ok((digest(into)?, Outline { present, keys }))
    }

    /// The SQL that goes before a dump and after it, for it to replace what is there now.
    pub(super) fn script(&self, dumped: &Outline, deadline: Instant) -> Result<(String, String)> {
        let (catalog, found, mut keys) = self.survey(deadline)?;
        let mut before =
            vec!["SET client_encoding = 'UTF8'".to_owned(), "SET lock_timeout = '10s'".to_owned()];
        before.extend(
            keys.iter()
                .map(|key| format!("ALTER TABLE {} DROP CONSTRAINT {}", key.table, key.name)),
        );
        let mut after = Vec::new();
        if self.definitions {
            if let Some(bystander) = catalog.bystander(&found).map_err(failed)? {
                return Err(failed(format!(
                    "{bystander} has come to depend on them; drop it first"
                )));
            }
            before.extend(found.iter().map(|relation| {
                format!("DROP {} IF EXISTS {} CASCADE", keyword(relation), relation.name)
            }));
            keys = self.outside_keys(&catalog, dumped, keys)?;
        } else {
            if let Some(gone) =
                dumped.present.iter().find(|name| !found.iter().any(|table| table.name == **name))
            {
                return Err(failed(format!("{gone} no longer exists; restore it first")));
            }
            for table in found.iter().filter(|table| table.kind == RelationKind::Table) {
                // Restarting a sequence also makes the dump's `setval` part of the transaction.
                before.push(format!("TRUNCATE ONLY {} RESTART IDENTITY", table.name));
                for trigger in catalog.triggers(table).map_err(failed)? {
                    before
                        .insert(2, format!("ALTER TABLE {} DISABLE TRIGGER {trigger}", table.name));
                    after.push(format!("ALTER TABLE {} ENABLE TRIGGER {trigger}", table.name));
                }
            }
        }
        after.extend(keys.iter().map(|key| {
            format!("ALTER TABLE {} ADD CONSTRAINT {} {}", key.table, key.name, key.definition)
        }));
        Ok((before.join(";\n") + ";\n", after.join(";\n") + ";\n"))
    }

    /// The keys on other tables that should refer to the restored ones: the old, and any made since.
    fn outside_keys(
        &self,
        catalog: &Catalog,
        dumped: &Outline,
        live: Vec<ForeignKey>,
    ) -> Result<Vec<ForeignKey>> {
        let mut keys = BTreeMap::new();
        for key in live.into_iter().chain(dumped.keys.clone()) {
            let has_target = dumped
                .present
                .iter()
                .any(|name| key.definition.contains(&format!("REFERENCES {name}(")));
            if has_target
                && !self.names.contains(&key.table)
                && catalog.relation(&key.table).map_err(failed)?.is_some()
            {
                keys.insert((key.table.clone(), key.name.clone()), key);
            }
        }
        Ok(keys.into_values().collect())
    }

    /// Runs a script in one transaction.
    pub(super) fn run(&self, script: &Path, deadline: Instant) -> Result<()> {
        let arguments = ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"];
        self.start("psql", &arguments.map(String::from), script, deadline)
    }

    fn start(
        &self,
        program: &str,
        arguments: &[String],
        file: &Path,
        deadline: Instant,
    ) -> Result<()> {
        let output = termaxa_preview::spawn(program, b"", deadline, |command| {
            self.connection().configure(command);
            command.args(arguments).arg("--file").arg(file);
        });
        let output = output.map_err(failed)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let mut lines =
            stderr.lines().filter(|line| !line.contains("NOTICE") && !line.contains("warning"));
        let first =
            lines.clone().position(|line| line.to_lowercase().contains("error")).unwrap_or(0);
        let reason: Vec<_> = lines
            .by_ref()
            .skip(first)
            .take(2)
            .map(|line| line.rsplit("ERROR:").next().unwrap_or(line).trim())
            .collect();
        if output.status.success() {
            Ok(())
        } else {
            Err(failed(format!("{program} failed, and changed nothing: {}", reason.join("; "))))
        }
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

/// A digest of a dump that ignores its comments, its one-time key and the order of its rows.
fn digest(dump: &Path) -> Result<Digest> {
    let (mut sum, mut table) = (0u128, None::<Vec<u8>>);
    for line in open(dump)?.split(b'\n') {
        let line = line.at(dump)?;
        let is_noise = table.is_none() && (line.starts_with(b"--") || line.starts_with(b"\\"));
        if !is_noise {
            let mut hash = [0; 16];
            let mut hasher = blake3::Hasher::new();
            hasher
                .update(table.as_deref().unwrap_or_default())
                .update(&line)
                .finalize_xof()
                .fill(&mut hash);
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
