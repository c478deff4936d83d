//! Migrations and resets by real frameworks on real servers, and their undo.

use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use crate::cluster::Cluster;
use crate::mariadb::{self, MariaDb};
use crate::scratch::{BINARY, Scratch, can_run};

/// Debian's Python, which has Debian's Django and Alembic.
const PYTHON: &str = "/usr/bin/python3";

/// An ordinary user who owns `shop`, with a password that a URL has to escape.
const OWNER: &str =
    "CREATE ROLE app LOGIN PASSWORD 'p@ss/w:rd#9?x'; ALTER DATABASE shop OWNER TO app;";
const ESCAPED_PASSWORD: &str = "p%40ss%2Fw%3Ard%239%3Fx";

const POSTGRES_DUMP: &str = r"pg_dump --create shop | grep -v '^\\.*restrict'";
const MARIADB_DUMP: &str = "mariadb-dump --skip-comments --routines --events shop";

const MANAGE: &str = r#"import os, sys
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)
"#;

const ALEMBIC_SCRIPT: &str = r#"import os
from alembic import context
from sqlalchemy import create_engine

def get_url():
    return os.environ["DATABASE_URL"]

with create_engine(get_url()).begin() as connection:
    context.configure(connection=connection)
    context.run_migrations()
"#;

const ALEMBIC_REVISION: &str = r#"from alembic import op
revision = "{new}"
down_revision = {old}

def upgrade():
    op.execute("{up}")

def downgrade():
    op.execute("DROP TABLE users")
"#;

fn has(scratch: &Scratch, check: &str, name: &str) -> bool {
    can_run(scratch.sh(check).status == 0, name)
}

/// The command gets this verdict and changes the database, and `undo` brings all of it back.
#[track_caller]
fn assert_undone(scratch: &Scratch, dump: &str, verdict: &str, command: &str) {
    let before = scratch.sh(dump).ok().stdout;
    let (answer, _) = scratch.agent_runs(command);
    assert_eq!(answer.verdict, verdict, "{command}: {}", answer.text);
    assert!(!answer.text.to_lowercase().contains("not insured"), "{}", answer.text);
    assert_ne!(scratch.sh(dump).stdout, before, "{command} changed nothing");
    let said = scratch.termaxa(&["undo", "--yes"]).ok().text();
    assert!(!said.contains("written since"), "the call's end was not seen: {said}");
    assert_eq!(scratch.sh(dump).ok().stdout, before, "{command}");
}

/// `database` is the project's entry in `DATABASES`.
fn django_is_undone(scratch: &Scratch, database: &str, dump: &str) {
    if !has(scratch, &format!("{PYTHON} -c 'import django, psycopg2, MySQLdb'"), "Django") {
        return;
    }
    scratch.write("api/manage.py", MANAGE);
    let apps = r#"INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "shop"]"#;
    scratch.write("api/shop/base.py", &format!("import os\nSECRET_KEY = 'x'\n{apps}\n"));
    let settings = format!("from .base import *\nDATABASES = {{'default': {database}}}\n");
    scratch.write("api/shop/settings.py", &settings);
    let manage = format!("{PYTHON} -B api/manage.py");
    let add_user =
        "from django.contrib.auth.models import User; User.objects.create(username='Zoë')";
    scratch.sh(&format!("{manage} migrate && {manage} shell -c \"{add_user}\"")).ok();

    assert_undone(scratch, dump, "ask", &format!("{manage} flush --noinput"));
    assert_undone(scratch, dump, "ask", &format!("{manage} migrate auth zero"));
    scratch.write("api/shop/migrations/__init__.py", "");
    scratch.write(
        "api/shop/migrations/0001_drop.py",
        "from django.db import migrations\nclass Migration(migrations.Migration):\n    \
         operations = [migrations.RunSQL('ALTER TABLE auth_user DROP COLUMN email')]\n",
    );
    assert_undone(scratch, dump, "silent", &format!("{manage} migrate"));
}

