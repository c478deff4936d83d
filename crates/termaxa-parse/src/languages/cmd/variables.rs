//! Filling in `%name%`, and a batch file's `%1`, before a line is read.

use crate::languages::windows::environment;
use crate::reader::Reader;
use crate::{Word, limits};

/// The batch file being read.
pub(super) struct Batch {
    pub(super) directory: Word,
    pub(super) args: Vec<Word>,
}

pub(super) fn expand(reader: &Reader<'_>, batch: Option<&Batch>, line: &str) -> String {
    let mut expanded = String::new();
    let mut rest = line;
    while expanded.len() < limits::COMMAND_BYTES
        && let Some((before, after)) = rest.split_once('%')
    {
        let found =
            batch.and_then(|batch| batch.parameter(after)).or_else(|| variable(reader, after));
        let (value, after_name) = found.unwrap_or_else(|| (Word::new("%"), after));
        expanded += before;
        expanded += value.text();
        rest = after_name;
    }
    expanded + rest
}

impl Batch {
    /// The value of the parameter that `text` starts with after a `%`, and the text after it.
    fn parameter<'t>(&self, text: &'t str) -> Option<(Word, &'t str)> {
        if let Some(rest) = text.strip_prefix('%') {
            return Some((Word::new("%"), rest));
        }
        if let Some(rest) = text.strip_prefix('*') {
            return Some((Word::unknown(), rest));
        }
        if let Some(rest) = text.strip_prefix("~dp0") {
            return Some((self.directory.join(""), rest));
        }
        // Modifiers, as in `%~nx1`, are passed over.
        let mut number = text;
        if text.starts_with('~') {
            number = text.trim_start_matches('~').trim_start_matches(['d', 'p', 'n', 'x', 'f']);
        }
        let value = match number.get(..1)?.parse::<usize>().ok()? {
            0 => Word::unknown(),
            position => self.args.get(position - 1).cloned().unwrap_or_default(),
        };
        Some((value, &number[1..]))
    }
}

/// The value of the `name%` that `text` starts with, and the text after it.
fn variable<'t>(reader: &Reader<'_>, text: &'t str) -> Option<(Word, &'t str)> {
    let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_():~,=-".contains(c))?;
    let (name, rest) = text.split_at(length);
    let rest = rest.strip_prefix('%')?;
    if name.is_empty() {
        return None;
    }
    // After a colon comes a slice or a replacement, which is not worked out.
    let value = if name.contains(':') { Word::unknown() } else { environment(reader, name) };
    Some((value, rest))
}
