//! Migration tools. Going forward is project code, going back destroys, and a reset wipes.

use super::read_sql;
use crate::languages::sql::{Dialect, Session};
use crate::programs::args::Args;
use crate::programs::remote::BY_VERB;
use crate::programs::table::Does::{Grammar, Nothing, RunsCode, Unknown};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, program,
};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, ResourceOp};

pub(super) const PROGRAMS: &[Program] = &[
    PRISMA,
    SUPABASE,
    ATLAS,
    program("drizzle-kit", Unknown).valued("--config").subcommands(&[
        program(
            "generate migrate check up studio pull introspect export generate:pg \
             generate:sqlite generate:mysql",
            RunsCode,
        ),
        program("push push:pg push:sqlite push:mysql", RunsCode)
            .options(&[("--force", Instead(DESTROYS))]),
        program("drop", DESTROYS),
    ]),
    program("alembic", Unknown).valued("-c --config -n --name -x").subcommands(ALEMBIC),
    program("knex", Unknown).valued("--knexfile --env --cwd --client --connection").subcommands(&[
        program(
            "init migrate:make migrate:latest migrate:up migrate:list migrate:status \
             migrate:currentVersion migrate:unlock seed:make seed:run",
            RunsCode,
        ),
        program("migrate:rollback migrate:down", DESTROYS).options(&[("--all", Instead(WIPES))]),
    ]),
    program("sequelize sequelize-cli", Unknown).valued("--env --config --url").subcommands(&[
        program(
            "init db:create db:migrate db:migrate:status db:seed db:seed:all migration:generate \
             migration:create model:generate model:create seed:generate seed:create",
            RunsCode,
        ),
        program("db:migrate:undo db:seed:undo db:seed:undo:all", DESTROYS),
        program("db:drop db:migrate:undo:all", WIPES),
    ]),
    program("typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", Unknown)
        .valued("-d --dataSource")
        .subcommands(&[
            program(
                "init version schema:log migration:run migration:show migration:create \
                 migration:generate entity:create cache:clear",
                RunsCode,
            ),
            program("migration:revert schema:sync", DESTROYS),
            program("schema:drop", WIPES),
            program("query", Grammar(given_sql)),
        ]),
    program("mikro-orm", Unknown).subcommands(&[
        program(
            "debug migration:create migration:up migration:list migration:check \
             migration:pending schema:create seeder:run",
            RunsCode,
        ),
        program("migration:down schema:update", DESTROYS),
        program("schema:drop schema:fresh migration:fresh", WIPES),
    ]),
    program("flyway", Grammar(flyway)),
    program("liquibase", Unknown)
        .valued("--url --username --password --changelog-file --changeLogFile --defaults-file")
        .subcommands(&[
            program(
                "update update-count update-sql updateSQL status validate history diff \
                 diff-changelog generate-changelog snapshot tag rollback-sql changelog-sync",
                RunsCode,
            ),
            program(
                "rollback rollback-count rollbackCount rollback-to-date rollbackToDate",
                DESTROYS,
            ),
            program("drop-all dropAll", WIPES),
        ]),
    program("diesel sqlx sea-orm-cli", Unknown)
        .valued("--database-url -D --config-file")
        .subcommands(&[
            program("setup print-schema prepare generate", RunsCode),
            program("migration migrate", Unknown).subcommands(&[
                program("run up list pending generate add info init status build-script", RunsCode),
                program("revert redo down", DESTROYS)
                    .options(&[("--dry-run", Instead(READS_REMOTE)), ("-a --all", Instead(WIPES))]),
                program("fresh refresh reset", WIPES),
            ]),
            program("database db", Unknown)
                .subcommands(&[program("setup create", RunsCode), program("reset drop", WIPES)]),
        ]),
    program("goose migrate", Grammar(go_migrator)),
    program("dbmate", Unknown)
        .valued("-u --url -e --env --env-file -d --migrations-dir -s --schema-file")
        .subcommands(&[
            program("new up create migrate status dump wait load", RunsCode),
            program("rollback down", DESTROYS),
            program("drop", WIPES),
        ]),
];

const PRISMA: Program = program("prisma", Unknown)
    .valued("--schema --config")
    .options(&[("-h", Instead(Nothing))])
    .subcommands(&[
        program("generate format validate init studio version debug dev", RunsCode),
        program("migrate", Unknown).subcommands(&[
            program("reset", WIPES),
            program("dev deploy status resolve", RunsCode),
            // The shadow database is reset, whichever one it is.
            program("diff", RunsCode).options(&[("--shadow-database-url", Instead(DESTROYS))]),
        ]),
        program("db", Unknown).subcommands(&[
            program("push", RunsCode).options(&[
                ("--force-reset", Instead(WIPES)),
                ("--accept-data-loss", Instead(DESTROYS)),
            ]),
            program("pull seed", RunsCode),
            program("execute", Grammar(given_sql)),
        ]),
    ]);

