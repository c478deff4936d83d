//! Tasks whose commands cannot be read, and whose name is all that there is to go by.

use super::table::{Command, Does};
use crate::programs::args::Args;
use crate::reader::Reader;
use crate::text::listed;
use crate::{ResourceOp, Word};

/// A runner whose operands are tasks that are written in a general language.
pub(super) const RUNS_TASKS: Does = Does::Parsed(|reader, command, args| {
    reader.run_code(command.name);
    for task in args.operands.iter().take(args.dash_dash.unwrap_or(usize::MAX)) {
        judge_by_name(reader, task.text(), command.args);
    }
});

const OUTWARD: &str = "deploy redeploy undeploy publish unpublish";
const DESTROYING: &str = "destroy teardown nuke wipe";
/// These destroy when the name also says that they do it to data.
const EMPTYING: &str = "reset drop flush truncate purge fresh rollback";
const DATA: &str = "db database data schema table tables";
const HARMLESS: &str = "test tests spec e2e check lint build dry preview plan status notes validate \
    verify prepare local list help generate changelog cache";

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
    if name.contains('=') || args.iter().any(|arg| listed("--dry-run --dry --help -h", arg.text()))
    {
        return;
    }
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    for clause in words.split(|word| *word == "and") {
        let says = |list| clause.iter().any(|word| listed(list, word));
        let op = match () {
            () if says(HARMLESS) => continue,
            () if says(DESTROYING) || says(EMPTYING) && says(DATA) => ResourceOp::Destroy,
            () if says(OUTWARD) || clause.first() == Some(&"release") => ResourceOp::Change,
            () => continue,
        };
        reader.resource(op, "the unread task", &[Word::new(task)]);
    }
}
