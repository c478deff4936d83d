//! Which database each framework's command is found to use.

use termaxa_parse::{
    Call, Content, Database, Hazard, Kind, Layout, Manner, MemoryWorld, Plan, read,
};

const ENV: (&str, &str) = (".env", "DATABASE_URL=postgres://me:secret@localhost/shop\n");
const SHOP: &str = "postgres dbname=shop host=localhost password=secret user=me";
const SCHEMA: &str =
    "datasource db {\n  provider = \"postgresql\"\n  url = env(\"DATABASE_URL\")\n}\n";
const MANAGE: (&str, &str) = (
    "manage.py",
    "def main():\n    os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site.settings')\n",
);

fn plan(command: &str, files: &[(&str, &str)]) -> Plan {
    let mut world = MemoryWorld::new(Layout::new("/home/dev", "/p"));
    world.add_directory("/p/.git");
    for (name, text) in files {
        world.add_file(format!("/p/{name}"), Some(text), Content::Committed);
    }
    read(&Call::shell(command), "/p".as_ref(), &world)
}

/// Each database that a command is exposed to, with those of its settings that are `shown`.
fn found(command: &str, files: &[(&str, &str)], shown: impl Fn(&str, &str) -> bool) -> String {
    let mut found = Vec::new();
    for exposure in plan(command, files).steps.iter().flat_map(|step| &step.exposures) {
        let (mut text, settings) = match &exposure.database {
            Database::Postgres { settings, .. } => ("postgres".to_owned(), &settings[..]),
            Database::MySql { settings, .. } => ("mysql".to_owned(), &settings[..]),
            Database::Sqlite { file, .. } => (format!("sqlite {file}"), &[][..]),
            _ => ("unknown".to_owned(), &[][..]),
        };
        for (name, value) in settings.iter().filter(|(name, it)| shown(name, &it.to_string())) {
            text += &format!(" {name}={value}");
        }
        found.push(if exposure.hazard == Hazard::Guess { format!("perhaps {text}") } else { text });
    }
    found.dedup();
    found.join(" | ")
}

#[track_caller]
fn check(command: &str, files: &[(&str, &str)], wanted: &str) {
    assert_eq!(found(command, files, |_, _| true), wanted, "{command}");
}

