//! The shell, as bash reads it.

use crate::reader::Reader;
use crate::{Word, programs};

/// Reads `text` in a new shell that inherits the reader's scope. `arguments` are `$0`, `$1` and so on.
pub(crate) fn read(reader: &mut Reader<'_>, text: &str, _arguments: &[Word]) {
    for command in text.split("&&") {
        let words: Vec<_> = command.split_whitespace().map(Word::new).collect();
        let program = words.first().and_then(programs::usual_name);
        reader.step(command, &words, program.as_deref(), |reader| programs::read(reader, &words));
    }
}
