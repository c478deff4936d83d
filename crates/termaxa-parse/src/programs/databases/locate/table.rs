//! The frameworks whose databases can be found. Adding one takes an entry, and a case in the tests.

use super::{Search, Value, goose, javascript, others, python};
use crate::Word;
use crate::programs::args::{Args, Syntax};
use crate::text::listed;

/// Every list is names with spaces between.
pub(super) struct Framework {
    /// What a person knows it as.
    pub(super) name: &'static str,
    programs: &'static str,
    /// The words that make a command one that may change the database.
    pub(super) tasks: &'static str,
    /// Whether the word after a task says what it does, as in `migrate status`.
    pub(super) has_subtasks: bool,
    /// Whether a project may add tasks of its own.
    pub(super) has_own_tasks: bool,
    /// The tasks that drop the database itself, and not only what is in it.
    pub(super) dropping: &'static str,
    /// The options that give the database's address, whatever the config says.
    pub(super) url_options: &'static str,
    /// The options that name the config file.
    pub(super) config_options: &'static str,
    /// The other options that take a value.
    valued: &'static str,
    /// Whether its long options start with one dash, as those of Go programs do.
    single_dash: bool,
    /// The files of variables that it loads by itself. The first to set a variable wins.
    pub(super) env_files: &'static str,
    /// Whether its drivers are the servers' own C libraries, which go through a socket by default.
    pub(super) prefers_sockets: bool,
    /// Gives each address, or table of settings, that the command may use.
    pub(super) read: fn(&mut Search<'_, '_>) -> Vec<Value>,
}

/// Words that make a task one that only reports, or only writes files.
pub(super) const REPORTING: &str = "status list show current currentVersion history heads diff \
    info pending make generate add new dump log version pull build-script";

const PLAIN: Framework = Framework {
    name: "",
    programs: "",
    tasks: "",
    has_subtasks: false,
    has_own_tasks: false,
    dropping: "",
    url_options: "",
    config_options: "",
    valued: "",
    single_dash: false,
    env_files: "",
    prefers_sockets: false,
    read: |search| search.by_convention(),
};

/// Whatever else Prisma is asked for, it resets the database that this option names.
pub(super) const SHADOW_OPTION: &str = "--shadow-database-url";

/// Stands for any framework, by what nearly all of them use.
pub(super) static CONVENTION: Framework = Framework { env_files: ".env", ..PLAIN };

/// Stands for the framework that a project's own script uses.
pub(super) static SCRIPT: Framework =
    Framework { env_files: ".env", read: javascript::script, ..PLAIN };

