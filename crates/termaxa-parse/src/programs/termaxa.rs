//! Termaxa itself. An agent may look at the gate, and may not operate it.

use super::args::Args;
use super::table::Does::{Grammar, Nothing, Parsed, Unknown, Wraps};
use super::table::{CHANGES_REMOTE, Command, Does, Opt, Program, packed, program};
use crate::Act;
use crate::model::word::show;
use crate::reader::Reader;
use crate::text::listed;

const OPERATES: Does = Parsed(|reader, command, _| operate(reader, command));
const RESTORES: Does = Parsed(restore);

pub(super) const PROGRAMS: &[Program] = &[program("termaxa", Grammar(termaxa))];

const SUBCOMMANDS: Program = program("termaxa", Unknown).subcommands(&[
    // A forged payload would put false receipts, and so false ownership, in the record.
    program("init uninstall allow approve secret supervise hook", OPERATES),
    program("undo rollback redo", RESTORES),
    program("restore", RESTORES).valued("--at --project"),
    // The browser has keys that restore.
    program("timeline", Nothing).options(&[("--browse", Opt::Instead(RESTORES))]),
    // Taking over a checkpoint's name would send the user back to the wrong moment.
    program("checkpoint", OPERATES),
    program("run wrap", Wraps(0)).options(&[("--preset", Opt::Instead(OPERATES))]),
    program("mode", Parsed(mode)),
    program(
        "check explain log stats report replay doctor paths demo diff status help completions",
        Nothing,
    )
    .leading(),
    program("approvals", Nothing).subcommands(&[program("revoke clear", OPERATES)]),
    program("policy", Nothing).subcommands(&[program("accept upgrade", OPERATES)]),
    program("breaker", Nothing)
        .valued("--reason --intent --session")
        .subcommands(&[program("resume reset", OPERATES)]),
    program("backups", Nothing).options(&[("--prune", Opt::Instead(OPERATES))]),
    program("ripcord", OPERATES)
        .valued("--session --project")
        .subcommands(&[program("pull", RESTORES), program("status diff", Nothing)]),
    program("notify", Nothing).options(&[("--test", Opt::Instead(CHANGES_REMOTE))]),
]);

fn termaxa(reader: &mut Reader<'_>, command: Command<'_>) {
    let leading = Args::leading(command.args, "");
    let has_verbs = listed("approvals policy breaker backups", leading.operand(0));
    let subcommand_words = if has_verbs { 2 } else { 1 };
    // A subcommand that is decided at run time may be any of them.
    if leading.operands.iter().take(subcommand_words).any(|word| word.known().is_none()) {
        return operate(reader, command);
    }
    let is_bare_ripcord = leading.operand(0) == "ripcord" && leading.operands.len() == 1;
    if !is_bare_ripcord {
        packed!(SUBCOMMANDS).read(reader, command);
    }
}

/// With no mode named, it only shows the one in force.
fn mode(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if !args.operands.is_empty() {
        operate(reader, command);
    }
}

fn restore(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // `--stdout` prints any saved file, a secret included, and a dry run does not stop it.
    if !args.has("--dry-run") || args.has("--stdout") {
        reader.effect(Act::Gate { restores: true, what: subcommand_name(command) });
    }
}

fn operate(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.effect(Act::Gate { restores: false, what: subcommand_name(command) });
}

fn subcommand_name(command: Command<'_>) -> String {
    show(command.name.strip_prefix("termaxa ").unwrap_or(command.name)).into_owned()
}
