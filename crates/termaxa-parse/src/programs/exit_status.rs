//! Which programs can be counted on to succeed.
//!
//! A shell asks, because it decides where later commands run: after `mkdir -p out && cd out`, a
//! delete happens in `out` and nowhere else.

use super::args::Args;
use crate::Word;
use crate::reader::Reader;
use crate::text::listed;

/// Programs that have no reason to fail.
const DEPENDABLE: &str = "mktemp touch chmod echo printf pwd sleep date true";

/// How a program is expected to end.
pub(crate) enum Expected {
    Success,
    Failure,
    Either,
}

/// How a program that is about to run will end.
pub(crate) fn expected(reader: &Reader<'_>, words: &[Word]) -> Expected {
    let Some((program, args)) = words.split_first() else { return Expected::Either };
    let will_succeed = match program.text() {
        "false" => return Expected::Failure,
        "rm" => Args::parse(args, "").has("-f --force"),
        "mkdir" => {
            let args = Args::parse(args, "-m");
            args.has("-p --parents")
                || args.operands.iter().all(|directory| can_be_made(reader, directory))
        }
        name => listed(DEPENDABLE, name),
    };
    if will_succeed { Expected::Success } else { Expected::Either }
}

/// Notes what later commands may count on once a program has run.
pub(crate) fn assume_success(reader: &mut Reader<'_>, words: &[Word]) {
    if let [program, directories @ ..] = words
        && program.text() == "mkdir"
    {
        for directory in directories {
            reader.mark_present(directory);
        }
    }
}

/// Whether a directory's name is free, and its parent exists.
fn can_be_made(reader: &Reader<'_>, directory: &Word) -> bool {
    let absolute = reader.absolute(directory);
    let Some((parent, _)) = absolute.text().trim_end_matches('/').rsplit_once('/') else {
        return false;
    };
    let is_free = reader.entry(directory).is_none() || reader.was_removed(directory);
    is_free && reader.is_directory(&Word::new(parent).join(""))
}
