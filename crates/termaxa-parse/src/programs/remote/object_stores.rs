//! Object stores, whose CLIs all borrow the verbs of the file system.

use super::transfer::{self, is_remote};
use super::verbs::BY_VERB;
use crate::programs::args::Args;
use crate::programs::table::Does::{Nothing, Parsed};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, Opt, Program, READS_REMOTE, WIPES, program};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("gsutil", BY_VERB).valued("-o -h -u -i -x -a -z").subcommands(VERBS),
    program("s3cmd s5cmd azcopy", BY_VERB)
        .valued("-c --config --endpoint-url --profile")
        .options(DRY_RUN)
        .subcommands(VERBS),
    program("rclone", CHANGES_REMOTE)
        .valued(
            "--config --include --exclude --filter --transfers --checkers --bwlimit --min-age \
             --max-age",
        )
        .options(&[
            ("-n --dry-run", Instead(READS_REMOTE)),
            ("--log-file", Opt::Appends),
            (
                "--combined --differ --match --error --missing-on-dst --missing-on-src --dest-after",
                Opt::Writes,
            ),
        ])
        .subcommands(&[
            program("ls lsd lsl lsf lsjson cat size tree about", READS_REMOTE),
            program("check checksum cryptcheck md5sum sha1sum hashsum", READS_REMOTE)
                .options(&[("--output-file", Opt::Writes)]),
            program("version listremotes help", Nothing),
            program("config", CHANGES_REMOTE).subcommands(&[program("file paths", Nothing)]),
            program("copy copyto", Parsed(copy)),
            program("move moveto", Parsed(move_objects)),
            program("sync bisync", Parsed(mirror)),
            program("purge delete", Parsed(purge)),
            program("deletefile rmdir rmdirs cleanup", Parsed(remove)),
        ]),
    program("restic borg", BY_VERB).valued("-r --repo -p --password-file").subcommands(&[
        program("snapshots stats", READS_REMOTE),
        program("forget prune delete compact", WIPES)
            .options(&[("-n --dry-run", Instead(READS_REMOTE))]),
    ]),
    program("mc mcli b2", BY_VERB)
        .subcommands(&[program("rb", WIPES), program("rm", Parsed(remove))]),
];

pub(super) const DRY_RUN: &[(&str, Opt)] = &[("--dryrun --dry-run", Instead(READS_REMOTE))];

pub(super) const VERBS: &[Program] = &[
    program("ls cat du stat hash presign", READS_REMOTE),
    program("cp copy get put", Parsed(copy)),
    program("mv", Parsed(move_objects)),
    program("sync rsync", Parsed(synchronise)).options(&[("-n", Instead(READS_REMOTE))]),
    program("rm del remove", Parsed(remove)),
    program("rb", WIPES),
];

/// Unlike `cp`, most of these put a folder's files straight into the destination.
fn copy(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    transfer::copy(reader, command.name, &args.operands);
    let may_be_folder = command.first_name() == "rclone"
        || listed("sync rsync", command.last_name())
        || args.has("-r -R --recursive");
    if may_be_folder {
        transfer::may_fill_destination(reader, &args.operands);
    }
}

fn mirror(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    transfer::mirror(reader, command.name, &args.operands);
}

fn synchronise(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let deletes = args.has("-d") || args.names().any(|name| name.starts_with("--delete"));
    if deletes {
        transfer::mirror(reader, command.name, &args.operands);
    } else {
        copy(reader, command, args);
    }
}

fn move_objects(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    copy(reader, command, args);
    let sources = &args.operands[..args.operands.len().saturating_sub(1)];
    erase(reader, command.name, sources, ResourceOp::Destroy);
}

fn remove(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_tree = args.has("-r -R --recursive")
        || args.operands.iter().any(|path| path.text().ends_with('*'));
    let op = if is_tree { ResourceOp::Wipe } else { ResourceOp::Destroy };
    erase(reader, command.name, &args.operands, op);
}

fn purge(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    erase(reader, command.name, &args.operands, ResourceOp::Wipe);
}

/// These CLIs take local paths too. A path that names no local file is taken for a remote one.
fn erase(reader: &mut Reader<'_>, service: &str, paths: &[Word], op: ResourceOp) {
    let (local, remote): (Vec<_>, Vec<_>) =
        paths.iter().cloned().partition(|path| !is_remote(path) && reader.entry(path).is_some());
    for path in &local {
        reader.delete(path, Manner::Recursive);
    }
    if local.is_empty() || !remote.is_empty() {
        reader.resource(op, service, &remote);
    }
}
