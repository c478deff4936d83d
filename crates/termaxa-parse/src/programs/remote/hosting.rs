//! Hosting platforms and hosted services.

use super::ssh;
use super::verbs::BY_VERB;
use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, Reveals, RunsCode, Unknown};
use crate::programs::table::Opt::{Directory, Instead};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, program,
};
use crate::programs::words::joined;
use crate::reader::Reader;
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("heroku", BY_VERB).valued("-a --app -r --remote --confirm").subcommands(&[
        program("run run:detached", Parsed(on_platform)),
        program("apps:destroy destroy apps:delete", WIPES),
        program("pg:psql psql", Parsed(heroku_psql)).valued("-c --command"),
        program("pg:backups", READS_REMOTE),
        program("auth:token", Reveals),
        program("local", RunsCode),
    ]),
    program("vercel vc", Parsed(vercel))
        .valued("-t --token -S --scope --target -e --env")
        .options(&[("--cwd", Directory)])
        .subcommands(&[
            program("dev build link pull init", RunsCode),
            program("env", BY_VERB).subcommands(&[program("pull", Parsed(vercel_env_pull))]),
        ]),
    program("netlify ntl", BY_VERB).subcommands(&[
        program("dev build serve link functions:serve", RunsCode),
        program("sites:delete", WIPES),
    ]),
    program("fly flyctl", BY_VERB)
        .valued("-a --app -c --config -o --org -t --access-token")
        .subcommands(&[
            program("ssh", CHANGES_REMOTE)
                .subcommands(&[program("console", Parsed(on_platform)).valued("-C --command")]),
            program("destroy", WIPES),
            program("apps app", BY_VERB).subcommands(&[program("destroy delete remove rm", WIPES)]),
            program("vol mpg", BY_VERB).subcommands(&[program("destroy delete rm", WIPES)]),
            program("auth", BY_VERB).subcommands(&[program("token", Reveals)]),
            program("proxy", READS_REMOTE),
        ]),
    program("wrangler", BY_VERB)
        .valued("-e --env -c --config")
        .options(&[("--local", Instead(RunsCode))])
        .subcommands(&[
            program("dev types init build", RunsCode),
            program("pages", BY_VERB).subcommands(&[program("dev functions", RunsCode)]),
            program("d1", BY_VERB)
                .subcommands(&[program("execute", Parsed(d1_execute)).valued("--command --file")]),
        ]),
    program("firebase", BY_VERB).valued("-P --project --token --only").subcommands(&[
        program("emulators:start serve init use", RunsCode),
        program("emulators:exec", Parsed(run_with_emulators)),
    ]),
    program("railway", BY_VERB).valued("-s --service -e --environment").subcommands(&[
        program("run", Parsed(on_platform)).leading(),
        program("delete", WIPES),
        program("down", DESTROYS),
        program("variables", READS_REMOTE)
            .options(&[("--set", Instead(CHANGES_REMOTE))])
            .subcommands(&[program("set delete", CHANGES_REMOTE)]),
        program("link", RunsCode),
    ]),
    program("modal", BY_VERB).subcommands(&[program("run serve shell", CHANGES_REMOTE)]),
    program("eas", BY_VERB),
    program("eb", BY_VERB).subcommands(&[program("terminate", WIPES)]),
    program("convex", BY_VERB)
        .subcommands(&[program("dev codegen", RunsCode), program("run", CHANGES_REMOTE)]),
    program("amplify", BY_VERB)
        .subcommands(&[program("delete", WIPES), program("mock codegen", RunsCode)]),
    program("stripe", BY_VERB).subcommands(&[program("listen", READS_REMOTE)]),
    // Capistrano names a stage first, and Capacitor a subcommand.
    program("cap", CHANGES_REMOTE)
        .subcommands(&[program("sync copy open run add build update ls doctor init", RunsCode)]),
    program("surge dokku kamal", CHANGES_REMOTE)
        .subcommands(&[program("list config details version help", READS_REMOTE)]),
    program(
        "render koyeb cf neon neonctl pscale turso upstash twilio shopify hf huggingface-cli \
         wandb",
        BY_VERB,
    )
    .valued("--org --project-id --profile"),
    program("dvc", Unknown).subcommands(&[
        program(
            "init add status diff repro dag metrics params plots exp stage fetch pull checkout \
             commit list ls doctor config remote data",
            RunsCode,
        ),
        program("push", CHANGES_REMOTE),
        program("gc destroy", DESTROYS),
    ]),
];

fn heroku_psql(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some(sql) = args.value("-c --command") else {
        return CHANGES_REMOTE.report(reader, command, args);
    };
    ssh::on_server(reader, command.name, &Word::new("heroku"), |reader| {
        reader.run(&[Word::new("psql"), Word::new("-c"), sql.clone()]);
    });
}

/// With no subcommand, it deploys.
fn vercel(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let deploys = args.operands.is_empty() && !args.has("-h -v");
    let does = if deploys { CHANGES_REMOTE } else { BY_VERB };
    does.report(reader, command, args);
}

fn vercel_env_pull(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.write(args.operands.first().unwrap_or(&Word::new(".env.local")), None);
}

fn run_with_emulators(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    reader.run_shell(args.operand(0), Via::Inline);
}

/// Runs a command on the platform, or with its credentials, which reaches the same data.
fn on_platform(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let platform = Word::new(command.first_name());
    let host = args.value("-a --app").unwrap_or(&platform);
    let line = match args.value("-C --command") {
        Some(line) => line.text().to_owned(),
        None => joined(&args.operands),
    };
    if line.is_empty() {
        ssh::login(reader, command.name, host);
    } else {
        ssh::run_on_server(reader, command.name, host, &line);
    }
}

/// Cloudflare's D1 is SQLite on a server.
fn d1_execute(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let from_file =
        args.value("--file").and_then(|file| reader.text_of(file)).map(|text| Word::new(&*text));
    let Some(sql) = args.value("--command").cloned().or(from_file) else {
        return CHANGES_REMOTE.report(reader, command, args);
    };
    let database = args.operands.first().cloned().unwrap_or_else(Word::unknown);
    ssh::on_server(reader, command.name, &database, |reader| {
        reader.run(&[Word::new("sqlite3"), database.clone(), sql]);
    });
}
