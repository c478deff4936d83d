//! From a path as cmd and PowerShell spell it to the words that the reader's verbs take.

use super::environment::environment;
use crate::Word;
use crate::languages::bash::glob;
use crate::model::word::HOLE;
use crate::places::windows::{DrivePath, with_drive};
use crate::reader::Reader;
use crate::text::listed;

/// The most names in a path whose case is looked up.
const MAX_NAMES: usize = 32;

/// How far a pattern's last name is searched for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    InDirectory,
    AtAnyDepth,
}

/// Whether a text is a bare drive in lower or upper case, such as `d:`.
pub(crate) fn is_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

/// A Windows path as the reader's verbs take it, in the case that its files really have.
pub(crate) fn native(reader: &Reader<'_>, word: &Word) -> Word {
    let spelt = without_provider(word.text());
    let text = &reader.plain_windows_path(spelt);
    let current = current_drive(reader);
    // A bare `C:` is where the shell is on that drive, which for any other drive starts as its top.
    let is_other_drive = is_drive(text) && text.to_ascii_uppercase().chars().next() != current;
    let on_drive = if is_other_drive { with_drive(&format!("{text}\\")) } else { with_drive(text) };
    let mut path = on_drive.unwrap_or_else(|| text.clone());
    if listed("nul nul: con", &path.to_lowercase()) {
        path = "/dev/null".to_owned();
    } else if path == "~" || path.starts_with("~/") {
        path.replace_range(..1, environment(reader, "USERPROFILE").text());
    } else if let Some((drive, rest)) = path.split_once(':') {
        if drive.eq_ignore_ascii_case("temp") {
            path = environment(reader, "TEMP").join(rest).text().to_owned();
        } else if drive.len() == 1 && !rest.starts_with('/') {
            // `C:notes.txt` is in the directory that the shell last had on that drive.
            let is_current = current.is_some_and(|it| drive.eq_ignore_ascii_case(&it.to_string()));
            let rest = if rest.is_empty() { "." } else { rest };
            path = if is_current { rest.to_owned() } else { format!("{HOLE}/{rest}") };
        }
    }
    // A path that starts with one backslash is on the current drive.
    if spelt.starts_with('\\')
        && text.starts_with('/')
        && !text.starts_with("//")
        && let Some(drive) = current
    {
        path = with_drive(&format!("{drive}:{path}")).unwrap_or(path);
    }
    path = without_trailing_dots(&path);
    if path.matches('/').count() < MAX_NAMES && reader.own_entry(&Word::new(&path)).is_none() {
        path = in_real_case(reader, &path);
    }
    Word::new(path).written_as(&word.written())
}

/// The drive that the shell is on, in upper case.
pub(crate) fn current_drive(reader: &Reader<'_>) -> Option<char> {
    DrivePath::parse(reader.scope.directory.text()).map(|path| path.drive())
}

/// PowerShell may name the provider of a path, as in `FileSystem::C:\x`.
fn without_provider(path: &str) -> &str {
    match path.split_once("::") {
        Some((provider, rest)) if provider.to_lowercase().ends_with("filesystem") => rest,
        _ => path,
    }
}

/// Windows drops the dots and spaces that end a name, so `.git.` is `.git`.
fn without_trailing_dots(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        let trimmed = name.trim_end_matches(['.', ' ']);
        // The pattern `*.` matches only the names that have no extension.
        let keeps_its_end = trimmed.is_empty() || name.contains(['*', '?']);
        names.push(if keeps_its_end { name } else { trimmed });
    }
    names.join("/")
}

/// Respells each name of a path as its directory lists it.
fn in_real_case(reader: &Reader<'_>, path: &str) -> String {
    let mut real = String::new();
    for step in path.split_inclusive('/') {
        let name = step.trim_end_matches('/');
        let listing = reader.names_in(&Word::new(format!("{real}."))).unwrap_or_default();
        let exact = listing.iter().find(|entry| entry.text() == name);
        let entry =
            exact.or_else(|| listing.iter().find(|entry| entry.text().eq_ignore_ascii_case(name)));
        real += entry.map_or(name, Word::text);
        real += &step[name.len()..];
    }
    real
}

/// The paths that a word names, which may have wildcards. With no match, it stands for itself.
pub(crate) fn matching(reader: &mut Reader<'_>, word: &Word, search: Search) -> Vec<Word> {
    let path = native(reader, word);
    // On Windows, `*.*` also matches a name with no dot.
    let text = match path.text().strip_suffix("*.*") {
        Some(start) => format!("{start}*"),
        None => path.text().to_owned(),
    };
    let is_plain = search == Search::InDirectory && !text.contains(['*', '?']);
    let is_on_network = text.starts_with("//") && reader.path(&Word::new(&text)).is_none();
    if is_plain || is_on_network {
        return vec![path];
    }

    let (directory, name) = split_off_name(&text);
    // The matches of `*` already hold all that is below them.
    let descends = search == Search::AtAnyDepth && name != "*";
    let pattern = if descends { format!("{directory}**/{name}") } else { text.clone() };
    // Brackets are special to bash alone.
    let pattern = pattern.replace('[', "\\[").replace('(', "\\(");
    let found = glob::expand(reader, &pattern, glob::Options { hidden: true, caseless: true });
    if found.is_empty() {
        return vec![path];
    }
    found.into_iter().map(|found| Word::new(found).written_as(&text)).collect()
}

/// What else a path names in PowerShell, where `[1-3]` is a wildcard unless the path is literal.
pub(crate) fn matching_brackets(reader: &mut Reader<'_>, word: &Word) -> Vec<Word> {
    let path = native(reader, word);
    if !path.text().contains('[') {
        return Vec::new();
    }
    let pattern = path.text().replace('(', "\\(");
    let found = glob::expand(reader, &pattern, glob::Options { hidden: true, caseless: true });
    found.into_iter().map(|found| Word::new(found).written_as(path.text())).collect()
}

/// A path's directory, with its slash, and its last name.
pub(crate) fn split_off_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
