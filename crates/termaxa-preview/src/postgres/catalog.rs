//! The questions that a preview and insurance ask of a server's catalog.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use tokio_postgres::Row;
use tokio_postgres::types::{ToSql, Type};

use super::session::Session;
use super::{Connection, Result};

/// The start of a query for relations, which a condition completes.
///
/// The estimate is the planner's: the density at the last analysis, times the pages there are now.
const RELATIONS: &str = "SELECT c.oid, c.oid::regclass::text, c.relkind::text,
        CASE WHEN c.relpages > 0 AND c.reltuples >= 0
            THEN (c.reltuples::float8 / c.relpages * pg_relation_size(c.oid) / current_setting('block_size')::int)::int8
            WHEN c.reltuples = 0 AND pg_relation_size(c.oid) = 0 THEN 0 END,
        coalesce(pg_table_size(c.oid), 0), pg_has_role(c.relowner, 'USAGE')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE";

/// A table, a view or a sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relation {
    /// Its `oid`.
    pub(crate) id: u32,
    /// Its name as SQL spells it, with its schema.
    pub name: String,
    /// What it is.
    pub kind: RelationKind,
    /// The planner's estimate, if it has been analysed.
    pub rows: Option<u64>,
    /// Its size on disk, without its indexes.
    pub(crate) bytes: u64,
    /// Whether the connection's user has its owner's rights.
    pub(crate) is_owned: bool,
}

/// What a [`Relation`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RelationKind {
    /// A table that holds rows.
    Table,
    /// A table whose rows are in its partitions.
    Partitioned,
    /// A view.
    View,
    /// A materialized view.
    MaterializedView,
    /// A sequence.
    Sequence,
    /// An index, a foreign table or a composite type.
    Other,
}

/// A foreign key. Backups store its fields by position, so they must not change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ForeignKey {
    /// The table that it is on.
    pub table: String,
    /// Its name, as SQL spells it.
    pub name: String,
    /// What follows its name in `ADD CONSTRAINT`.
    pub definition: String,
}

/// A foreign key, seen from the table that it refers to.
pub(super) struct Reference {
    pub(super) from: Relation,
    pub(super) on_delete: KeyAction,
    pub(super) on_update: KeyAction,
    pub(super) from_columns: Vec<String>,
    pub(super) to_columns: Vec<String>,
}

/// What a foreign key does to its own rows when the row that they refer to goes or changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyAction {
    Cascade,
    /// `SET NULL` or `SET DEFAULT`.
    SetValue,
    Refuse,
}

impl KeyAction {
    fn from_code(code: &str) -> Self {
        match code {
            "c" => Self::Cascade,
            "n" | "d" => Self::SetValue,
            _ => Self::Refuse,
        }
    }
}

/// What fires a trigger, as the bits of `pg_trigger.tgtype`.
#[derive(Clone, Copy)]
pub(super) enum TriggerEvent {
    Delete = 8,
    Update = 16,
    Truncate = 32,
    Any = 255,
}

impl Relation {
    /// From a row of the [`RELATIONS`] query.
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.try_get(0)?,
            name: row.try_get(1)?,
            kind: match row.try_get(2)? {
                "r" => RelationKind::Table,
                "p" => RelationKind::Partitioned,
                "v" => RelationKind::View,
                "m" => RelationKind::MaterializedView,
                "S" => RelationKind::Sequence,
                _ => RelationKind::Other,
            },
            rows: row.try_get::<_, Option<i64>>(3)?.map(i64::unsigned_abs),
            bytes: row.try_get::<_, i64>(4)?.unsigned_abs(),
            is_owned: row.try_get(5)?,
        })
    }
}

/// A connection that reads the catalog and nothing else.
pub struct Catalog {
    pub(super) session: Session,
}

impl Catalog {
    /// Connects. This and every question give up at `deadline`.
    pub fn open(connection: &Connection, deadline: Instant) -> Result<Self> {
        Ok(Self { session: Session::open(connection, deadline)? })
    }

