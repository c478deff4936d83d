//! Telling whether the processes that a command picks out are all the agent session's own.

use crate::model::word::OWN_PID;
use crate::programs::args::Args;
use crate::programs::table::Command;
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Processes, Via, Word};

/// What has a meaning in a regular expression, besides `.`. Such a pattern is not looked into.
const PATTERN_MARKS: [char; 12] = ['*', '+', '?', '|', '(', ')', '[', ']', '{', '^', '$', '\\'];

/// Whether this is a job or the `$!` of the same command line, or the id of the session's process.
pub(super) fn is_own(reader: &Reader<'_>, process: &str) -> bool {
    if process.starts_with('%') || process.trim_start_matches('-').chars().all(|c| c == OWN_PID) {
        return true;
    }
    // A negative number is a whole group, and does not parse.
    process.parse().is_ok_and(|id| are_own(reader, Processes::WithId(id)))
}

/// The same for the operands of `pkill`, `pgrep` or `killall`.
pub(super) fn are_named_own(reader: &Reader<'_>, args: &Args) -> bool {
    let is_understood = args.names().all(|name| {
        listed("-f --full -x --exact -q --signal", name) || name[1..].parse::<u8>().is_ok()
    });
    if !is_understood || args.operands.is_empty() {
        return false;
    }
    args.operands.iter().all(|pattern| match pattern.known() {
        Some(text) if text.contains(PATTERN_MARKS) => false,
        Some(text) if args.has("-f --full") => are_own(reader, Processes::Running(text)),
        Some(text) => are_own(reader, Processes::Named(text)),
        None => false,
    })
}

/// The same for ports, as `3000`, `:3000`, `tcp:3000` or `3000/tcp`.
pub(crate) fn are_ports_own(reader: &Reader<'_>, ports: &[Word]) -> bool {
    if ports.is_empty() {
        return false;
    }
    ports.iter().flat_map(|word| word.text().split(',')).all(|text| {
        let text = text.to_ascii_lowercase();
        let number =
            text.trim_start_matches("tcp").trim_start_matches(':').trim_end_matches("/tcp");
        number.parse().is_ok_and(|port| are_own(reader, Processes::OnPort(port)))
    })
}

/// The same for an id that PowerShell or `taskkill` is given.
pub(crate) fn is_windows_id_own(reader: &Reader<'_>, id: &Word) -> bool {
    id.text().starts_with(OWN_PID)
        || id.text().parse().is_ok_and(|id| are_own(reader, Processes::WithId(id)))
}

/// The same for a name that they are given. A wildcard is not looked into.
pub(crate) fn is_windows_name_own(reader: &Reader<'_>, name: &Word) -> bool {
    let Some(name) = name.known() else { return false };
    !name.contains(PATTERN_MARKS) && are_own(reader, Processes::Named(name))
}

pub(super) fn pgrep(reader: &mut Reader<'_>, command: Command<'_>) {
    if reader.looks_closely() && are_named_own(reader, &Args::parse(command.args, "")) {
        print_own_ids(reader);
    }
}

/// Reads `lsof -t -i :PORT`, which prints the ids of the processes on a port.
pub(super) fn lsof(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "-i -s");
    let only_lists_ids = args.has("-t")
        && args.operands.is_empty()
        && args.names().all(|name| listed("-t -i -s -n -P", name));
    let ports: Vec<_> = args.values("-i").cloned().collect();
    if only_lists_ids && reader.looks_closely() && are_ports_own(reader, &ports) {
        print_own_ids(reader);
    }
}

fn print_own_ids(reader: &mut Reader<'_>) {
    reader.stdout = Stream::text(&format!("{OWN_PID}\n"));
}

fn are_own(reader: &Reader<'_>, processes: Processes<'_>) -> bool {
    !reader.scope.via.contains(Via::Remote) && reader.world.are_sessions_own(processes)
}
