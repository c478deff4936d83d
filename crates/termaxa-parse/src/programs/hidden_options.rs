//! Options that may hide in a variable, as in `find . $ACTION`.

use crate::model::word::{HOLE, is_hole};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, Word};

/// Programs that one more option turns from reading to destroying.
const VERSATILE: &str = "find sed perl awk sort tar unzip rsync git";

/// Reports the arguments of a shell command that may expand to any number of options.
pub(crate) fn read(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((program, args)) = words.split_first() else { return };
    let name = program.text();
    if !listed(VERSATILE, name) {
        return;
    }
    for (at, arg) in args.iter().enumerate() {
        if !is_unquoted_unknown_variable(arg) {
            continue;
        }
        let written = arg.written();
        // What is neither the first path nor an option's value can only be more of the expression.
        if name == "find" && at > 0 && !args[at - 1].text().starts_with('-') {
            reader.unknown(Cause::Dynamic(format!("what `find` does depends on `{written}`")));
        }
        reader.run_code(&format!("{name} with the options in {written}"));
    }
}

fn is_unquoted_unknown_variable(word: &Word) -> bool {
    let is_unknown = word.text().starts_with(HOLE) && word.text().chars().all(is_hole);
    if !is_unknown {
        return false;
    }
    let written = word.written();
    written.starts_with('$') && !written.starts_with("$(")
}