/// `connection` is the body of the knexfile's `development`.
fn knex_is_undone(scratch: &Scratch, connection: &str, dump: &str) {
    if !has(scratch, "command -v knex", "Knex") {
        return;
    }
    scratch.sh("ln -s \"$(dirname \"$(command -v knex)\")/..\" node_modules").ok();
    let config = format!(
        "require('dotenv').config();\nmodule.exports = {{ development: {{ {connection} }} }};\n"
    );
    scratch.write("knexfile.js", &config);
    scratch.write(
        "package.json",
        r#"{"scripts": {"db:reset": "knex migrate:rollback --all && knex migrate:latest"}}"#,
    );
    scratch.write(
        "migrations/1_users.js",
        "exports.up = k => k.schema.createTable('users', t => { t.increments(); t.string('name'); t.enu('plan', ['a', 'b']) });
         exports.down = k => k.schema.dropTable('users');",
    );
    scratch.write(
        "seeds/users.js",
        "exports.seed = k => k('users').insert({ name: 'Zoë', plan: 'a' });",
    );
    scratch.sh("knex migrate:latest && knex seed:run").ok();

    assert_undone(scratch, dump, "ask", "npm run db:reset");
    let drop_name = "exports.up = k => k.schema.table('users', t => t.dropColumn('name')); exports.down = () => {};";
    scratch.write("migrations/2_drop.js", drop_name);
    assert_undone(scratch, dump, "silent", "npx knex migrate:latest");
}

fn postgres() -> Option<(Cluster, Scratch)> {
    let (cluster, scratch) = Cluster::start(OWNER)?;
    scratch.use_policy("extends: standard\n");
    Some((cluster, scratch))
}

fn url_of(cluster: &Cluster) -> String {
    format!("postgresql://app:{ESCAPED_PASSWORD}@localhost/shop?host={}", cluster.socket())
}

#[test]
fn django_on_postgres() {
    let Some((cluster, scratch)) = postgres() else { return };
    let database = format!(
        "{{'ENGINE': 'django.db.backends.postgresql', 'NAME': os.getenv('DB_NAME', 'shop'), \
         'USER': 'app', 'PASSWORD': '{}', 'HOST': '{}'}}",
        mariadb::PASSWORD,
        cluster.socket()
    );
    django_is_undone(&scratch, &database, POSTGRES_DUMP);
}

#[test]
fn django_on_mariadb() {
    let Some((server, scratch)) = MariaDb::start() else { return };
    let database = format!(
        "{{'ENGINE': 'django.db.backends.mysql', 'NAME': 'shop', 'USER': 'app', 'PASSWORD': '{}', 'HOST': '{}'}}",
        mariadb::PASSWORD,
        server.socket()
    );
    django_is_undone(&scratch, &database, MARIADB_DUMP);
}

#[test]
fn django_on_sqlite() {
    let database = "{'ENGINE': 'django.db.backends.sqlite3', \
        'NAME': os.path.join(os.path.dirname(os.path.dirname(__file__)), 'db.sqlite3')}";
    django_is_undone(&Scratch::new(), database, "sqlite3 api/db.sqlite3 .dump");
}

#[test]
fn knex_on_postgres() {
    let Some((cluster, scratch)) = postgres() else { return };
    scratch.write(".env", &format!("\u{feff}# Local\r\nDATABASE_URL=\"{}\"\r\n", url_of(&cluster)));
    knex_is_undone(&scratch, "client: 'pg', connection: process.env.DATABASE_URL", POSTGRES_DUMP);
}

#[test]
fn knex_on_mariadb() {
    let Some((server, scratch)) = MariaDb::start() else { return };
    scratch.write(".env", &format!("DB_PASSWORD='{}'\n", mariadb::PASSWORD));
    let connection = format!(
        "client: 'mysql2', connection: {{ socketPath: '{}', user: 'app', \
         password: process.env.DB_PASSWORD, database: process.env.DB_NAME || 'shop' }}",
        server.socket()
    );
    knex_is_undone(&scratch, &connection, MARIADB_DUMP);
}