const ATLAS: Program = program("atlas", Unknown)
    .valued("-u --url --env -c --config")
    .options(&[("--dry-run", Instead(READS_REMOTE))])
    .subcommands(&[
        // MongoDB's CLI has the same name.
        program("clusters cluster projects backups dbusers", BY_VERB),
        program("version", Nothing),
        program("migrate", Unknown).subcommands(&[
            program("apply diff hash lint new status validate", RunsCode),
            program("down", DESTROYS),
            program("push set", CHANGES_REMOTE),
        ]),
        program("schema", Unknown).subcommands(&[
            program("inspect diff fmt", RunsCode),
            program("apply push", CHANGES_REMOTE),
            program("clean", WIPES),
        ]),
    ]);

pub(super) const ALEMBIC: &[Program] = &[
    program(
        "upgrade revision migrate current history heads branches show check init merge stamp",
        RunsCode,
    ),
    program("downgrade", DESTROYS).options(&[("--sql", Instead(RunsCode))]),
];

const SUPABASE: Program = program("supabase", Unknown)
    .valued("--workdir --project-ref --db-url -p --password -o --output")
    .options(&[("-h --dry-run", Instead(Nothing))])
    .subcommands(&[
        program(
            "init start status gen test inspect services link unlink login completion",
            RunsCode,
        ),
        program("stop", RunsCode).options(&[("--no-backup", Instead(WIPES))]),
        program("db", Unknown).subcommands(&[
            program("reset", WIPES),
            program("push", CHANGES_REMOTE).options(&[("--local", Instead(RunsCode))]),
            program("diff dump lint pull start", RunsCode),
            program("query", Grammar(given_sql)),
        ]),
        program("migration migrations", Unknown).subcommands(&[
            program("new list fetch", RunsCode),
            program("up squash", RunsCode)
                .options(&[("--linked --db-url", Instead(CHANGES_REMOTE))]),
            program("repair", CHANGES_REMOTE),
            program("down", DESTROYS),
        ]),
        program("projects", CHANGES_REMOTE)
            .subcommands(&[program("list api-keys", READS_REMOTE), program("delete", WIPES)]),
        program("functions secrets branches storage config domains orgs", CHANGES_REMOTE)
            .subcommands(&[
                program("list ls get download", READS_REMOTE),
                program("new serve", RunsCode),
                program("delete unset rm", DESTROYS),
            ]),
    ]);

fn given_sql(reader: &mut Reader<'_>, command: Command<'_>) {
    let args =
        Args::parse(command.args, "--file -f --schema --url --db-url -d --dataSource -o --output");
    let session = Session::with(Dialect::Generic, command.name);
    read_sql(reader, session, &args.operands, args.values("--file -f"));
}

/// Flyway takes any number of commands, among `-name=value` options.
fn flyway(reader: &mut Reader<'_>, command: Command<'_>) {
    for word in command.args {
        match word.text() {
            option if option.starts_with('-') => {}
            "clean" => reader.resource(ResourceOp::Wipe, "flyway clean", &[]),
            "undo" => reader.resource(ResourceOp::Destroy, "flyway undo", &[]),
            _ => reader.run_code("flyway"),
        }
    }
}

/// goose and golang-migrate, whose command may follow a driver and an address.
fn go_migrator(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::single_dash(command.args, "");
    let words: Vec<_> = args.operands.iter().map(|word| word.text()).collect();
    let verbs = "up up-to up-by-one create status version validate fix force down \
        down-to redo goto reset drop";
    let Some(at) = words.iter().position(|word| listed(verbs, word)) else {
        return reader.unknown(Cause::Program(command.name.to_owned()));
    };
    let op = match &words[at..] {
        ["reset" | "drop", ..] | ["down-to", "0", ..] => ResourceOp::Wipe,
        // With no count, golang-migrate goes all the way back, and goose only one step.
        ["down"] if command.name == "migrate" => ResourceOp::Wipe,
        ["down" | "down-to" | "redo" | "goto", ..] => ResourceOp::Destroy,
        _ => return reader.run_code(command.name),
    };
    reader.resource(op, &format!("{} {}", command.name, words[at]), &[]);
}
