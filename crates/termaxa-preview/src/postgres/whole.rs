//! The questions about a database as a whole: whether a dump of it could be loaded again, and
//! whether a dump of only some tables would do.

use tokio_postgres::types::Type;

use super::{Catalog, Relation, Result};
use crate::server::{Harm, Survey};

const SIZE: &str = "SELECT count(*), coalesce(sum(pg_table_size(c.oid)), 0)::int8
        + pg_table_size('pg_largeobject')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind = 'r' AND n.nspname !~ '^(pg_|information_schema)'";

/// Gives rows of the least [`Harm`] after which a restore would fail, and the reason. Objects from
/// 16384 up are users' own. A superuser has every role, and so meets few of these.
const OBSTACLES: &str = "WITH owned(class, id, owner) AS (
        SELECT tableoid, oid, relowner FROM pg_class WHERE relkind NOT IN ('i', 'I', 't') AND relpersistence <> 't'
        UNION ALL SELECT tableoid, oid, proowner FROM pg_proc
        UNION ALL SELECT tableoid, oid, typowner FROM pg_type WHERE typrelid = 0 AND typelem = 0
        UNION ALL SELECT tableoid, oid, nspowner FROM pg_namespace WHERE nspname !~ '^(pg_|public$)'
        UNION ALL SELECT tableoid, oid, collowner FROM pg_collation
        UNION ALL SELECT tableoid, oid, pubowner FROM pg_publication
        UNION ALL SELECT tableoid, oid, evtowner FROM pg_event_trigger
        UNION ALL SELECT tableoid, oid, srvowner FROM pg_foreign_server
        UNION ALL SELECT tableoid, oid, defaclrole FROM pg_default_acl)
    (SELECT 'change', 'a restore needs the owner of ' || pg_describe_object(class, id, 0) FROM owned
        WHERE id >= 16384 AND NOT pg_has_role(owner, 'USAGE')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = class AND objid = id AND deptype = 'e') LIMIT 1)
    UNION ALL SELECT 'change', 'it is a hosted server, behind a tunnel' FROM pg_roles
        WHERE rolname IN ('rds_superuser', 'cloudsqlsuperuser', 'azure_pg_admin', 'neon_superuser')
    UNION ALL SELECT 'change', 'a dump leaves out its subscriptions' FROM pg_subscription s
        JOIN pg_database d ON d.oid = s.subdbid WHERE d.datname = current_database()
    UNION ALL SELECT CASE WHEN n.nspname IN ('public', 'pg_catalog') THEN 'empty' ELSE 'change' END,
            'a restore needs the owner of the extension ' || extname
        FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace
        WHERE e.oid >= 16384 AND NOT pg_has_role(extowner, 'USAGE')
    UNION ALL SELECT 'drop', 'a restore needs a user who may create databases' FROM pg_roles
        WHERE rolname = current_user AND NOT rolsuper AND NOT rolcreatedb";

/// Gives each thing about the relations `$1` that a dump of only those would get wrong, with
/// whether that is so only when they are made anew.
const DOUBTS: &str = "SELECT false, 'the trigger ' || tgname || ' cannot be switched off' FROM pg_trigger
        WHERE tgrelid = ANY ($1) AND NOT tgisinternal AND tgenabled IN ('A', 'R')
    UNION ALL SELECT false, 'the rule ' || rulename || ' may change other tables' FROM pg_rewrite
        WHERE ev_class = ANY ($1) AND rulename <> '_RETURN'
    UNION ALL SELECT false, 'rows may break ' || conname || ', which is not validated' FROM pg_constraint
        WHERE NOT convalidated AND (conrelid = ANY ($1) OR confrelid = ANY ($1) OR contypid <> 0)
    UNION ALL SELECT false, 'the foreign key ' || conname || ' would lose its comment' FROM pg_constraint c
        WHERE contype = 'f' AND (conrelid = ANY ($1) OR confrelid = ANY ($1))
        AND obj_description(c.oid, 'pg_constraint') IS NOT NULL
    UNION ALL SELECT false, conname || ' calls a function, which may read other tables' FROM pg_constraint c
        JOIN pg_depend d ON d.classid = c.tableoid AND d.objid = c.oid AND d.refclassid = 'pg_proc'::regclass
        WHERE conrelid = ANY ($1) OR contypid <> 0
    UNION ALL SELECT false, 'a default calls ' || proname || ', which may change other tables' FROM pg_attrdef a
        JOIN pg_depend d ON d.classid = a.tableoid AND d.objid = a.oid AND d.refclassid = 'pg_proc'::regclass
        JOIN pg_proc p ON p.oid = d.refobjid WHERE adrelid = ANY ($1) AND provolatile = 'v'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')
    UNION ALL SELECT false, 'the event trigger ' || evtname || ' may change other tables' FROM pg_event_trigger
        WHERE evtenabled <> 'D'
    UNION ALL SELECT false, c.oid::regclass || ' has security on its rows' FROM pg_class c
        WHERE c.oid = ANY ($1) AND relforcerowsecurity
    UNION ALL SELECT true, prrelid::regclass || ' would lose its place in a publication' FROM pg_publication_rel
        WHERE prrelid = ANY ($1)
    UNION ALL SELECT true, 'the statistics ' || stxname || ' would be lost' FROM pg_statistic_ext
        WHERE stxrelid = ANY ($1)
    UNION ALL SELECT true, inhrelid::regclass || ' inherits from another table' FROM pg_inherits i
        JOIN pg_class c ON c.oid = inhrelid WHERE inhrelid = ANY ($1) AND NOT relispartition
    UNION ALL SELECT true, 'new tables get default privileges' FROM pg_default_acl";