#[test]
fn alembic_on_postgres() {
    let Some((cluster, scratch)) = postgres() else { return };
    if !has(&scratch, &format!("{PYTHON} -c 'import alembic, psycopg2'"), "Alembic") {
        return;
    }
    scratch.write(".env", &format!("export DATABASE_URL='{}'\n", url_of(&cluster)));
    scratch.write(
        "alembic.ini",
        "[alembic]\nscript_location = %(here)s/db\nsqlalchemy.url = driver://x\n",
    );
    scratch.write("db/env.py", ALEMBIC_SCRIPT);
    let add_revision = |new: &str, old: &str, up: &str| {
        let text = ALEMBIC_REVISION.replace("{new}", new).replace("{old}", old).replace("{up}", up);
        scratch.write(&format!("db/versions/{new}.py"), &text);
    };
    let alembic = "source .env && alembic";
    add_revision("one", "None", "CREATE TABLE users AS SELECT 1 AS id, 'Zoë' AS name");
    scratch.sh(&format!("{alembic} upgrade head")).ok();

    assert_undone(&scratch, POSTGRES_DUMP, "ask", &format!("{alembic} downgrade base"));
    add_revision("two", "'one'", "ALTER TABLE users DROP name");
    assert_undone(&scratch, POSTGRES_DUMP, "silent", &format!("{alembic} upgrade head"));
    assert_eq!(scratch.sh(&format!("grep -r {ESCAPED_PASSWORD} ~/.termaxa")).text(), "");
}

#[test]
fn mariadbs_own_client_is_insured_and_a_dropped_database_comes_back() {
    let Some((_server, scratch)) = MariaDb::start() else { return };
    scratch.write(
        "../schema.sql",
        "CREATE TABLE users (id serial, name text, photo blob);
         INSERT INTO users VALUES (1, 'Zoë\r\n😀', x'00ff0d0a'), (2, 'b', NULL);
         CREATE VIEW names AS SELECT name FROM users;
         CREATE TRIGGER mark BEFORE INSERT ON users FOR EACH ROW SET NEW.name = '!';
         CREATE PROCEDURE tidy() DELETE FROM users;",
    );
    scratch.sh("mariadb shop < ../schema.sql").ok();
    for command in [
        "mariadb shop -e 'DELETE FROM users WHERE id = 1'",
        "mysql -e 'UPDATE `shop`.`users` SET name = NULL'",
        "mysql -e 'USE shop; CALL tidy()'",
        "mysql -e 'DROP DATABASE shop; CREATE DATABASE shop'",
    ] {
        assert_undone(&scratch, MARIADB_DUMP, "ask", command);
    }
    scratch.use_policy("default: ask\n");
    assert_undone(&scratch, MARIADB_DUMP, "ask", "mysqladmin -f drop shop");
}

#[test]
fn mariadb_comes_back_with_what_its_dump_tool_alone_would_lose() {
    let Some((_server, scratch)) = MariaDb::start() else { return };
    scratch.write(
        "../schema.sql",
        r"CREATE TABLE places (id serial, lat float, name text, photo blob, flags bit(3), spot point,
             seen timestamp DEFAULT now() ON UPDATE now(), twice int AS (flags * 2), plan enum('a', 'b'));
         INSERT INTO places (lat, name, photo, flags, spot, plan)
             VALUES (52.520008, 'Zoë''s\r\n\t\\😀', x'00ff0d0a', 5, point(1, 2), 'b'), (NULL, NULL, NULL, NULL, NULL, NULL);
         CREATE TRIGGER mark BEFORE INSERT ON places FOR EACH ROW SET NEW.name = '!';
         CREATE TABLE prices (amount int) WITH SYSTEM VERSIONING;
         INSERT INTO prices VALUES (1); UPDATE prices SET amount = 2;
         CREATE VIEW names AS SELECT name FROM places;
         DELIMITER //
         CREATE FUNCTION tidy() RETURNS int BEGIN DELETE FROM places; RETURN 1; END//",
    );
    scratch.sh("mariadb shop < ../schema.sql").ok();
    let dump = format!(
        "mariadb shop -e 'SELECT lat + 0e0 FROM places; SELECT * FROM prices FOR SYSTEM_TIME ALL'; {MARIADB_DUMP} --hex-blob"
    );
    assert_undone(&scratch, &dump, "ask", "mysql shop -e 'ALTER TABLE places DROP name'");
    assert_undone(&scratch, &dump, "silent", "mysql shop -e 'SELECT tidy()'");
    let joined = "mysql shop -e 'DELETE b FROM information_schema.engines a JOIN places b'";
    assert_undone(&scratch, &dump, "ask", joined);
}

