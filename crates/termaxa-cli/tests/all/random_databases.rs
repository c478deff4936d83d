//! Random schemas and random destructive scripts on a real PostgreSQL. Either the ask says that the
//! script is not insured, or `pg_dump` after the undo equals the one from before.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::cluster::Cluster;
use crate::scratch::Scratch;

/// `{t}` and `{u}` stand for two of these, and `{n}` for a number that no other piece has.
const TABLES: [&str; 4] = ["users", "orders", "\"Odd; name\"", "app.items"];

const TABLE: &str = "CREATE TABLE {t} (id serial PRIMARY KEY, other int, name varchar(20), note text);
    INSERT INTO {t} (other, name, note) SELECT n, 'n' || n % 3, E'a\\n\\\\.\\n-- ' || n FROM generate_series(1, 6) n;";

const FEATURES: &[&str] = &[
    "ALTER TABLE {t} ADD FOREIGN KEY (other) REFERENCES {u} ON DELETE CASCADE ON UPDATE CASCADE",
    "ALTER TABLE {t} ADD FOREIGN KEY (other) REFERENCES {u} ON DELETE SET NULL DEFERRABLE",
    "ALTER TABLE {t} ADD CONSTRAINT k{n} FOREIGN KEY (other) REFERENCES {u}; COMMENT ON CONSTRAINT k{n} ON {t} IS 'why'",
    "ALTER TABLE {t} ADD CHECK (id > 2) NOT VALID",
    "ALTER TABLE {t} ADD CHECK (id BETWEEN -99 AND 999)",
    "CREATE FUNCTION ok{n}(int) RETURNS bool LANGUAGE sql AS 'SELECT count(*) >= 0 FROM {u}'; ALTER TABLE {t} ADD CHECK (ok{n}(id))",
    "CREATE TYPE e{n} AS ENUM ('a', 'b'); ALTER TABLE {t} ADD c{n} e{n} DEFAULT 'b'",
    "CREATE DOMAIN d{n} AS int; ALTER TABLE {t} ADD c{n} d{n} DEFAULT 1; ALTER DOMAIN d{n} ADD CHECK (VALUE > 5) NOT VALID",
    "ALTER TABLE {t} ADD c{n} int GENERATED ALWAYS AS (id * 2) STORED",
    "ALTER TABLE {t} ADD c{n} int GENERATED ALWAYS AS IDENTITY",
    "CREATE SEQUENCE s{n}; ALTER TABLE {t} ADD c{n} int DEFAULT nextval('s{n}')",
    "CREATE INDEX ON {t} (lower(name)) WHERE id > 1; COMMENT ON TABLE {t} IS 'it''s'",
    "CREATE VIEW v{n} AS SELECT a.name FROM {t} a JOIN {u} b USING (id); CREATE MATERIALIZED VIEW m{n} AS TABLE v{n}",
    "CREATE FUNCTION f{n}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = ''!''; RETURN NEW; END';
        CREATE TRIGGER t{n} BEFORE INSERT ON {t} FOR EACH ROW EXECUTE FUNCTION f{n}()",
    "CREATE FUNCTION f{n}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = ''!''; RETURN NEW; END';
        CREATE TRIGGER t{n} BEFORE INSERT ON {t} FOR EACH ROW EXECUTE FUNCTION f{n}(); ALTER TABLE {t} ENABLE ALWAYS TRIGGER t{n}",
    "CREATE TABLE log{n} AS SELECT 1 AS a;
        CREATE FUNCTION f{n}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM log{n}; RETURN NULL; END';
        CREATE TRIGGER t{n} AFTER DELETE OR UPDATE OR TRUNCATE ON {t} EXECUTE FUNCTION f{n}()",
    "CREATE TABLE log{n} AS SELECT 1 AS a; CREATE RULE r{n} AS ON DELETE TO {t} DO ALSO DELETE FROM log{n}",
    "CREATE PUBLICATION p{n} FOR TABLE {t}",
    "CREATE STATISTICS x{n} ON id, other FROM {t}",
    "ALTER TABLE {t} ENABLE ROW LEVEL SECURITY; CREATE POLICY p{n} ON {t} USING (id IN (SELECT id FROM {u}))",
    "GRANT SELECT (name), UPDATE ON {t} TO reader; ALTER TABLE {t} REPLICA IDENTITY FULL",
    "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader",
    "CREATE TABLE child{n} (more int) INHERITS ({t}); INSERT INTO child{n} (name) VALUES ('c')",
    "CREATE TABLE parts{n} (id int REFERENCES {t} ON DELETE CASCADE) PARTITION BY RANGE (id);
        CREATE TABLE low{n} PARTITION OF parts{n} FOR VALUES FROM (0) TO (3);
        CREATE TABLE high{n} PARTITION OF parts{n} DEFAULT; INSERT INTO parts{n} VALUES (1), (5)",
    "CREATE TABLE IF NOT EXISTS app.users AS SELECT 7 AS id; ALTER DATABASE shop SET search_path = app, public",
    "CREATE EXTENSION IF NOT EXISTS citext; ALTER TABLE {t} ADD c{n} citext DEFAULT 'Ü'",
    "GRANT CREATE ON SCHEMA public TO reader; SELECT lo_from_bytea(0, 'large')",
];

