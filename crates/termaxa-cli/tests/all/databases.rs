//! Previews, insurance and rollback against real PostgreSQL and SQLite.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{fs, thread};

use crate::cluster::{Cluster, PASSWORD};
use crate::scratch::{BINARY, Ran, Scratch, can_run};

const SHOP: &str = r#"
    CREATE TABLE users (id serial PRIMARY KEY, email text UNIQUE, plan text);
    CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, user_id int REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE);
    CREATE TABLE reviews (user_id int REFERENCES users ON DELETE SET NULL, twice int GENERATED ALWAYS AS (user_id * 2) STORED);
    CREATE TABLE "Sessions" (user_id int REFERENCES users);
    CREATE TABLE items (order_id int REFERENCES orders ON DELETE CASCADE);
    CREATE VIEW paying AS SELECT email FROM users WHERE plan <> 'free';
    CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM paying;
    CREATE SCHEMA logs;
    CREATE TABLE logs.events (day int, note text) PARTITION BY RANGE (day);
    CREATE TABLE logs.early PARTITION OF logs.events FOR VALUES FROM (0) TO (5);
    CREATE TABLE logs.late PARTITION OF logs.events DEFAULT;
    CREATE INDEX ON logs.events (day);
    INSERT INTO users (email, plan) SELECT 'u' || n, 'paid' FROM generate_series(1, 20) n;
    INSERT INTO orders (user_id) SELECT id FROM users;
    INSERT INTO reviews SELECT id FROM users;
    INSERT INTO items SELECT id FROM orders;
    INSERT INTO logs.events SELECT n, E'-- a\n\\.' FROM generate_series(0, 9) n;
    REFRESH MATERIALIZED VIEW total;
    CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.plan = ''new''; RETURN NEW; END';
    CREATE TRIGGER stamp BEFORE INSERT ON users FOR EACH ROW EXECUTE FUNCTION stamp();
"#;

fn psql(sql: &str) -> String {
    format!("psql -d shop -c '{sql}'")
}

/// Everything in the database, in an order that does not depend on where rows lie.
fn contents(scratch: &Scratch) -> String {
    scratch.sh(r"pg_dump shop | grep -v '^\\.*restrict' | sort").ok().stdout
}

fn undo(scratch: &Scratch) -> Ran {
    scratch.run(scratch.command(BINARY).arg("undo"), b"y\n")
}

fn newest(scratch: &Scratch) -> String {
    let list = scratch.termaxa(&["backups"]).ok().stdout;
    list.split_whitespace().filter(|word| word.starts_with("b-")).max().unwrap().to_owned()
}

fn force_newest(scratch: &Scratch) -> Ran {
    scratch.termaxa(&["rollback", &newest(scratch), "--force", "--yes"])
}

fn roll_back_newest(scratch: &Scratch) -> Ran {
    scratch.run(scratch.command(BINARY).args(["rollback", &newest(scratch)]), b"y\n")
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}