#[test]
fn projects_as_people_write_them() {
    let is_place = |name: &str, value: &str| {
        ["dbname", "host", "port"].contains(&name) && !["localhost", "127.0.0.1"].contains(&value)
    };
    let mut wrong = Vec::new();
    let projects = include_str!("locating.cases").replace('\r', "");
    for project in projects.split("\n== ").skip(1) {
        let mut parts = project.split("\n$ ");
        let mut sections = parts.next().unwrap().split("\n-- ");
        let title = sections.next().unwrap();
        let files: Vec<_> = sections.map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
        for (command, wanted) in parts.map(|it| it.trim().split_once(" => ").unwrap()) {
            let mut got = found(command, &files, is_place);
            for (long, short) in [("postgres ", ""), ("dbname=", ""), (" port=", ":"), ("/p/", "")]
            {
                got = got.replace(long, short);
            }
            if got != wanted.trim_start_matches("nothing") {
                wrong.push(format!("{title}: `{command}` gives `{got}`, and not `{wanted}`"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_reset_for_the_tests_is_a_wipe_where_they_have_no_database_of_their_own() {
    let env = (".env", "DB_CONNECTION=mysql\nDB_DATABASE=shop\n");
    let own = (".env.testing", "DB_CONNECTION=mysql\nDB_DATABASE=ci\n");
    for (files, is_wipe) in [(&[env][..], true), (&[env, own], false)] {
        let plan = plan("php artisan migrate:fresh --env=testing", files);
        assert_eq!(plan.effects().any(|it| it.kind() == Kind::Wipe), is_wipe, "{files:?}");
    }
}

#[test]
fn variables_come_from_the_line_from_files_and_from_launchers() {
    let other = (".env.other", "DATABASE_URL=mysql://db:3307/other\n");
    let files = [ENV, other, ("prisma/schema.prisma", SCHEMA)];
    check("npx prisma migrate reset", &files, SHOP);
    for start in [
        "DATABASE_URL=mysql://db:3307/other",
        "npx dotenv -e .env.other --",
        "npx dotenv -c other --",
        "env-cmd -f .env.other",
        "set -a; . ./.env.other;",
        "export $(grep -v '^#' .env.other | xargs) &&",
        "cp .env.other .env &&",
        "uv run --env-file .env.other",
    ] {
        check(&format!("{start} prisma db push"), &files, "mysql dbname=other host=db port=3307");
    }
    for start in ["doppler run --", "eval \"$(vault env)\";", "curl x > .env;", "docker exec web"] {
        check(&format!("{start} prisma db push"), &files, "unknown");
    }
    for command in [
        "prisma generate",
        "prisma migrate status",
        "rails db:migrate:status",
        "knex migrate:make a",
    ] {
        check(command, &files, "");
    }
}

#[test]
fn scripts_and_recipes_are_followed_into_their_folders() {
    let files = [
        (
            "package.json",
            r#"{"workspaces": ["api"], "scripts": {"reset": "npm run reset -w api"}}"#,
        ),
        ("api/package.json", r#"{"name": "api", "scripts": {"reset": "prisma migrate reset"}}"#),
        ("api/.env", ENV.1),
        ("api/prisma/schema.prisma", SCHEMA),
        (".env", "DATABASE_URL=postgres://localhost/wrong\n"),
        ("Makefile", "reset:\n\tcd api && npx prisma migrate reset\n"),
    ];
    check("npm run reset", &files, SHOP);
    check("make reset", &files, SHOP);
    let taskfile = "version: '3'\nenv:\n  DATABASE_URL: postgres://db/x\ntasks:\n  a:\n    cmds: [sqlx migrate run]\n";
    check("task a", &[ENV, ("Taskfile.yml", taskfile)], "unknown");
}

#[test]
fn a_password_may_be_escaped_or_not() {
    for (written, meant) in
        [("p%40s%2Fs", "p@s/s"), ("p@s/s#1", "p@s/s#1"), ("a?b", "a?b"), ("pa$$", "pa$$")]
    {
        let env =
            format!("DATABASE_URL='postgresql+asyncpg://me:{written}@[::1]:6/a%20b?schema=x'");
        let wanted = format!("postgres dbname=a b host=::1 password={meant} port=6 user=me");
        check("diesel migration run", &[(".env", &env)], &wanted);
    }
}

#[test]
fn javascript_configs() {
    let drizzle = r#"import { config } from "dotenv";
        import { defineConfig } from "drizzle-kit";
config({ path: ".env.local" });
export default defineConfig({ dialect: "postgresql", dbCredentials: { url: process.env.POSTGRES_URL! } }) satisfies Config;"#;
    let local = (".env.local", "POSTGRES_URL=postgres://me:secret@localhost/shop");
    check("drizzle-kit push", &[("drizzle.config.ts", drizzle), local], SHOP);
    let typed =
        "import { env } from '@/env';\nexport default { dbCredentials: { url: env.DATABASE_URL } }";
    check("drizzle-kit migrate", &[("drizzle.config.ts", typed), ENV], SHOP);

    let knexfile = "const base = require('./base');\nconst port = Number(process.env.PORT ?? 5433);
module.exports = {
  development: { ...base, connection: { port, database: `shop_${process.env.NODE_ENV || 'dev'}` } },
  test: { client: 'sqlite3', connection: { filename: path.join(__dirname, 'a.db') }, pool: { afterCreate(c, f) { f() } } },
  staging: { client: 'pg', connection: async () => fetchSettings() },
};";
    let files = [("db/knexfile.js", knexfile), ("db/base.js", "module.exports = { client: 'pg' }")];
    check(
        "knex --cwd db migrate:latest",
        &files,
        "postgres dbname=shop_dev host=localhost port=5433",
    );
    check("knex seed:run --knexfile db/knexfile.js --env test", &files, "sqlite /p/db/a.db");
    check("cd db; NODE_ENV=staging knex migrate:up", &files, "unknown");

    let json = r#"{"development": {"username": "root", "password": null, "database": "a", "dialect": "mysql"},
        "test": {"use_env_variable": "DATABASE_URL"}}"#;
    let files = [("config/config.json", json), ENV];
    check("sequelize db:migrate", &files, "mysql dbname=a host=127.0.0.1 user=root");
    check("sequelize-cli db:drop --env test", &files, SHOP);

    let source = "import 'dotenv/config'\nconst options: DataSourceOptions = { type: 'postgres', url: process.env.DATABASE_URL }
export const source = new DataSource(options)";
    check("typeorm schema:drop -d src/db.ts", &[("src/db.ts", source), ENV], SHOP);

    let files = [
        ("prisma/schema.prisma", SCHEMA),
        (".env", "DATABASE_URL=file:./dev.db"),
        ("prisma/dev.db", ""),
    ];
    check("prisma migrate dev", &files, "sqlite /p/prisma/dev.db");
    let config = "import 'dotenv/config';\nexport default defineConfig({ datasource: { url: env('DATABASE_URL') } });";
    check("prisma migrate dev", &[("prisma.config.ts", config), ENV], SHOP);
}

#[test]
fn python_configs() {
    let sqlite = "BASE_DIR = Path(__file__).resolve().parent.parent
DATABASES = {\n    'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': BASE_DIR / 'db.sqlite3'},\n}\n";
    let django = |settings: &str, wanted: &str| {
        check("python manage.py flush", &[MANAGE, ("site/settings.py", settings), ENV], wanted);
    };
    django(sqlite, "sqlite /p/db.sqlite3");
    django(
        "environ.Env.read_env()\nDATABASES = {'default': env.db()}\nDATABASES['default']['ATOMIC_REQUESTS'] = True",
        SHOP,
    );
    django("DATABASES = {'default': dj_database_url.config(conn_max_age=600)}", SHOP);
    django(
        &format!(
            "{sqlite}if 'DATABASE_URL' in os.environ:\n    DATABASES['default'] = dj_database_url.config()\n"
        ),
        &format!("{SHOP} | sqlite /p/db.sqlite3"),
    );
    django("DATABASES = load_from_vault()", &format!("unknown | perhaps {SHOP}"));

    let ini = (
        "alembic.ini",
        "[alembic]\r\nscript_location = db\r\nsqlalchemy.url = postgresql://me:a%%40b@localhost/ini\r\n",
    );
    let plain = ("db/env.py", "engine = engine_from_config(config.get_section('alembic'))");
    check(
        "alembic upgrade head",
        &[ini, plain],
        "postgres dbname=ini host=localhost password=a@b user=me",
    );
    let typed =
        ("db/env.py", "config.set_main_option('sqlalchemy.url', str(settings.database_url))");
    check("alembic downgrade -1", &[ini, typed, ENV], SHOP);
    check("alembic downgrade -1", &[ini, typed], "unknown");
}

#[test]
fn other_configs() {
    let yaml = r#"default: &default
  adapter: postgresql
  pool: <%= ENV.fetch("RAILS_MAX_THREADS") { 5 } %>
  host: <%= ENV.fetch("DB_HOST") { "localhost" } %>
development:
  primary: &primary
    <<: *default
    database: shop_development
  cache:
    <<: *primary
    database: shop_cache
test:
  <<: *default
  database: shop_test<%= ENV['TEST_ENV_NUMBER'] %>
production:
  password: <%= Rails.application.credentials.dig(:db, :password) %>
"#;
    let files = [("config/database.yml", yaml)];
    let both = "postgres dbname=shop_development host=localhost | postgres dbname=shop_cache host=localhost";
    check("bin/rails db:reset", &files, both);
    check(
        "bundle exec rake db:migrate RAILS_ENV=test",
        &files,
        "postgres dbname=shop_test host=localhost",
    );
    check(
        "DATABASE_URL=postgres:///a rails db:drop -e test",
        &files,
        "postgres dbname=a host=localhost",
    );

    let php = "<?php\nuse Illuminate\\Support\\Str;\nreturn [\n  'default' => env('DB_CONNECTION', 'sqlite'),
  'connections' => [
    'sqlite' => ['driver' => 'sqlite', 'url' => env('DB_URL'), 'database' => env('DB_DATABASE', database_path('database.sqlite'))],
    'mysql' => ['driver' => 'mysql', 'host' => env('DB_HOST', '127.0.0.1'), 'database' => env('DB_DATABASE', 'laravel'),
      'options' => extension_loaded('pdo_mysql') ? array_filter([PDO::MYSQL_ATTR_SSL_CA => env('CA')]) : []],
  ],\n];";
    let config = ("config/database.php", php);
    check("php artisan migrate:fresh", &[config], "sqlite /p/database/database.sqlite");
    let env = (".env", "DB_CONNECTION=mysql\nDB_DATABASE=shop\n");
    check(
        "php artisan migrate:fresh --env=testing",
        &[config, env],
        "mysql dbname=shop host=127.0.0.1",
    );

    let elixir = "import Config\nconfig :shop, Shop.Repo,\n  username: \"me\",\n  \
        database: \"shop_dev#{System.get_env(\"PART\")}\",\n  pool: Ecto.Adapters.SQL.Sandbox\n\nconfig :shop, Web, port: 4000\n";
    check(
        "mix ecto.reset",
        &[("config/dev.exs", elixir)],
        "postgres dbname=shop_dev host=localhost user=me",
    );

    let supabase = [("supabase/config.toml", "[db]\nport = 6000\n")];
    let local =
        "postgres dbname=postgres host=127.0.0.1 password=postgres port=6000 user=supabase_admin";
    check("supabase db reset", &supabase, local);
    check("supabase db reset --linked", &supabase, "unknown");
}

#[test]
fn a_migration_of_what_the_config_names_as_production_is_marked() {
    for (url, is_marked) in [
        ("db.prod.example.com/shop", true),
        ("localhost/shop_production", true),
        ("localhost/products", false),
    ] {
        let env = format!("DATABASE_URL=postgres://{url}");
        let plan = plan("drizzle-kit push", &[(".env", &env)]);
        assert_eq!(
            plan.effects().any(|it| it.manner.contains(Manner::Production)),
            is_marked,
            "{url}"
        );
    }
}

proptest::proptest! {
    #[test]
    fn any_config_is_read_to_its_end(text in r#"(DATABASES|module\.exports|import|from|require|config|a|Repo|if |else|def |class |const |return |=>|self|[=(\[{}\])'"`$#,.:?*\n ]|\$\{|\.\.\.|é){0,60}"#) {
        let files = [MANAGE, ("site/settings.py", &text), ("knexfile.js", &text), ("config/dev.exs", &text), (".env", &text)];
        let plan = plan("python manage.py migrate; knex migrate:up; mix ecto.migrate", &files);
        assert!(plan.steps.iter().filter(|step| !step.exposures.is_empty()).count() <= 3);
    }
}

#[test]
fn a_config_that_grows_without_end_is_given_up_on() {
    let doubling: String =
        (0..200).map(|n| format!("const a{} = [a{n}, a{n}];\n", n + 1)).collect();
    for text in [
        format!("{doubling}module.exports = a200"),
        format!("module.exports = {}", "[".repeat(50_000)),
        "module.exports = require('./knexfile')".to_owned(),
        "function f() { return f() + f() }\nmodule.exports = f()".to_owned(),
    ] {
        check("knex migrate:up", &[("knexfile.js", &text)], "unknown");
    }
}
