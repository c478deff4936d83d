//! From a path as cmd and PowerShell spell it to the words that the reader's verbs take.

use crate::Word;
use crate::languages::bash::glob;
use crate::places::windows::with_drive;
use crate::reader::Reader;
use crate::text::listed;

/// The most names in a path whose case is looked up.
const DEEPEST: usize = 32;

/// A Windows path as the reader's verbs take it, in the case that its files really have.
pub(crate) fn native(reader: &Reader<'_>, word: &Word) -> Word {
    let text = word.text();
    let rooted =
        if matches!(text.as_bytes(), [_, b':']) { format!("{text}\\") } else { text.to_owned() };
    let mut path = with_drive(&rooted).unwrap_or_else(|| text.replace('\\', "/"));
    if listed("nul nul: con", &path.to_lowercase()) {
        path = "/dev/null".to_owned();
    } else if path == "~" || path.starts_with("~/") {
        path.replace_range(..1, super::environment(reader, "USERPROFILE").text());
    }
    if path.matches('/').count() < DEEPEST && reader.own_entry(&Word::new(&path)).is_none() {
        path = path.split_inclusive('/').fold(String::new(), |before, step| {
            let name = step.trim_end_matches('/');
            let names = reader.names_in(&Word::new(format!("{before}."))).unwrap_or_default();
            let mut texts = names.iter().map(Word::text);
            let real = texts
                .clone()
                .find(|real| *real == name)
                .or_else(|| texts.find(|real| real.eq_ignore_ascii_case(name)));
            format!("{before}{}{}", real.unwrap_or(name), &step[name.len()..])
        });
    }
    Word::new(path).written_as(&word.written())
}

/// The paths that a word with wildcards names, or with `deep` those at any depth below its directory.
pub(crate) fn matching(reader: &mut Reader<'_>, word: &Word, deep: bool) -> Vec<Word> {
    let path = native(reader, word);
    let text = path
        .text()
        .strip_suffix("*.*")
        .map_or_else(|| path.text().to_owned(), |start| format!("{start}*"));
    if !deep && !text.contains(['*', '?']) || text.starts_with("//") {
        return vec![path];
    }
    let (directory, name) = text.split_at(text.rfind('/').map_or(0, |at| at + 1));
    let pattern = format!("{directory}{}{name}", if deep && name != "*" { "**/" } else { "" });
    let pattern = pattern.replace('[', "\\[").replace('(', "\\(");
    let found = glob::expand(reader, &pattern, glob::Options { hidden: true, caseless: true });
    if found.is_empty() {
        return vec![path];
    }
    found.into_iter().map(|found| Word::new(found).written_as(&text)).collect()
}