    /// The first column of a query about one relation.
    fn texts(&self, query: &str, relation: &Relation) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for row in self.session.query(query, &relation.id, Type::OID)? {
            texts.push(row.try_get(0)?);
        }
        Ok(texts)
    }

    /// The relations that meet a condition with one parameter, by name.
    fn relations(
        &self,
        filter: &str,
        value: &(dyn ToSql + Sync),
        of_type: Type,
    ) -> Result<Vec<Relation>> {
        let query = format!("{RELATIONS} {filter} ORDER BY 2");
        self.session.query(&query, value, of_type)?.iter().map(Relation::from_row).collect()
    }

    /// The relation that has this qualified name.
    pub fn relation(&self, name: &str) -> Result<Option<Relation>> {
        Ok(self.relations("c.oid = to_regclass($1)", &name, Type::TEXT)?.pop())
    }

    /// The relation that a statement means by `name`, on this search path or else the user's own.
    pub(super) fn find(&self, name: &str, search_path: Option<&str>) -> Result<Option<Relation>> {
        let set_path = "SELECT pg_catalog.set_config('search_path', coalesce($1, pg_catalog.current_setting('termaxa.path')), true)";
        self.session.query(set_path, &search_path, Type::TEXT)?;
        let found = self.session.query(
            "SELECT pg_catalog.to_regclass($1)::pg_catalog.oid",
            &name,
            Type::TEXT,
        )?;
        self.session.query(set_path, &"", Type::TEXT)?;
        let Some(row) = found.first() else { return Ok(None) };
        let id: Option<u32> = row.try_get(0)?;
        Ok(self.relations("c.oid = $1", &id, Type::OID)?.pop())
    }

    /// The tables of one schema, or of all that are not the system's.
    pub(super) fn tables(&self, schema: Option<&str>) -> Result<Vec<Relation>> {
        let filter = "c.relkind = 'r' AND CASE WHEN $1 IS NULL THEN n.nspname !~ '^(pg_|information_schema)' \
            ELSE n.oid = to_regnamespace($1) END";
        self.relations(filter, &schema, Type::TEXT)
    }

    /// Its partitions, and the tables that inherit from it.
    pub(super) fn children(&self, of: &Relation) -> Result<Vec<Relation>> {
        self.relations(
            "c.oid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = $1)",
            &of.id,
            Type::OID,
        )
    }

    /// The table that it is a partition of.
    pub(super) fn partitioned_parents(&self, of: &Relation) -> Result<Vec<Relation>> {
        let filter =
            "c.relkind = 'p' AND c.oid IN (SELECT inhparent FROM pg_inherits WHERE inhrelid = $1)";
        self.relations(filter, &of.id, Type::OID)
    }

    /// The views that use it, or only those that use this column of it.
    pub(super) fn views(&self, on: &Relation, column: Option<&str>) -> Result<Vec<Relation>> {
        let id = on.id;
        let filter = format!(
            "c.oid <> {id} AND c.oid IN (SELECT r.ev_class FROM pg_depend d
                JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass AND r.rulename = '_RETURN'
                LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
                WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = {id} AND ($1 IS NULL OR a.attname = $1))"
        );
        self.relations(&filter, &column, Type::TEXT)
    }

    /// The foreign keys that refer to it.
    pub(super) fn references(&self, to: &Relation) -> Result<Vec<Reference>> {
        let query = "SELECT conrelid, confdeltype::text, confupdtype::text,
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey))
            FROM pg_constraint WHERE contype = 'f' AND confrelid = $1 ORDER BY conrelid::regclass::text";
        let mut references = Vec::new();
        for row in self.session.query(query, &to.id, Type::OID)? {
            let from_id: u32 = row.try_get(0)?;
            for from in self.relations("c.oid = $1", &from_id, Type::OID)? {
                references.push(Reference {
                    from,
                    on_delete: KeyAction::from_code(row.try_get(1)?),
                    on_update: KeyAction::from_code(row.try_get(2)?),
                    from_columns: row.try_get(3)?,
                    to_columns: row.try_get(4)?,
                });
            }
        }
        Ok(references)
    }

    /// What depends on it and is no view, foreign key, child or part of it: functions, others' policies.
    pub(super) fn other_dependents(&self, on: &Relation) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT pg_describe_object(d.classid, d.objid, d.objsubid) FROM pg_depend d
            WHERE d.deptype = 'n' AND (
                d.refclassid = 'pg_type'::regclass AND d.refobjid IN (SELECT unnest(ARRAY[oid, typarray]) FROM pg_type WHERE typrelid = $1)
                OR d.refclassid = 'pg_class'::regclass AND (d.refobjid = $1 OR d.refobjid IN (
                    SELECT objid FROM pg_depend JOIN pg_sequence ON seqrelid = objid WHERE refobjid = $1)))
            AND d.classid <> 'pg_constraint'::regclass AND NOT (d.classid = 'pg_class'::regclass AND d.objsubid = 0)
            AND NOT EXISTS (SELECT FROM pg_rewrite r WHERE r.oid = d.objid AND r.rulename = '_RETURN')
            AND NOT EXISTS (SELECT FROM pg_depend own WHERE own.classid = d.classid AND own.objid = d.objid
                AND own.deptype IN ('a', 'i') AND (own.refobjid = $1 OR own.refobjid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = $1)))
            ORDER BY 1";
        self.texts(query, on)
    }

    /// The `CREATE INDEX` that makes an index.
    pub(super) fn index_definition(&self, of: &Relation) -> Result<Option<String>> {
        let query = "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indexrelid = $1";
        Ok(self.texts(query, of)?.pop())
    }

    /// The names of its own triggers that are enabled, and that fire on `event`.
    pub(super) fn triggers_on(&self, table: &Relation, event: TriggerEvent) -> Result<Vec<String>> {
        let events = event as u8;
        let query = format!(
            "SELECT quote_ident(tgname) FROM pg_trigger
            WHERE tgrelid = $1 AND NOT tgisinternal AND tgenabled = 'O' AND tgtype & {events} <> 0 ORDER BY 1"
        );
        self.texts(&query, table)
    }

    /// The names of a table's own triggers that are enabled.
    pub fn triggers(&self, table: &Relation) -> Result<Vec<String>> {
        self.triggers_on(table, TriggerEvent::Any)
    }

    /// The foreign keys from or to any of these relations.
    pub fn foreign_keys(&self, relations: &[Relation]) -> Result<Vec<ForeignKey>> {
        let query = "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
            WHERE contype = 'f' AND conparentid = 0 AND (conrelid = ANY ($1) OR confrelid = ANY ($1)) ORDER BY 1, 2";
        let ids: Vec<_> = relations.iter().map(|relation| relation.id).collect();
        let mut keys = Vec::new();
        for row in self.session.query(query, &ids, Type::OID_ARRAY)? {
            keys.push(ForeignKey {
                table: row.try_get(0)?,
                name: row.try_get(1)?,
                definition: row.try_get(2)?,
            });
        }
        Ok(keys)
    }

    /// Something else that dropping these relations would take with it, other than a foreign key.
    pub fn bystander(&self, relations: &[Relation]) -> Result<Option<String>> {
        for relation in relations {
            let mut dependents = self.views(relation, None)?;
            dependents.extend(self.children(relation)?);
            for dependent in dependents {
                if !relations.iter().any(|own| own.id == dependent.id) {
                    return Ok(Some(dependent.name));
                }
            }
            if let Some(name) = self.other_dependents(relation)?.pop() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
