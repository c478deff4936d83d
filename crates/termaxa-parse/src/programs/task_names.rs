//! Tasks whose commands cannot be read, and whose name is all that there is to go by.

use super::args::Args;
use super::table::{Command, Does};
use super::words::has_word;
use crate::model::plan::UNREAD_TASK;
use crate::reader::Reader;
use crate::text::listed;
use crate::{ResourceOp, Word};

/// A runner whose operands are tasks that are written in a general language.
pub(super) const RUNS_TASKS: Does = Does::Parsed(run_tasks);

/// Words in a name which say that the task changes something on another machine.
const OUTWARD: &str = "deploy redeploy undeploy publish unpublish";
const DESTROYING: &str = "destroy teardown nuke wipe";
/// These destroy when the name also says that they do it to data.
const EMPTYING: &str = "reset drop flush truncate purge fresh rollback";
const DATA: &str = "db database data schema table tables";
/// These outweigh all the others, as in `test-deploy`.
const HARMLESS: &str = "test tests spec e2e check lint build dry preview plan status notes \
    validate verify prepare local list help generate changelog cache";

fn run_tasks(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for task in args.before_dashes() {
        judge_by_name(reader, task.text(), command.args);
    }
}

/// Reads a runner's task, and goes by its name if that leads to no command.
pub(super) fn read_or_judge(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
    read: fn(&mut Reader<'_>, Command<'_>, &Args),
) {
    let before = reader.steps_read();
    read(reader, command, args);
    if reader.steps_read() == before {
        judge_by_name(reader, args.operand(0), command.args);
    }
}

/// Reports what the name of a task or a script says that it does, if that is more than building.
pub(crate) fn judge_by_name(reader: &mut Reader<'_>, task: &str, args: &[Word]) {
    let name = task.rsplit('/').next().unwrap_or(task).to_ascii_lowercase();
    let is_assignment = name.contains('=');
    if is_assignment || has_word(args, "--dry-run --dry --help -h") {
        return;
    }
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    // In `build-and-deploy`, the harmless first half must not excuse the second.
    for clause in words.split(|word| *word == "and") {
        if let Some(op) = meaning_of(clause) {
            reader.resource(op, UNREAD_TASK, &[Word::new(task)]);
        }
    }
}

fn meaning_of(words: &[&str]) -> Option<ResourceOp> {
    let says = |list| words.iter().any(|word| listed(list, word));
    if says(HARMLESS) {
        None
    } else if says(DESTROYING) || (says(EMPTYING) && says(DATA)) {
        Some(ResourceOp::Destroy)
    } else if says(OUTWARD) || words.first() == Some(&"release") {
        Some(ResourceOp::Change)
    } else {
        None
    }
}