#[test]
fn a_preview_shows_the_blast_radius_and_runs_none_of_the_sql() {
    let more =
        "INSERT INTO users (email) SELECT n FROM generate_series(21, 50000) n; ANALYZE users;
        CREATE FUNCTION first_item(items) RETURNS int LANGUAGE sql AS 'SELECT 1';";
    let Some((cluster, scratch)) = Cluster::start(&format!("{SHOP}{more}")) else { return };
    let start = cluster.log().len();
    for (sql, phrases) in [
        (
            "DROP TABLE users",
            &[
                "users (~50,000 rows)",
                "orders",
                "reviews",
                "Sessions",
                "would fail without CASCADE",
            ][..],
        ),
        ("TRUNCATE users CASCADE", &["cascades to", "items (not analysed)"]),
        ("DELETE FROM orders WHERE marker_function(id)", &["match its condition", "items"]),
        ("UPDATE users SET plan = marker_column", &["ALL of them"]),
        ("ALTER TABLE users DROP COLUMN plan", &["would fail", "paying"]),
        ("SET search_path = logs; TRUNCATE events", &["logs.early"]),
        ("DROP TABLE items CASCADE", &["dump the whole database first"]),
        ("DROP TABLE nothing", &["nothing does not exist"]),
        ("DROP SCHEMA logs CASCADE", &["logs.late", "dump the whole database first"]),
        ("DROP ROLE tester", &["not insured: it changes the server"]),
    ] {
        assert_says(&scratch.termaxa(&["check", &psql(sql)]).text(), phrases);
    }
    let log = &cluster.log()[start..];
    assert_says(log, &["START TRANSACTION READ ONLY"]);
    for word in [
        "marker_column",
        "marker_function(",
        "DROP",
        "TRUNCATE",
        "DELETE",
        "UPDATE",
        "ALTER",
        "ERROR",
        "FROM users",
    ] {
        assert!(!log.contains(word), "the server was sent `{word}`");
    }

    let elsewhere = format!("psql -h {} -p 1 -c 'DELETE FROM users'", cluster.socket());
    assert_says(
        &scratch.termaxa(&["check", &elsewhere]).text(),
        &["DELETE FROM users", "could not be read"],
    );

    scratch.use_policy("extends: standard\n");
    assert_eq!(scratch.judge(&psql("DROP DATABASE shop")).verdict, "deny");
    let start = cluster.log().len();
    assert_eq!(scratch.judge(&psql("DROP TABLE users")).verdict, "deny");
    scratch.judge(&psql("SELECT count(*), lower(plan) FROM users"));
    assert_eq!(&cluster.log()[start..], "", "a refused statement and a read reach no server");
}

#[test]
fn a_rollback_brings_back_all_that_a_statement_reached() {
    let Some((_cluster, scratch)) = Cluster::start(SHOP) else { return };
    let before = contents(&scratch);
    for sql in [
        "DROP TABLE users CASCADE",
        "TRUNCATE users RESTART IDENTITY CASCADE",
        "DELETE FROM users WHERE id > 10",
        "UPDATE users SET id = id + 100 WHERE false; DELETE FROM reviews; UPDATE users SET id = -id",
        "ALTER TABLE users DROP COLUMN plan CASCADE",
        "DELETE FROM orders; DROP VIEW paying CASCADE; DROP TABLE \"Sessions\"",
        "DELETE FROM logs.events",
        "DROP TABLE logs.early",
    ] {
        scratch.agent_runs(&psql(sql));
        assert_ne!(contents(&scratch), before, "{sql}");
        let said = undo(&scratch).ok().text();
        assert!(!said.contains("written since"), "{said}");
        assert_eq!(contents(&scratch), before, "{sql}");
    }
}

#[test]
fn a_function_that_writes_is_found_behind_another_and_behind_a_default() {
    let more = "CREATE FUNCTION tidy() RETURNS int LANGUAGE sql AS 'DELETE FROM items; SELECT 1';
        CREATE FUNCTION report() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN tidy(); END';
        CREATE TABLE notes (a int DEFAULT tidy()); INSERT INTO notes VALUES (2);
        CREATE FUNCTION json_report() RETURNS int LANGUAGE sql AS 'UPDATE notes SET a = 3; SELECT 1';
        COMMENT ON TABLE notes IS E'First run\\nCREATE DATABASE other;\\nby hand';";
    let Some((_cluster, scratch)) = Cluster::start(&format!("{SHOP}{more}")) else { return };
    let before = contents(&scratch);
    for sql in ["SELECT report()", "SELECT json_report()", "UPDATE notes SET a = DEFAULT"] {
        scratch.agent_runs(&psql(sql));
        assert_ne!(contents(&scratch), before, "{sql}");
        undo(&scratch).ok();
        assert_eq!(contents(&scratch), before, "{sql}");
    }
}

