//! Small ways to take words apart and put them together, which many programs need.

use crate::model::word::{HOLE, NAME_HOLE, quote};
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Place, Word};

/// The last name in a path.
pub(super) fn base_name(path: &Word) -> &str {
    path.text().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Words with spaces between, as a program hands them to a shell.
pub(super) fn joined(words: &[Word]) -> String {
    let texts: Vec<_> = words.iter().map(Word::text).collect();
    texts.join(" ")
}

/// Words with spaces between, each quoted so that a shell reads it back as it is.
pub(super) fn quoted(words: &[Word]) -> String {
    let texts: Vec<_> = words.iter().map(|word| quote(word.text())).collect();
    texts.join(" ")
}

/// The argument vector that runs `program` with `args`.
pub(super) fn with_program(program: &str, args: &[Word]) -> Vec<Word> {
    [&[Word::new(program)], args].concat()
}

/// The words, less a `--` at their start.
pub(super) fn without_leading_dashes(words: &[Word]) -> &[Word] {
    match words {
        [first, rest @ ..] if first.text() == "--" => rest,
        all => all,
    }
}

/// Whether any of these words is in a list with spaces between its names.
pub(super) fn has_word(words: &[Word], names: &str) -> bool {
    words.iter().any(|word| listed(names, word.text()))
}

/// Whether the first of these words is in a list with spaces between its names.
pub(super) fn starts_with_word(words: &[Word], names: &str) -> bool {
    words.first().is_some_and(|first| listed(names, first.text()))
}

/// What follows the last dot in a path, or `""`.
pub(super) fn extension(path: &Word) -> &str {
    path.text().rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(super) fn with_suffix(path: &Word, suffix: &str) -> Word {
    Word::new([path.text(), suffix].concat())
}

/// A path with `suffix` in place of its extension, as a converter names its output.
pub(super) fn with_new_ending(path: &Word, suffix: &str) -> Word {
    let stem = match path.text().rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => path.text(),
    };
    Word::new([stem, suffix].concat())
}

/// A name such as `frame%03d.png`, with a hole for the number that the program puts in.
pub(super) fn numbered(name: &str) -> Option<Word> {
    let (start, format) = name.split_once('%')?;
    let end = format.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('d')?;
    Some(Word::new(format!("{start}{NAME_HOLE}{end}")).written_as(name))
}

/// A path that may be anywhere under `directory`.
pub(super) fn any_path_in(directory: &Word) -> Word {
    directory.join(&HOLE.to_string())
}

/// A path that may be anywhere under the working directory.
pub(super) fn any_path_here() -> Word {
    any_path_in(&Word::new("."))
}

/// Where a path leads, once its symlinks are followed.
pub(super) fn place_of(reader: &Reader<'_>, path: &Word) -> Place {
    reader.target(path, Last::Follow).place
}

/// Whether a path is inside the project or a temp folder, and so no part of the machine's own setup.
pub(super) fn is_in_project_or_temp(reader: &Reader<'_>, path: &Word) -> bool {
    matches!(place_of(reader, path), Place::Project | Place::Rebuildable | Place::Temp)
}

/// A glob that the program expands itself, as a path with one hole from its first wildcard to its last.
pub(super) fn unglob(pattern: &Word) -> Word {
    let text = pattern.text();
    let Some(first) = text.find(['*', '?', '[', '{']) else { return pattern.clone() };
    let last = text.rfind(['*', '?', ']', '}']).unwrap_or(first).max(first);
    // A hole at the very start could stand for an absolute path, which a glob here never matches.
    let start = if first == 0 { "./" } else { &text[..first] };
    let end = &text[last + 1..];
    Word::new(format!("{start}{HOLE}{end}")).written_as(text)
}

/// Whether a word could be a subcommand, as opposed to a path, a number or an option.
pub(super) fn looks_like_subcommand(word: &Word) -> bool {
    word.text().starts_with(|c: char| c.is_ascii_lowercase())
        && word.text().chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}
