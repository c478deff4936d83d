//! Termaxa itself. An agent may look at the gate, and may not operate it.

use super::args::Args;
use super::table::Does::{Grammar, Nothing, Parsed, Unknown, Wraps};
use super::table::{CHANGES_REMOTE, Command, Does, Opt, Program, program};
use crate::model::word::show;
use crate::reader::Reader;
use crate::{Act, Word};

const OPERATES: Does = Parsed(|reader, command, _| operate(reader, command, false));
const RESTORES: Does = Parsed(restore);

pub(super) const PROGRAMS: &[Program] = &[program("termaxa", Grammar(termaxa))];

const SUBCOMMANDS: Program = program("termaxa", Unknown).subcommands(&[
    // A forged payload would put false receipts, and so false ownership, in the record.
    program("init uninstall approve secret supervise hook", OPERATES),
    program("undo rollback", RESTORES),
    program("run wrap", Wraps(0)),
    program(
        "check explain log stats report replay doctor paths demo diff help completions",
        Nothing,
    )
    .leading(),
    program("approvals", Nothing).subcommands(&[program("revoke clear", OPERATES)]),
    program("policy", Nothing).subcommands(&[program("accept", OPERATES)]),
    program("breaker", Nothing)
        .valued("--reason --intent --session")
        .subcommands(&[program("resume reset", OPERATES)]),
    program("backups", Nothing).options(&[("--prune", Opt::Instead(OPERATES))]),
    program("ripcord", OPERATES)
        .subcommands(&[program("pull", RESTORES), program("status list show", Nothing)]),
    program("notify", Nothing).options(&[("--test", Opt::Instead(CHANGES_REMOTE))]),
]);

fn termaxa(reader: &mut Reader<'_>, command: Command<'_>) {
    let leading = Args::leading(command.args, "");
    let has_verbs = matches!(leading.operand(0), "approvals" | "policy" | "breaker" | "backups");
    let verbs = leading.operands.iter().take(1 + usize::from(has_verbs));
    if verbs.map(Word::known).any(|verb| verb.is_none()) {
        return operate(reader, command, false);
    }
    match leading.operand(0) {
        "ripcord" if leading.operands.len() == 1 => {}
        _ => SUBCOMMANDS.read(reader, command),
    }
}

fn restore(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if !args.has("--dry-run") {
        operate(reader, command, true);
    }
}

fn operate(reader: &mut Reader<'_>, command: Command<'_>, restores: bool) {
    let what = command.name.strip_prefix("termaxa ").unwrap_or(command.name);
    reader.effect(Act::Gate { restores, what: show(what).into_owned() });
}