/// Gives statements that set the owner, the comment and the privileges of the schema `public`.
const PUBLIC_SCHEMA: &str = "SELECT 0, format('ALTER SCHEMA public OWNER TO %s', nspowner::regrole)
        FROM pg_namespace WHERE nspname = 'public'
    UNION ALL SELECT 1, format('COMMENT ON SCHEMA public IS %L', obj_description(oid, 'pg_namespace'))
        FROM pg_namespace WHERE nspname = 'public'
    UNION ALL SELECT 2, format('GRANT %s ON SCHEMA public TO %s%s', privilege_type,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
            CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
        FROM pg_namespace, aclexplode(coalesce(nspacl, acldefault('n', nspowner))) WHERE nspname = 'public'
    ORDER BY 1, 2";

const RIGHTS: &str = "SELECT r.rolsuper, pg_has_role(d.datdba, 'USAGE'),
        ARRAY(SELECT quote_ident(extname) FROM pg_extension WHERE NOT pg_has_role(extowner, 'USAGE'))
    FROM pg_roles r, pg_database d WHERE r.rolname = current_user AND d.datname = current_database()";

/// A function that is declared not to write may still call one that does.
const MAY_WRITE: &str = "WITH RECURSIVE own AS (
        SELECT lower(proname) AS name, lower(prosrc) AS body, provolatile FROM pg_proc p WHERE p.oid >= 16384
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')),
    called AS (
        SELECT * FROM own WHERE name = $1
        UNION SELECT own.* FROM own, called WHERE strpos(called.body, own.name || '(') > 0)
    SELECT FROM called WHERE provolatile = 'v'";

/// What the connection's user may change in a database, besides their own objects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rights {
    /// Whether they may do anything.
    pub is_superuser: bool,
    /// Whether they have the rights of the database's owner.
    pub owns_database: bool,
    /// The extensions that are not theirs, as SQL spells them.
    pub others_extensions: Vec<String>,
}

impl Catalog {
    pub(crate) fn survey(&self) -> Result<Survey> {
        let mut survey = Survey { exists: true, ..Survey::default() };
        for row in self.session.query_all(SIZE)? {
            survey.tables = row.try_get::<_, i64>(0)?.unsigned_abs();
            survey.bytes = row.try_get::<_, i64>(1)?.unsigned_abs();
        }
        for row in self.session.query_all(OBSTACLES)? {
            let harm = match row.try_get(0)? {
                "drop" => Harm::Drop,
                "empty" => Harm::Empty,
                _ => Harm::Change,
            };
            survey.obstacles.push((harm, row.try_get(1)?));
        }
        Ok(survey)
    }

    /// Why refilling these relations, or making them anew, might not bring back all that was there.
    pub(crate) fn doubt(
        &self,
        relations: &[Relation],
        are_made_anew: bool,
    ) -> Result<Option<String>> {
        let ids: Vec<_> = relations.iter().map(|relation| relation.id).collect();
        for row in self.session.query(DOUBTS, &ids, Type::OID_ARRAY)? {
            if are_made_anew || !row.try_get::<_, bool>(0)? {
                return Ok(Some(row.try_get(1)?));
            }
        }
        Ok(None)
    }

    /// Whether another schema has a relation of the same name.
    pub(super) fn has_namesake(&self, relation: &Relation) -> Result<bool> {
        let query = "SELECT FROM pg_class a JOIN pg_class b USING (relname)
            WHERE a.oid = $1 AND b.oid <> $1 AND b.relpersistence <> 't'";
        Ok(!self.session.query(query, &relation.id, Type::OID)?.is_empty())
    }

    /// Whether a user has made a function of this name, and has not declared that it only reads.
    pub(crate) fn may_write(&self, function: &str) -> Result<bool> {
        Ok(!self.session.query(MAY_WRITE, &function, Type::TEXT)?.is_empty())
    }

    pub(crate) fn activity(&self) -> Result<String> {
        let rows = self.session.query_all("SELECT txid_current_snapshot()::text")?;
        rows.iter().map(|row| Ok(row.try_get::<_, String>(0)?)).collect()
    }

    /// The statements that make the schema `public` what it is now, or none if there is no such schema.
    pub fn public_schema(&self) -> Result<Vec<String>> {
        let rows = self.session.query_all(PUBLIC_SCHEMA)?;
        rows.iter().map(|row| Ok(row.try_get(1)?)).collect()
    }

    /// What the connection's user may change.
    pub fn rights(&self) -> Result<Rights> {
        let mut rights =
            Rights { is_superuser: false, owns_database: false, others_extensions: Vec::new() };
        for row in self.session.query_all(RIGHTS)? {
            rights.is_superuser = row.try_get(0)?;
            rights.owns_database = row.try_get(1)?;
            rights.others_extensions = row.try_get(2)?;
        }
        Ok(rights)
    }
}
