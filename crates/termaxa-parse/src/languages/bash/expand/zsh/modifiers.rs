//! The modifiers that follow a colon, as in `$file:h`, `${file:t:r}` and `*.c(:r)`.

use crate::Word;
use crate::languages::bash::Shell;
use crate::languages::bash::builtins::without_dots;
use crate::model::word::{HOLE, NAME_HOLE, is_hole};
use crate::reader::cost;

/// Whether the text after a colon is a modifier, and not the bounds of a slice.
pub(crate) fn is_modifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '&')
}

impl Shell<'_, '_> {
    /// What `modifiers`, which have colons between them, make of `text`.
    pub(crate) fn modify(&mut self, text: &str, modifiers: &str) -> String {
        let mut text = text.to_owned();
        let mut rest = modifiers;
        while !rest.is_empty() {
            let is_affordable =
                self.reader.spend(text.len().saturating_mul(1 + rest.len() / cost::BYTES_MATCHED));
            let applied = if is_affordable { self.apply_modifier(&text, rest) } else { None };
            let Some((changed, after)) = applied else { return HOLE.to_string() };
            text = changed;
            rest = after.strip_prefix(':').unwrap_or(after);
        }
        text
    }

    /// Applies the first of `modifiers` if its result can be known, and gives the others.
    fn apply_modifier<'m>(&self, text: &str, modifiers: &'m str) -> Option<(String, &'m str)> {
        if let Some(arguments) = modifiers.strip_prefix("gs") {
            return substitute(text, arguments, usize::MAX);
        }
        if let Some(arguments) = modifiers.strip_prefix('s') {
            return substitute(text, arguments, 1);
        }
        let (letter, rest) = modifiers.split_at_checked(1)?;
        let changed = match letter {
            "h" => head(text)?,
            "t" => tail(text),
            "r" => split_extension(text)?.0.to_owned(),
            "e" => split_extension(text)?.1.to_owned(),
            "l" => text.to_lowercase(),
            "u" => text.to_uppercase(),
            "a" | "A" | "P" if text.is_empty() => String::new(),
            "a" => without_dots(self.reader.absolute(&Word::new(text)).text()),
            "A" | "P" => Word::from_path(self.reader.path(&Word::new(text))?).text().to_owned(),
            _ => return None,
        };
        Some((changed, rest))
    }
}

/// Applies `/old/new/` at most `count` times, and gives what follows it.
fn substitute<'m>(text: &str, arguments: &'m str, count: usize) -> Option<(String, &'m str)> {
    let mut chars = arguments.chars();
    let delimiter = chars.next()?;
    let (old, after) = chars.as_str().split_once(delimiter)?;
    let (new, rest) = after.split_once(delimiter).unwrap_or((after, ""));
    if old.is_empty() || old.contains(is_hole) || text.contains(HOLE) || new.contains('&') {
        return None;
    }
    Some((text.replacen(old, new, count), rest))
}

/// A path without its last name, as `dirname` gives it.
fn head(path: &str) -> Option<String> {
    let (directory, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path));
    if name.contains(HOLE) {
        return None;
    }
    let head = match directory.trim_end_matches('/') {
        "" if path.starts_with('/') => "/",
        "" => ".",
        directory => directory,
    };
    Some(head.to_owned())
}

/// The last name of a path.
fn tail(path: &str) -> String {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if name.contains(HOLE) { NAME_HOLE.to_string() } else { name.to_owned() }
}

/// A path up to the last dot of its name, and what follows that dot.
fn split_extension(path: &str) -> Option<(&str, &str)> {
    let split = path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/'));
    let (root, extension) = split.unwrap_or((path, ""));
    // A hole at the end may hold the last dot.
    let end = if split.is_some() { extension } else { path.rsplit('/').next()? };
    if end.contains(is_hole) { None } else { Some((root, extension)) }
}
