//! A read-only session, and the questions that it can ask.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Row};

use super::connection::PORT;
use super::{Connection, Error, Result, tls};

const CONNECT_TIME: Duration = Duration::from_secs(3);
/// With no search path, nobody's functions stand in for the catalog's, and every name is qualified.
const BEGIN: &str = "START TRANSACTION READ ONLY; SET LOCAL statement_timeout = '2s'; SET LOCAL lock_timeout = '500ms'; \
    SELECT pg_catalog.set_config('termaxa.path', pg_catalog.current_setting('search_path'), true); \
    SET LOCAL search_path = ''";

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
    pub(crate) id: u32,
    /// Its name as SQL spells it, with its schema.
    pub name: String,
    /// What it is.
    pub kind: RelationKind,
    /// The planner's estimate, if it has been analysed.
    pub rows: Option<u64>,
    pub(crate) bytes: u64,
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

/// A foreign key.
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
    /// `c` to cascade, `n` or `d` to set a value, and otherwise it refuses.
    pub(super) on_delete: String,
    pub(super) on_update: String,
    pub(super) from_columns: Vec<String>,
    pub(super) to_columns: Vec<String>,
}

/// A connection that reads the catalog and nothing else.
pub struct Catalog {
    /// Present until it is dropped.
    runtime: Option<Runtime>,
    client: Option<Client>,
    deadline: Instant,
}

impl Catalog {
    /// Connects. This and every question give up at `deadline`.
    pub fn open(connection: &Connection, deadline: Instant) -> Result<Self> {
        let (mode, connector) = tls::connector(connection)?;
        let mut config = config(connection)?;
        config.ssl_mode(mode);
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Server(error.to_string()))?;
        let deadline_to_connect = deadline.min(Instant::now() + CONNECT_TIME);
        let mut catalog =
            Self { runtime: Some(runtime), client: None, deadline: deadline_to_connect };
        catalog.client = Some(catalog.wait(async {
            let (client, driver) = config.connect(connector).await?;
            tokio::spawn(driver);
            client.batch_execute(BEGIN).await?;
            Ok(client)
        })?);
        catalog.deadline = deadline;
        Ok(catalog)
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let in_time = async { tokio::time::timeout_at(self.deadline.into(), work).await };
        self.runtime
            .as_ref()
            .and_then(|runtime| runtime.block_on(in_time).ok())
            .ok_or(Error::TimedOut)?
    }

    fn ask(&self, query: &str, value: &(dyn ToSql + Sync), of_type: Type) -> Result<Vec<Row>> {
        let client = self.client.as_ref().ok_or(Error::TimedOut)?;
        self.wait(async { Ok(client.query_typed(query, &[(value, of_type)]).await?) })
    }

    fn texts(&self, query: &str, relation: &Relation) -> Result<Vec<String>> {
        self.ask(query, &relation.id, Type::OID)?.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    fn relations(
        &self,
        filter: &str,
        value: &(dyn ToSql + Sync),
        of_type: Type,
    ) -> Result<Vec<Relation>> {
        let rows = self.ask(&format!("{RELATIONS} {filter} ORDER BY 2"), value, of_type)?;
        let relation = |row: &Row| {
            Ok(Relation {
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
        };
        rows.iter().map(relation).collect()
    }

    /// The relation that has this qualified name.
    pub fn relation(&self, name: &str) -> Result<Option<Relation>> {
        Ok(self.relations("c.oid = to_regclass($1)", &name, Type::TEXT)?.pop())
    }

    /// The relation that a statement means by `name`, on this search path or else the user's own.
    pub(super) fn find(&self, name: &str, search_path: Option<&str>) -> Result<Option<Relation>> {
        let set_path = "SELECT pg_catalog.set_config('search_path', coalesce($1, pg_catalog.current_setting('termaxa.path')), true)";
        self.ask(set_path, &search_path, Type::TEXT)?;
        let found =
            self.ask("SELECT pg_catalog.to_regclass($1)::pg_catalog.oid", &name, Type::TEXT)?;
        self.ask(set_path, &"", Type::TEXT)?;
        let id: Option<u32> = found.first().map(|row| row.try_get(0)).transpose()?.flatten();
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
    pub(super) fn whole(&self, of: &Relation) -> Result<Vec<Relation>> {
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
        for row in self.ask(query, &to.id, Type::OID)? {
            for from in self.relations("c.oid = $1", &row.try_get::<_, u32>(0)?, Type::OID)? {
                references.push(Reference {
                    from,
                    on_delete: row.try_get(1)?,
                    on_update: row.try_get(2)?,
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
        Ok(self
            .texts("SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indexrelid = $1", of)?
            .pop())
    }

    /// The names of its own triggers that are enabled, and that fire on any of these `tgtype` bits.
    pub(super) fn triggers_on(&self, table: &Relation, events: u8) -> Result<Vec<String>> {
        let query = format!(
            "SELECT quote_ident(tgname) FROM pg_trigger
            WHERE tgrelid = $1 AND NOT tgisinternal AND tgenabled = 'O' AND tgtype & {events} <> 0 ORDER BY 1"
        );
        self.texts(&query, table)
    }

    /// The names of a table's own triggers that are enabled.
    pub fn triggers(&self, table: &Relation) -> Result<Vec<String>> {
        self.triggers_on(table, u8::MAX)
    }

    /// The foreign keys from or to any of these relations.
    pub fn foreign_keys(&self, relations: &[Relation]) -> Result<Vec<ForeignKey>> {
        let query = "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
            WHERE contype = 'f' AND conparentid = 0 AND (conrelid = ANY ($1) OR confrelid = ANY ($1)) ORDER BY 1, 2";
        let ids: Vec<_> = relations.iter().map(|relation| relation.id).collect();
        let key = |row: &Row| {
            Ok(ForeignKey {
                table: row.try_get(0)?,
                name: row.try_get(1)?,
                definition: row.try_get(2)?,
            })
        };
        self.ask(query, &ids, Type::OID_ARRAY)?.iter().map(key).collect()
    }
}

/// A look-up of a name that hangs must not hold up the answer.
impl Drop for Catalog {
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
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn config(connection: &Connection) -> Result<Config> {
    let list = |keyword| connection.get(keyword).into_iter().flat_map(|values| values.split(','));
    let invalid =
        |keyword: &str| Error::Settings(format!("the connection's `{keyword}` is not valid"));
    let mut config = Config::new();
    config.application_name("termaxa");
    config.user(connection.get("user").unwrap_or_default());
    config.dbname(connection.get("dbname").unwrap_or_default());
    list("host").for_each(|host| _ = config.host(host));
    for address in list("hostaddr") {
        config.hostaddr(address.parse().map_err(|_| invalid("hostaddr"))?);
    }
    for port in list("port").map(|port| if port.is_empty() { PORT } else { port }) {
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
