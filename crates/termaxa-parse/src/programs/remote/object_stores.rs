//! Object stores, whose CLIs all borrow the verbs of the file system.

use super::transfer;
use super::transfer::is_remote;
use super::verbs::BY_VERB;
use crate::programs::args::Args;
use crate::programs::table::Does::{Nothing, Parsed};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, Opt, Program, READS_REMOTE, WIPES, program};
use crate::reader::Reader;
use crate::{Manner, ResourceOp};

pub(super) const PROGRAMS: &[Program] = &[
    program("gsutil", BY_VERB).valued("-o -h -u -i -x -a -z").subcommands(VERBS),
    program("s3cmd s5cmd azcopy", BY_VERB)
        .valued("-c --config --endpoint-url --profile")
        .options(DRY_RUN)
        .subcommands(VERBS),
    program("rclone", CHANGES_REMOTE)
        .valued(
            "--config --include --exclude --filter --transfers --checkers --bwlimit --min-age \
             --max-age --log-file",
        )
        .options(&[("-n --dry-run", Instead(READS_REMOTE))])
        .subcommands(&[
            program("ls lsd lsl lsf lsjson cat size tree check about md5sum hashsum", READS_REMOTE),
            program("version listremotes help", Nothing),
            program("copy copyto", Parsed(copy)),
            program("move moveto", Parsed(relocate)),
            program(
                "sync bisync",
                Parsed(|reader, command, args| {
                    transfer::mirror(reader, command.name, &args.operands)
                }),
            ),
            program(
                "purge delete",
                Parsed(|reader, command, args| erase(reader, command, args, ResourceOp::Wipe)),
            ),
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
    program("mv", Parsed(relocate)),
    program("sync rsync", Parsed(synchronise)).options(&[("-n", Instead(READS_REMOTE))]),
    program("rm del remove", Parsed(remove)),
    program("rb", WIPES),
];

fn copy(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    transfer::copy(reader, command.name, &args.operands);
}

fn synchronise(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let deletes =
        args.has("-d") || args.options.iter().any(|(name, _)| name.starts_with("--delete"));
    if deletes {
        transfer::mirror(reader, command.name, &args.operands)
    } else {
        copy(reader, command, args)
    }
}

fn relocate(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    copy(reader, command, args);
    let sources = args.operands.split_last().map_or(&[][..], |(_, sources)| sources);
    erase(
        reader,
        command,
        &Args { operands: sources.to_vec(), ..Args::default() },
        ResourceOp::Destroy,
    );
}

fn remove(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_tree = args.has("-r -R --recursive")
        || args.operands.iter().any(|path| path.text().ends_with('*'));
    erase(reader, command, args, if is_tree { ResourceOp::Wipe } else { ResourceOp::Destroy });
}

fn erase(reader: &mut Reader<'_>, command: Command<'_>, args: &Args, op: ResourceOp) {
    let (local, remote): (Vec<_>, Vec<_>) = args
        .operands
        .iter()
        .cloned()
        .partition(|path| !is_remote(path) && reader.entry(path).is_some());
    local.iter().for_each(|path| reader.delete(path, Manner::Recursive));
    if local.is_empty() || !remote.is_empty() {
        reader.resource(op, command.name, &remote);
    }
}
