//! The CLIs of the other large clouds.

use super::request::Request;
use super::verbs::BY_VERB;
use super::{object_stores, ssh, transfer};
use crate::ResourceOp;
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
                program("scp", transfer::COPIES),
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
    program("bq", BY_VERB)
        .valued("--project_id --location --format")
        .subcommands(&[program("rm", WIPES), program("query", Parsed(big_query))]),
    program("az", BY_VERB)
        .valued("--subscription -o --output --query -g --resource-group -n --name")
        .subcommands(&[
            program("group", BY_VERB).subcommands(&[program("delete", WIPES)]),
            program("account", BY_VERB).subcommands(&[program("get-access-token", Reveals)]),
            program("deployment", BY_VERB).subcommands(&[
                program("group sub", BY_VERB).subcommands(&[program("what-if", READS_REMOTE)])
            ]),
            program("bicep", RunsCode).subcommands(&[program("publish", CHANGES_REMOTE)]),
            program("rest", Parsed(azure_rest)).valued("-u --url --uri -m --method"),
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
    if let Some(line) = args.value("--command") {
        ssh::run_on_server(reader, command.name, host, line.text());
    } else if args.dash_dash.is_some() {
        ssh::run_on_server(reader, command.name, host, &joined(args.after_dashes()));
    } else {
        ssh::login(reader, command.name, host);
    }
}

fn big_query(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let sql = joined(&args.operands).trim().to_ascii_lowercase();
    let is_one_select = sql.starts_with("select") && !sql.trim_end_matches(';').contains(';');
    let only_reads = args.has("--dry_run") || (is_one_select && !args.has("--destination_table"));
    let op = if only_reads {
        ResourceOp::Read
    } else if sql.starts_with("drop") {
        ResourceOp::Wipe
    } else {
        ResourceOp::Change
    };
    reader.resource(op, command.name, &[]);
}

fn azure_rest(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(url) = args.value("-u --url --uri") {
        Request::new(args.value("-m --method")).send(reader, command.name, url);
    }
}