#[test]
fn later_rows_are_a_conflict_and_a_failed_rollback_changes_nothing() {
    let Some((_cluster, scratch)) = Cluster::start(SHOP) else { return };
    let before = contents(&scratch);
    scratch.agent_runs(&psql("DELETE FROM orders"));
    scratch.sh(&psql("INSERT INTO orders (user_id) VALUES (1)")).ok();
    let later = contents(&scratch);
    assert_says(&roll_back_newest(&scratch).text(), &["changed again after the command"]);
    assert_says(&force_newest(&scratch).ok().text(), &["rows written since"]);
    assert_eq!(contents(&scratch), before);
    roll_back_newest(&scratch).ok();
    assert_eq!(contents(&scratch), later);

    scratch.agent_runs(&psql("UPDATE users SET plan = null"));
    scratch.sh(&psql("INSERT INTO users DEFAULT VALUES; INSERT INTO reviews VALUES (21)")).ok();
    let later = contents(&scratch);
    let refused = force_newest(&scratch);
    assert_ne!(refused.status, 0);
    assert_says(&refused.text(), &["changed nothing", "reviews_user_id_fkey"]);
    assert_eq!(contents(&scratch), later);
}

#[test]
fn a_turn_of_narrow_and_whole_dumps_is_undone_and_redone() {
    let Some((_cluster, scratch)) = Cluster::start(SHOP) else { return };
    let before = contents(&scratch);
    for command in [
        psql("DELETE FROM items WHERE order_id < 5"),
        psql("DELETE FROM orders WHERE id > 15; CREATE TABLE more ()"),
        psql("DELETE FROM items"),
        "dropdb shop && createdb -T template0 -E SQL_ASCII -l C shop".to_owned(),
    ] {
        scratch.agent_runs(&command);
    }
    let after = contents(&scratch);
    let said = scratch.termaxa(&["undo", "--turn", "--yes"]).ok().text();
    assert!(!said.contains("cannot be undone"), "{said}");
    assert_eq!(contents(&scratch), before);
    scratch.termaxa(&["redo", "--yes"]).ok();
    assert_eq!(contents(&scratch), after);
}

#[test]
fn rows_that_are_written_while_an_ask_waits_come_back_too() {
    let Some((_cluster, scratch)) = Cluster::start(SHOP) else { return };
    let command = psql("DELETE FROM items");
    let mut payload = scratch.payload("Bash", serde_json::json!({ "command": command }));
    assert_eq!(scratch.hook(&payload).verdict, "ask");
    let first = newest(&scratch);
    // The watcher takes a moment to start, and may miss a row that comes before its first look.
    for _ in 0..20 {
        scratch.sh(&psql("INSERT INTO items VALUES (1)")).ok();
        thread::sleep(Duration::from_millis(2500));
        if newest(&scratch) != first {
            break;
        }
    }
    let before = contents(&scratch);
    scratch.sh(&command).ok();
    payload["duration_ms"] = 100.into();
    scratch.post(payload);
    undo(&scratch).ok();
    assert_eq!(contents(&scratch), before);
}

#[test]
fn a_dropped_database_comes_back_and_its_dump_can_be_had_as_a_file() {
    let Some((_cluster, scratch)) = Cluster::start("") else { return };
    let name = "'Shop \"2\" ü'";
    let setup = "CREATE TABLE a (b varchar CHECK (b IN ('x', 'y'))); INSERT INTO a VALUES ('x')";
    scratch.sh(&format!("createdb {name} && psql {name} -c \"{setup}\"")).ok();
    scratch.agent_runs(&format!("dropdb {name}"));
    let id = newest(&scratch);
    let planned = scratch.termaxa(&["rollback", &id, "--export", "../out", "--dry-run"]).ok();
    assert!(!scratch.home.join("out").exists());
    let written = scratch.termaxa(&["rollback", &id, "--export", "../out"]).ok();
    assert_eq!(planned.stdout, written.stdout.replace("Wrote", "Would write"));
    assert_says(
        &scratch.sh("cat ../out/*.sql").ok().stdout,
        &["COPY public.a (b) FROM stdin;\nx\n"],
    );

    undo(&scratch).ok();
    assert_eq!(scratch.sh(&format!("psql {name} -Atc 'TABLE a'")).stdout, "x\n");
}