#[test]
fn a_mariadb_restore_that_fails_is_put_back_and_can_be_run_again() {
    let Some((_server, mut scratch)) = MariaDb::start() else { return };
    scratch
        .sh("mariadb shop -e \"CREATE TABLE a (b text); INSERT INTO a VALUES ('gone'), ('kept')\"")
        .ok();
    let before = scratch.sh(MARIADB_DUMP).stdout;
    scratch.agent_runs("mariadb shop -e \"DELETE FROM a WHERE b LIKE 'g%'\"");
    let after = scratch.sh(MARIADB_DUMP).stdout;

    // This client spoils each statement that has the word in `spoilt`.
    let real = scratch.sh("command -v mariadb").stdout;
    let client =
        format!("#!/bin/sh\nsed \"s/'$(cat ~/spoilt)'/nonsense/\" | {} \"$@\"\n", real.trim());
    scratch.write("../bin/mariadb", &client);
    scratch.sh("chmod +x ../bin/mariadb").ok();
    let path = format!("{}/bin:{}", scratch.home.display(), std::env::var("PATH").unwrap());
    scratch.env.push(("PATH".to_owned(), path));
    for (word, phrase, is_as_it_was) in
        [("gone", "put back as it was", true), ("kept", "`--force`", false)]
    {
        scratch.write("../spoilt", word);
        let ran = scratch.termaxa(&["undo", "--yes"]);
        assert!(ran.status == 1 && ran.text().contains(phrase), "{}", ran.text());
        assert_eq!(scratch.sh(MARIADB_DUMP).stdout == after, is_as_it_was);
    }
    scratch.write("../spoilt", "nothing");
    scratch.termaxa(&["undo", "--yes", "--force"]).ok();
    assert_eq!(scratch.sh(MARIADB_DUMP).stdout, before);
}

#[test]
fn a_password_on_the_line_lets_the_end_of_the_call_be_seen() {
    let Some((server, scratch)) = MariaDb::start() else { return };
    scratch.sh("mariadb shop -e 'CREATE TABLE a AS SELECT 1 AS b'").ok();
    scratch.write("../.my.cnf", &format!("[client]\nsocket={} # mine\n", server.socket()));
    let client = format!("mariadb -uapp '-p{}' shop -e", mariadb::PASSWORD);
    scratch.agent_runs(&format!("{client} 'DELETE FROM a'"));
    scratch.sh(&format!("{client} 'INSERT INTO a VALUES (2)'")).ok();
    let mut undo = scratch.command(BINARY);
    undo.args(["undo", "--yes"]).env("MYSQL_PWD", mariadb::PASSWORD);
    let said = scratch.run(&mut undo, b"").text();
    assert!(said.contains("changed again after the command"), "{said}");
}

