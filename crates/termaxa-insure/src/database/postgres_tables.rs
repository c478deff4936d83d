//! A dump of some of a PostgreSQL database's relations, and the one transaction that puts them back.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Instant;

use termaxa_preview::postgres::{Catalog, Connection, Relation, RelationKind};

use super::dump_text::Comparison;
use super::postgres::{self, SETTINGS};
use super::{Consumer, Reading, failed, scratch_file, unhurried};
use crate::error::{At, Result};
use crate::objects::{Blob, Objects};
use crate::stored::{ForeignKey, Outline};

/// Some relations, and the way to their server.
pub(super) struct Tables<'a> {
    pub(super) connection: &'a Connection,
    pub(super) names: &'a [String],
    /// Whether they are dropped and made anew, as opposed to emptied and refilled.
    pub(super) definitions: bool,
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

impl Tables<'_> {
    pub(super) fn read(
        &self,
        comparison: Comparison,
        deadline: Instant,
        consume: Consumer<'_>,
    ) -> Result<Reading> {
        let Survey { found, keys, .. } = self.survey(deadline)?;
        let present: Vec<_> = found.into_iter().map(|relation| relation.name).collect();
        let mut arguments = vec!["--strict-names".to_owned()];
        if !self.definitions {
            arguments.push("--data-only".to_owned());
        }
        arguments.extend(present.iter().map(|name| format!("--table={name}")));
        let digest = if present.is_empty() {
            postgres::digest_of(&mut io::empty(), comparison, consume)?
        } else {
            postgres::dump(self.connection, &arguments, "", comparison, deadline, consume)?
        };
        Ok(Reading { digest, outline: Outline { present, keys } })
    }

    pub(super) fn load(&self, dumped: &Outline, dump: Blob, objects: &Objects<'_>) -> Result<()> {
        let Script { opening, closing } = self.script(dumped)?;
        let mut file = scratch_file()?;
        let path = file.path().to_owned();
        writeln!(file, "{SETTINGS}{};", opening.join(";\n")).at(&path)?;
        objects.stream(dump, |bytes| file.write_all(bytes).at(&path))?;
        writeln!(file, "{};", closing.join(";\n")).at(&path)?;
        postgres::run_in_one_transaction(self.connection, &path)
    }

    pub(super) fn script(&self, dumped: &Outline) -> Result<Script> {
        let survey = self.survey(unhurried())?;
        let mut script = Script::default();
        for key in &survey.keys {
            script.opening.push(format!("ALTER TABLE {} DROP CONSTRAINT {}", key.table, key.name));
        }
        let keys = if self.definitions {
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

    fn survey(&self, deadline: Instant) -> Result<Survey> {
        let catalog = Catalog::open(self.connection, deadline).map_err(failed)?;
        let mut found = Vec::new();
        for name in self.names {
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
                && !self.names.contains(&key.table)
                && survey.catalog.relation(&key.table).map_err(failed)?.is_some()
            {
                keys.insert((&key.table, &key.name), key.clone());
            }
        }
        Ok(keys.into_values().collect())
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