const STATEMENTS: &[&str] = &[
    "DELETE FROM {t}",
    "DELETE FROM {t} WHERE id % 2 = 0",
    "UPDATE {t} SET name = NULL",
    "UPDATE {t} SET id = id + 100 WHERE id > 4",
    "TRUNCATE {t} RESTART IDENTITY CASCADE",
    "WITH gone AS (DELETE FROM {t} RETURNING id) UPDATE {u} SET note = 'x' WHERE id IN (SELECT id FROM gone)",
    "INSERT INTO {t} (id, name) VALUES (3, 'new'), (50, 'new') ON CONFLICT (id) DO UPDATE SET name = 'over'",
    "DROP TABLE {t} CASCADE",
    "ALTER TABLE {t} DROP COLUMN name CASCADE",
    "ALTER TABLE {t} DROP COLUMN id CASCADE",
    "ALTER TABLE {t} ALTER note TYPE int USING 0",
    "DELETE FROM {t} WHERE id > 3; CREATE UNIQUE INDEX ON {t} (name)",
    "DELETE FROM {t}; ALTER TABLE {t} ADD must{n} int NOT NULL",
    "DELETE FROM {t} WHERE other > 2; ALTER TABLE {t} ADD FOREIGN KEY (other) REFERENCES {u}",
    "ALTER TABLE {t} RENAME TO old{n}; DROP TABLE IF EXISTS old{n}, app.old{n} CASCADE",
    "ALTER TABLE {t} RENAME note TO gone; ALTER TABLE {t} DROP gone CASCADE",
    "DROP TYPE IF EXISTS e0, e1, e2 CASCADE; DELETE FROM {t}",
    "DROP FUNCTION IF EXISTS f0, f1, f2, ok0, ok1 CASCADE",
    "DROP VIEW IF EXISTS v0, v1, v2 CASCADE",
    "DROP SCHEMA app CASCADE",
    "DROP SCHEMA public CASCADE; CREATE SCHEMA public",
    "SET SCHEMA 'app'; DELETE FROM items",
    "SELECT set_config('search_path', 'app', false); DELETE FROM users",
    "DO $$ BEGIN EXECUTE 'DELETE ' || 'FROM {t}'; END $$; DELETE FROM {u} WHERE id = 1",
    "SELECT wipe()",
];

const START: &str = "CREATE SCHEMA app;";
const END: &str =
    "CREATE FUNCTION public.wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM public.orders';";

/// A piece of SQL, with the tables for its `{t}` and `{u}`.
type Piece = (&'static str, &'static str, &'static str);

fn pieces(of: &'static [&'static str], most: usize) -> impl Strategy<Value = Vec<Piece>> {
    vec((select(of), select(&TABLES[..]), select(&TABLES[..])), 1..=most)
}

fn sql_of(pieces: &[Piece]) -> String {
    let mut sql = String::new();
    for (number, (text, first, second)) in pieces.iter().enumerate() {
        let text = text.replace("{t}", first).replace("{u}", second);
        sql += &format!("{};\n", text.replace("{n}", &number.to_string()));
    }
    sql
}

fn dump(scratch: &Scratch) -> String {
    scratch.sh(r"pg_dump --create shop | grep -v '^\\.*restrict'").ok().stdout
}

/// `PROPTEST_CASES` runs more of them.
#[test]
fn a_promised_rollback_works_on_any_schema() {
    let Some((_cluster, mut scratch)) = Cluster::start("CREATE ROLE reader") else { return };
    scratch.use_policy("default: ask\ncircuit_breaker: { enabled: false }\n");
    scratch.env.push(("PGDATABASE".to_owned(), "shop".to_owned()));
    let cases = std::env::var("PROPTEST_CASES").map_or(30, |cases| cases.parse().unwrap());
    let mut config = ProptestConfig::with_cases(cases);
    config.rng_seed = RngSeed::Fixed(20);
    config.failure_persistence = None;
    config.max_shrink_iters = 0;
    let tables: String = TABLES.iter().map(|name| TABLE.replace("{t}", name)).collect();
    let changed = Cell::new(0);
    let insured = Cell::new(0);

    let strategy = (pieces(FEATURES, 5), pieces(STATEMENTS, 3));
    let result = TestRunner::new(config).run(&strategy, |(features, statements)| {
        scratch.write("../schema.sql", &format!("{START}{tables}{}{END}", sql_of(&features)));
        scratch.write("../script.sql", &sql_of(&statements));
        scratch.sh("dropdb shop && createdb shop && psql -Xq -f ../schema.sql").ok();
        let before = dump(&scratch);
        let (ask, _) = scratch.agent_runs("psql -q -f ../script.sql");
        if dump(&scratch) == before {
            return Ok(());
        }
        changed.set(changed.get() + 1);
        if ask.text.to_lowercase().contains("not insured") {
            return Ok(());
        }
        insured.set(insured.get() + 1);
        let undo = scratch.termaxa(&["undo", "--yes"]);
        prop_assert_eq!(undo.status, 0, "{}", undo.text());
        let after = dump(&scratch);
        let difference = before.lines().zip(after.lines()).find(|(was, is)| was != is);
        prop_assert!(after == before, "{difference:?}\n{}", undo.text());
        Ok(())
    });
    result.unwrap();
    let (insured, changed) = (insured.get(), changed.get());
    eprintln!("{insured} of the {changed} scripts that changed something were insured");
    assert!(changed * 2 > cases && insured * 100 >= changed * 95);
}
