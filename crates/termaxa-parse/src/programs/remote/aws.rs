//! The AWS CLI: a service, and then an operation that starts with its verb.

use super::{downloads, object_stores};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Nothing, Parsed, Reveals};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[program("aws awslocal", Parsed(operation))
    .valued(
        "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-read-timeout \
         --cli-connect-timeout --cli-binary-format",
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
            program("get", Parsed(get_setting)),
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

/// How the names end of the `get-` operations that print a secret.
const SECRET_ENDINGS: [&str; 6] =
    ["-token", "-password", "-password-data", "-credentials", "-secret-value", "-login"];

fn prints_secret(operation: &str) -> bool {
    let operation = operation.trim_start_matches("batch-");
    let subject = operation.split("-for-").next().unwrap_or(operation);
    subject.starts_with("get-")
        && subject != "get-random-password"
        && SECRET_ENDINGS.iter().any(|ending| subject.ends_with(ending))
}

fn get_setting(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let name = args.operand(0);
    if name.contains("secret") || name.contains("token") {
        Reveals.report(reader, command, args);
    }
}

fn operation(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let operation = match &args.operands[..] {
        // One word that is decided at run time may hold both the service and the operation.
        [only] if only.known().is_none() => return CHANGES_REMOTE.report(reader, command, args),
        [] | [_] => return,
        [_, last] | [_, _, last] if last.text() == "help" => return,
        [_, operation, ..] => operation.text(),
    };
    let decrypts = operation.starts_with("get-parameter") && args.has("--with-decryption");
    if decrypts || prints_secret(operation) {
        return Reveals.report(reader, command, args);
    }
    let is_dry_run = args.is_on("--dry-run --generate-cli-skeleton");
    let op = if is_dry_run { ResourceOp::Read } else { classify(operation) };
    reader.resource(op, command.name, &args.operands);
    if op == ResourceOp::Read && !is_dry_run {
        downloads::report(reader, command, &[operation]);
    }
    if operation == "get-object"
        && let Some(file) = last_positional(command.args)
        && file.text() != operation
    {
        reader.write(file, None);
    }
}

fn classify(operation: &str) -> ResourceOp {
    let action = operation.trim_start_matches("batch-").trim_start_matches("admin-");
    let (verb, noun) = action.split_once('-').unwrap_or((action, ""));
    if listed(READING, verb) || operation == "start-query" {
        ResourceOp::Read
    } else if (verb == "delete" && is_store(noun))
        || listed("schedule-key-deletion close-account", operation)
    {
        ResourceOp::Wipe
    } else if listed(DESTROYING, verb) {
        ResourceOp::Destroy
    } else {
        ResourceOp::Change
    }
}

fn is_store(noun: &str) -> bool {
    listed(STORES, noun)
        || noun.rsplit_once('-').is_some_and(|(_, last)| listed(STORE_ENDINGS, last))
}

/// The last word after the service and the operation that is neither an option nor an option's value.
fn last_positional(words: &[Word]) -> Option<&Word> {
    let mut pairs = words.get(1..)?.windows(2);
    let pair = pairs
        .rfind(|pair| !pair[0].text().starts_with("--") && !pair[1].text().starts_with("--"))?;
    Some(&pair[1])
}
