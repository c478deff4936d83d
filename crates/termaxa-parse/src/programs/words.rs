//! Small questions about words and paths that many programs ask.

use crate::Word;
use crate::model::word::HOLE;

/// The last name in a path.
pub(super) fn base_name(path: &Word) -> &str {
    path.text().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Words with spaces between, as a program hands them to a shell.
pub(crate) fn joined(words: &[Word]) -> String {
    words.iter().map(Word::text).collect::<Vec<_>>().join(" ")
}

/// A glob that the program expands itself, as a path with holes.
pub(super) fn unglob(pattern: &Word) -> Word {
    let is_special = |c| "*?[{".contains(c);
    let Some(first) = pattern.text().find(is_special) else { return pattern.clone() };
    let last = pattern.text().rfind(|c| "*?]}".contains(c)).map_or(first, |last| last.max(first));
    let (start, end) = (&pattern.text()[..first], &pattern.text()[last + 1..]);
    let here = if start.is_empty() { "./" } else { "" };
    Word::new(format!("{here}{start}{HOLE}{end}")).written_as(pattern.text())
}