#[test]
fn a_dump_that_the_first_release_took_is_restored() {
    let Some((cluster, scratch)) = Cluster::start("") else { return };
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/formats/insurance-1-kinds/postgres.tar.gz"
    );
    // The sample names its server by this folder.
    let socket = "/tmp/termaxa-sample-socket";
    scratch
        .sh(&format!(
            "ln -sfn {} {socket}; psql postgres -c 'CREATE TABLE orders (user_id int)'",
            cluster.socket()
        ))
        .ok();
    scratch.agent_runs("rm notes.txt");
    scratch.sh(&format!("cd ~/.termaxa/state/proj-* && rm -r store && tar -xzf '{sample}' --strip-components 1 state && mv machine.key ../..")).ok();

    undo(&scratch).ok();
    let restored = scratch.sh("psql postgres -Atc 'SELECT sum(id) FROM users' -c 'SELECT count(*) FROM pg_constraint WHERE conrelid = $$orders$$::regclass'");
    fs::remove_file(socket).unwrap();
    assert_eq!(restored.stdout, "3\n1\n");
}

#[test]
fn a_password_is_stored_nowhere_and_a_failed_dump_is_not_insured() {
    let Some((cluster, mut scratch)) = Cluster::start(SHOP) else { return };
    let before = contents(&scratch);
    let url = format!("postgresql://tester:{PASSWORD}@/shop?host={}", cluster.socket());
    let password = scratch.env.pop().unwrap();
    scratch.agent_runs(&format!("psql '{url}' -c 'DELETE FROM items'"));
    assert_says(&undo(&scratch).text(), &["set PGPASSWORD"]);
    scratch.env.push(password);
    undo(&scratch).ok();
    assert_eq!(contents(&scratch), before);
    assert_eq!(scratch.sh(&format!("grep -r {PASSWORD} ~/.termaxa")).text(), "");

    scratch.write("../bin/pg_dump", "#!/bin/sh\necho 'pg_dump: error: aborting because of server version mismatch' >&2; exit 1\n");
    fs::set_permissions(scratch.home.join("bin/pg_dump"), fs::Permissions::from_mode(0o755))
        .unwrap();
    scratch.env[0].1.insert_str(0, &format!("{}/bin:", scratch.home.display()));
    assert_says(&scratch.judge(&psql("DELETE FROM items")).text, &["version mismatch"]);

    scratch.env[0].1 = scratch.home.display().to_string();
    assert_says(
        &scratch.termaxa(&["check", &psql("DELETE FROM items")]).text(),
        &["not insured: `pg_dump` is not on PATH"],
    );
}

#[test]
fn sqlite_is_counted_and_restored_with_its_write_ahead_log() {
    let scratch = Scratch::new();
    if !can_run(scratch.sh("command -v sqlite3").status == 0, "sqlite3") {
        return;
    }
    let setup = "PRAGMA journal_mode = wal; CREATE TABLE users (id); INSERT INTO users VALUES (1), (2), (3)";
    scratch
        .sh(&format!(
            "sqlite3 app.db '.dbconfig no_ckpt_on_close on' '{setup}' && test -s app.db-wal"
        ))
        .ok();
    let rows = || scratch.sh("sqlite3 app.db 'SELECT sum(id) FROM users'").ok().stdout;
    let delete = "sqlite3 app.db 'DELETE FROM users'";
    assert_says(&scratch.termaxa(&["check", delete]).text(), &["users (3 rows)"]);

    scratch.agent_runs(delete);
    scratch.sh("sqlite3 app.db 'INSERT INTO users VALUES (40)'").ok();
    assert_says(&roll_back_newest(&scratch).text(), &["changed again after the command"]);
    assert_says(&force_newest(&scratch).ok().text(), &["rows written since"]);
    assert_eq!(rows(), "6\n");
    roll_back_newest(&scratch).ok();
    assert_eq!(rows(), "40\n");

    scratch.termaxa(&["check", delete]);
    assert_eq!(scratch.sh("ls app.db*").stdout, "app.db\n", "a preview leaves nothing behind");
}

#[test]
fn other_stores_are_named_and_said_not_to_be_copied() {
    let scratch = Scratch::new();
    for (command, name) in [
        ("sqlcmd -Q 'TRUNCATE TABLE orders'", "TRUNCATE orders"),
        ("mongosh shop --eval 'db.users.drop()'", "db.users.drop"),
        ("redis-cli DEL sessions", "sessions"),
    ] {
        assert_says(&scratch.termaxa(&["check", command]).text(), &[name, "nothing is copied"]);
    }
}