#[test]
fn a_projects_own_seed_script_is_undone() {
    let Some((cluster, scratch)) = postgres() else { return };
    if !has(&scratch, &format!("{PYTHON} -c 'import psycopg2'"), "psycopg2") {
        return;
    }
    scratch.write(".env", &format!("DATABASE_URL='{}'\n", url_of(&cluster)));
    scratch.write("seed.py", "import shop\nshop.fill(open('.env').read().split(\"'\")[1])\n");
    let shop = "import psycopg2\ndef fill(url):\n    with psycopg2.connect(url) as it:\n        \
        it.cursor().execute('CREATE TABLE users ()')\n";
    scratch.write("shop.py", shop);
    let before = scratch.sh(POSTGRES_DUMP).stdout;
    scratch.agent_runs(&format!("{PYTHON} -B seed.py"));
    assert_ne!(scratch.sh(POSTGRES_DUMP).stdout, before);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.sh(POSTGRES_DUMP).stdout, before);
}

#[test]
fn a_reset_that_cannot_be_dumped_is_refused_with_the_cause() {
    let Some((cluster, mut scratch)) = postgres() else { return };
    // It accepts connections, and never answers.
    let _hung = UnixListener::bind(scratch.home.join(".s.PGSQL.5432")).unwrap();
    let hung = format!("postgres:///shop?host={}", scratch.home.display());
    for (url, command, cause) in [
        (&*hung, "prisma migrate reset", "did not answer in time"),
        ("postgres:///shop?host=/nowhere", "prisma migrate reset", "No such file"),
        ("postgres://db.example.invalid/shop", "prisma migrate reset", "not on this machine"),
        (&url_of(&cluster), "rails db:drop", "may create databases"),
        (&url_of(&cluster), "doppler run -- prisma migrate reset", "could not be worked out"),
    ] {
        scratch.write(".env", &format!("DATABASE_URL={url}\n"));
        let started = Instant::now();
        let answer = scratch.judge(&format!("{command}; {command} --force"));
        assert!(started.elapsed() < Duration::from_secs(4), "a silent server is waited for once");
        assert_eq!(answer.verdict, "deny", "{}", answer.text);
        assert!(answer.text.contains(cause), "{}", answer.text);
    }

    assert_eq!(scratch.judge("prisma migrate reset").verdict, "ask");
    scratch
        .write("../bin/pg_dump", "#!/bin/sh\necho 'error: server version mismatch' >&2; exit 1\n");
    scratch.sh("chmod +x ../bin/pg_dump").ok();
    scratch.env[0].1.insert_str(0, &format!("{}/bin:", scratch.home.display()));
    for (command, verdict) in [("prisma migrate reset", "deny"), ("prisma migrate dev", "silent")] {
        let answer = scratch.judge(command);
        assert_eq!(answer.verdict, verdict, "{}", answer.text);
        assert!(answer.text.contains("version mismatch"), "{}", answer.text);
    }
}

#[test]
fn recreating_a_local_test_database_passes() {
    let mut scratch = Scratch::new();
    scratch.env.push(("PGHOST".to_owned(), "/nowhere".to_owned()));
    for (verdict, command) in [
        (
            "allow",
            "dropdb --if-exists shop_test && createdb shop_test && psql shop_test -c 'CREATE TABLE a ()'",
        ),
        ("allow", "psql test_shop -c 'DROP SCHEMA public CASCADE; CREATE SCHEMA public'"),
        ("allow", "mysql -S /nowhere -e 'DROP DATABASE shop_test; CREATE DATABASE shop_test'"),
        ("allow", "DATABASE_URL=postgres:///shop_test prisma migrate reset -f"),
        ("deny", "dropdb shop_test"),
        ("deny", "dropdb shop && createdb shop"),
        ("deny", "createdb shop_test && psql shop_test -c 'DROP DATABASE shop'"),
        ("ask", "createdb shop_test && psql shop_test -c 'DROP ROLE app'"),
    ] {
        let answer = scratch.termaxa(&["check", "--json", command]).json();
        assert_eq!(answer["decision"], verdict, "{command}");
    }
    let elsewhere = "export PGHOST=db.example.invalid; dropdb shop_test && createdb shop_test";
    assert_eq!(scratch.judge(elsewhere).verdict, "deny");
}
