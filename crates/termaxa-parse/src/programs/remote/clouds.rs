//! The CLIs of the other large clouds.

use super::verbs::BY_VERB;
use super::{object_stores, ssh, transfer};
use crate::Via;
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, InstallsSystem, Nothing, Parsed, Reveals, RunsCode,
};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, READS_REMOTE, WIPES, program};
use crate::programs::words::joined;
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("gcloud", BY_VERB)
        .valued(
            "--project --account --configuration --format --filter --verbosity --region \
             --zone --impersonate-service-account",
        )
        .subcommands(&[
            program("storage", BY_VERB)
                .options(object_stores::DRY_RUN)
                .subcommands(object_stores::VERBS),
            program("compute", BY_VERB).subcommands(&[
                program("ssh", Parsed(remote_shell)).valued("--command"),
                program(
                    "scp",
                    Parsed(|reader, command, args| {
                        transfer::copy(reader, command.name, &args.operands)
                    }),
                ),
            ]),
            program("deploy", BY_VERB),
            program("auth", ChangesSystem).subcommands(&[
                program("list", Nothing),
                program("print-access-token print-identity-token", Reveals),
            ]),
            program("config", ChangesSystem).subcommands(&[
                program("list get get-value", Nothing),
                program("configurations", ChangesSystem)
                    .subcommands(&[program("list describe", Nothing)]),
            ]),
            program("components", InstallsSystem).subcommands(&[program("list", Nothing)]),
            program("secrets", BY_VERB).subcommands(&[
                program("versions", BY_VERB).subcommands(&[program("access", Reveals)])
            ]),
        ]),
    program("bq", BY_VERB).valued("--project_id --location --format").subcommands(&[
        program("rm", WIPES),
        program(
            "query",
            Parsed(|reader, command, args| {
                let sql = joined(&args.operands).trim_start().to_ascii_lowercase();
                let selects = sql.starts_with("select")
                    && !sql.trim_end().trim_end_matches(';').contains(';');
                let does = match () {
                    () if args.has("--dry_run") || selects && !args.has("--destination_table") => {
                        READS_REMOTE
                    }
                    () if sql.starts_with("drop") => WIPES,
                    () => CHANGES_REMOTE,
                };
                does.report(reader, command, &Args::default());
            }),
        ),
    ]),
    program("az", BY_VERB)
        .valued("--subscription -o --output --query -g --resource-group -n --name")
        .subcommands(&[
            program("group", BY_VERB).subcommands(&[program("delete", WIPES)]),
            program("account", BY_VERB).subcommands(&[program("get-access-token", Reveals)]),
            program("deployment", BY_VERB).subcommands(&[
                program("group sub", BY_VERB).subcommands(&[program("what-if", READS_REMOTE)])
            ]),
            program("bicep", RunsCode).subcommands(&[program("publish", CHANGES_REMOTE)]),
            program(
                "rest",
                Parsed(|reader, command, args| {
                    let Some(url) = args.value("-u --url --uri") else { return };
                    super::request::Request::new(args.value("-m --method")).send(
                        reader,
                        command.name,
                        url,
                    );
                }),
            )
            .valued("-u --url --uri -m --method"),
        ]),
    program("azd", BY_VERB)
        .subcommands(&[program("down", WIPES), program("init package", RunsCode)]),
    program(
        "doctl hcloud linode-cli vultr-cli scw oci ibmcloud openstack civo databricks",
        BY_VERB,
    )
    .valued("--context --profile -o --output --format"),
];

fn remote_shell(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some(host) = args.operands.first() else { return };
    let trailing = args.dash_dash.map(|at| joined(&args.operands[at..]));
    match args.value("--command").map(|line| line.text().to_owned()).or(trailing) {
        Some(line) => ssh::on_server(reader, command.name, host, |reader| {
            reader.run_shell(&line, Via::Inline)
        }),
        None => ssh::login(reader, command.name, host),
    }
}
