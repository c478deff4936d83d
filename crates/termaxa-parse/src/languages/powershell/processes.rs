//! The cmdlets that find and stop processes. One of the session's own is an [`OWN_PID`].

use super::parameters::Parameters;
use super::{Value, unknown_value};
use crate::model::word::OWN_PID;
use crate::programs::own_processes;
use crate::reader::Reader;
use crate::{Act, Word};

/// Reports what such a cmdlet does, and gives what it outputs. `None` is any other cmdlet.
pub(super) fn read(
    reader: &mut Reader<'_>,
    cmdlet: &str,
    args: &mut Parameters,
    input: Option<&[Word]>,
) -> Option<Value> {
    let finds_own = match cmdlet {
        "stop-process" => {
            stop(reader, args, input);
            return Some(unknown_value());
        }
        "get-process" => match args.get("id") {
            Some(ids) => are_ids_own(reader, &ids),
            None => are_names_own(reader, &args.take("name").unwrap_or_default()),
        },
        "get-nettcpconnection" => {
            let ports = args.get("localport").unwrap_or_default();
            reader.looks_closely() && own_processes::are_ports_own(reader, &ports)
        }
        _ => return None,
    };
    let is_local = !args.has("computername cimsession");
    Some(if finds_own && is_local { vec![Word::new(OWN_PID)] } else { unknown_value() })
}

fn stop(reader: &mut Reader<'_>, args: &mut Parameters, input: Option<&[Word]>) {
    let processes =
        args.take_or_piped("name processname id inputobject", input).unwrap_or_default();
    let own = if args.has("name processname") {
        are_names_own(reader, &processes)
    } else {
        are_ids_own(reader, &processes)
    };
    reader.effect(Act::Signal { own, process: Word::list(&processes) });
}

/// Whether a value holds only processes that are known to be the session's own.
pub(super) fn are_own(processes: &[Word]) -> bool {
    !processes.is_empty() && processes.iter().all(|process| process.text().starts_with(OWN_PID))
}

fn are_ids_own(reader: &Reader<'_>, ids: &[Word]) -> bool {
    !ids.is_empty() && ids.iter().all(|id| own_processes::is_windows_id_own(reader, id))
}

fn are_names_own(reader: &mut Reader<'_>, names: &[Word]) -> bool {
    !names.is_empty()
        && reader.looks_closely()
        && names.iter().all(|name| own_processes::is_windows_name_own(reader, name))
}
