//! The AWS CLI: a service, and then an operation that starts with its verb.

use super::object_stores;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Nothing, Parsed, Reveals};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, is_on, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[program("aws awslocal", Parsed(operation))
    .valued(
        "--profile --region --output --query --endpoint-url --color --ca-bundle \
             --cli-read-timeout --cli-connect-timeout --cli-binary-format",
    )
    .subcommands(&[
        program("s3", CHANGES_REMOTE)
            .valued(
                "--include --exclude --acl --storage-class --cache-control --content-type \
             --content-encoding --metadata --metadata-directive --sse --expires",
            )
            .options(object_stores::DRY_RUN)
            .subcommands(object_stores::VERBS),
        program("configure", ChangesSystem).subcommands(&[
            program("list list-profiles", Nothing),
            program(
                "get",
                Parsed(|reader, command, args| {
                    let is_secret =
                        args.operand(0).contains("secret") || args.operand(0).contains("token");
                    if is_secret { Reveals } else { Nothing }.report(reader, command, args);
                }),
            ),
            program("export-credentials", Reveals),
        ]),
    ])];

const READING: &str = "describe list get head query scan search lookup filter validate estimate \
    simulate check test wait tail select preview detect";
const DESTROYING: &str = "delete terminate remove deregister purge revoke release";
/// What follows `delete-` in the operations that lose data for good.
const STORES: &str = "db-instance db-cluster db-snapshot db-cluster-snapshot global-cluster table \
    database keyspace bucket objects volume snapshot backup backup-vault recovery-point vault \
    file-system cluster cache-cluster replication-group serverless-cache domain \
    elasticsearch-domain stream stack user-pool repository ledger";

/// The last words of other such names, as in `delete-relational-database`.
const STORE_ENDINGS: &str = "database cluster snapshot backup volume store";

fn operation(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.len() == 1 && args.operands[0].known().is_none() {
        return CHANGES_REMOTE.report(reader, command, args);
    }
    let Some(operation) = args.operands.get(1).map(Word::text) else { return };
    if args.operands.last().is_some_and(|last| last.text() == "help") && args.operands.len() <= 3 {
        return;
    }
    if operation == "get-secret-value"
        || operation.starts_with("get-parameter") && args.has("--with-decryption")
    {
        return Reveals.report(reader, command, args);
    }
    let action = operation.trim_start_matches("batch-").trim_start_matches("admin-");
    let (verb, noun) = action.split_once('-').unwrap_or((action, ""));
    let op = match verb {
        _ if is_on(args, "--dry-run --generate-cli-skeleton") => ResourceOp::Read,
        _ if listed(READING, verb) || operation == "start-query" => ResourceOp::Read,
        "delete"
            if listed(STORES, noun)
                || noun.rsplit_once('-').is_some_and(|(_, last)| listed(STORE_ENDINGS, last)) =>
        {
            ResourceOp::Wipe
        }
        _ if listed("schedule-key-deletion close-account", operation) => ResourceOp::Wipe,
        _ if listed(DESTROYING, verb) => ResourceOp::Destroy,
        _ => ResourceOp::Change,
    };
    reader.resource(op, command.name, &args.operands);
    if operation == "get-object" {
        let is_value = |at: usize| command.args[at - 1].text().starts_with("--");
        let outfile = (2..command.args.len())
            .rfind(|&at| !is_value(at) && !command.args[at].text().starts_with("--"));
        let outfile = outfile.map(|at| &command.args[at]).filter(|file| file.text() != operation);
        outfile.into_iter().for_each(|file| reader.write(file, None));
    }
}