const FRAMEWORKS: &[Framework] = &[
    Framework {
        name: "Prisma",
        programs: "prisma",
        tasks: "migrate db",
        has_subtasks: true,
        url_options: "--url --shadow-database-url",
        config_options: "--config",
        valued: "--schema -n --name --file --applied --rolled-back",
        read: javascript::prisma,
        ..PLAIN
    },
    Framework {
        name: "Drizzle",
        programs: "drizzle-kit",
        tasks: "push migrate",
        url_options: "--url --connectionString",
        config_options: "--config",
        valued: "--schema --dialect --driver",
        env_files: ".env",
        read: javascript::drizzle,
        ..PLAIN
    },
    Framework {
        name: "Knex",
        programs: "knex",
        tasks: "migrate seed",
        url_options: "--connection",
        config_options: "--knexfile",
        valued: "--env --cwd --client",
        read: javascript::knex,
        ..PLAIN
    },
    Framework {
        name: "Sequelize",
        programs: "sequelize sequelize-cli",
        tasks: "db",
        dropping: "db:drop",
        url_options: "--url",
        config_options: "--config",
        valued: "--env --options-path --to --name",
        read: javascript::sequelize,
        ..PLAIN
    },
    Framework {
        name: "TypeORM",
        programs: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm",
        tasks: "migration:run migration:revert schema query",
        config_options: "-d --dataSource",
        read: javascript::typeorm,
        ..PLAIN
    },
    Framework {
        name: "Django",
        programs: "django-admin",
        tasks: "migrate flush loaddata reset_db reset_schema shell shell_plus dbshell",
        has_own_tasks: true,
        dropping: "reset_db",
        valued: "--settings --database --pythonpath -c --command -v",
        prefers_sockets: true,
        read: python::django,
        ..PLAIN
    },
    Framework {
        name: "Alembic",
        programs: "alembic",
        tasks: "upgrade downgrade stamp",
        config_options: "-c --config",
        valued: "-n --name -x -m --message",
        prefers_sockets: true,
        read: python::alembic,
        ..PLAIN
    },
    Framework {
        name: "Flask",
        programs: "flask",
        tasks: "upgrade downgrade stamp",
        has_own_tasks: true,
        valued: "-A --app -e --env-file -m --message",
        env_files: ".env .flaskenv",
        prefers_sockets: true,
        read: python::flask,
        ..PLAIN
    },
    Framework {
        name: "Rails",
        programs: "rails rake",
        tasks: "db dbconsole runner r",
        has_own_tasks: true,
        dropping: "db:drop db:reset db:purge db:migrate:reset",
        valued: "-e --environment -f --rakefile",
        prefers_sockets: true,
        read: others::rails,
        ..PLAIN
    },
    Framework {
        name: "Laravel",
        programs: "artisan",
        tasks: "migrate db:wipe db:seed model:prune tinker",
        has_own_tasks: true,
        valued: "--env --database --execute",
        prefers_sockets: true,
        read: others::laravel,
        ..PLAIN
    },
    Framework {
        name: "Ecto",
        programs: "mix",
        tasks: "ecto.migrate ecto.rollback ecto.setup ecto.load ecto.drop ecto.reset",
        dropping: "ecto.drop ecto.reset",
        valued: "-r --repo",
        read: others::ecto,
        ..PLAIN
    },
    Framework {
        name: "Supabase",
        programs: "supabase",
        tasks: "reset up down",
        url_options: "--db-url",
        valued: "--workdir --version --last",
        read: others::supabase,
        ..PLAIN
    },
    Framework {
        name: "the migration tool",
        programs: "sqlx diesel sea-orm-cli",
        tasks: "migrate migration database db",
        has_subtasks: true,
        dropping: "drop reset",
        url_options: "-D -u --database-url",
        env_files: ".env",
        ..PLAIN
    },
    Framework {
        name: "dbmate",
        programs: "dbmate",
        tasks: "up migrate rollback down drop load",
        dropping: "drop",
        url_options: "-u --url",
        valued: "-e --env --env-file -d --migrations-dir",
        env_files: ".env",
        read: others::dbmate,
        ..PLAIN
    },
    Framework {
        name: "goose",
        programs: "goose",
        tasks: "up up-to up-by-one down down-to redo reset",
        valued: "-dir -table -env -timeout -certfile -ssl-cert -ssl-key \
            --dir --table --env --timeout --certfile --ssl-cert --ssl-key",
        single_dash: true,
        prefers_sockets: true,
        read: goose::read,
        ..PLAIN
    },
    Framework {
        name: "golang-migrate",
        programs: "migrate",
        tasks: "up down goto drop force",
        url_options: "-database --database",
        valued: "-source -path -prefetch -lock-timeout --source --path --prefetch --lock-timeout",
        single_dash: true,
        ..PLAIN
    },
];

pub(super) fn find(program: &str) -> Option<&'static Framework> {
    FRAMEWORKS.iter().find(|framework| listed(framework.programs, program))
}

impl Framework {
    pub(super) fn parse(&self, words: &[Word]) -> Args {
        let valued = [self.url_options, self.config_options, self.valued].join(" ");
        let syntax = Syntax { valued: &valued, single_dash: self.single_dash, ..Syntax::default() };
        Args::parse_with(words, syntax)
    }
}
