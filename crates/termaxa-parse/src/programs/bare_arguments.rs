//! A command without the options before its subcommand, so that a rule against `make deploy*` holds
//! for `make -C web deploy`.

use super::args::{Args, Syntax};
use super::table::Command;
use crate::Word;
use crate::reader::Reader;

/// A rule is about the start of a command, so later words are left out.
const MOST_WORDS: usize = 64;

/// Notes each way in which `command` may go on after its leading options.
pub(super) fn note(reader: &mut Reader<'_>, command: Command<'_>, syntax: Syntax<'_>) {
    let Some(first) = command.args.first() else { return };
    if !first.text().starts_with('-') && !is_setting(first) {
        return;
    }
    let words = after_settings(&command.args[..command.args.len().min(MOST_WORDS)]);
    let syntax = Syntax { stop_at_operand: true, ..syntax };
    let mut readings = vec![Args::parse_with(words, syntax)];
    readings.extend(Args::other_readings(words, syntax));

    let subcommands = subcommands_so_far(reader, command);
    for reading in &readings {
        let rest = after_settings(&reading.operands);
        if !rest.is_empty() {
            reader.add_bare_arguments(Word::list(subcommands.iter().chain(rest)));
        }
    }
}

/// The same for a program with no table of options, unless its own grammar has seen to this.
pub(super) fn guess(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_respelt = reader
        .lineage()
        .next()
        .is_some_and(|step| !step.bare_arguments.is_empty() || !step.spellings.is_empty());
    if !is_respelt {
        note(reader, command, Syntax::default());
    }
}

/// The command's name without the program's, which git's subcommands already leave out.
fn subcommands_so_far(reader: &Reader<'_>, command: Command<'_>) -> Vec<Word> {
    let program = reader.lineage().next().and_then(|step| step.program.as_deref());
    command.name.split(' ').skip_while(|name| Some(*name) == program).map(Word::new).collect()
}

fn after_settings(words: &[Word]) -> &[Word] {
    let count = words.iter().take_while(|word| is_setting(word)).count();
    &words[count..]
}

/// Whether a word is like make's `STAGE=prod` or cargo's `+nightly`.
fn is_setting(word: &Word) -> bool {
    let text = word.text();
    text.starts_with('+') || (text.contains('=') && !text.starts_with('-'))
}
