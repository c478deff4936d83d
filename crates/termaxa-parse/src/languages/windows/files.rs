//! The file operations that cmd and PowerShell share.

use std::rc::Rc;

use enumset::EnumSet;

use super::paths::{Search, matching, native, split_off_name};
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::Reader;
use crate::{Manner, Word};

#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    Copy,
    Move,
}

pub(crate) fn recursive_if(is_recursive: bool) -> EnumSet<Manner> {
    if is_recursive { Manner::Recursive.into() } else { EnumSet::empty() }
}

pub(crate) fn forced_if(is_forced: bool) -> EnumSet<Manner> {
    if is_forced { Manner::Forced.into() } else { EnumSet::empty() }
}

/// Applies a verb to every path that these words match.
pub(crate) fn each<'w>(
    reader: &mut Reader<'w>,
    words: &[Word],
    mut verb: impl FnMut(&mut Reader<'w>, &Word),
) {
    for word in words {
        for path in matching(reader, word, Search::InDirectory) {
            verb(reader, &path);
        }
    }
}

/// Copies or moves to `destination`, or into it if it is a directory.
pub(crate) fn transfer(
    reader: &mut Reader<'_>,
    sources: &[Word],
    destination: &Word,
    how: Transfer,
) {
    let destination = native(reader, destination);
    let is_directory = reader.is_directory(&destination) || destination.text().ends_with('/');
    each(reader, sources, |reader, source| {
        let (_, name) = split_off_name(source.text().trim_end_matches('/'));
        let to = if is_directory { destination.join(name) } else { destination.clone() };
        match how {
            Transfer::Copy => reader.copy(source, &to),
            Transfer::Move => reader.rename(source, &to),
        }
    });
}

/// Gives a file a new name in its own directory.
pub(crate) fn rename(reader: &mut Reader<'_>, sources: &[Word], new_name: &Word) {
    let name = new_name.text().rsplit(['/', '\\']).next().unwrap_or_default();
    // Wildcards in the new name are filled from the old, as in `ren *.txt *.bak`.
    let name = name.replace(['*', '?', HOLE], &NAME_HOLE.to_string());
    each(reader, sources, |reader, source| {
        let (directory, _) = split_off_name(source.text());
        reader.rename(source, &Word::new(format!("{directory}{name}")));
    });
}

/// Reports a redirect, `<`, `>>` or `>`, with the text that is written if that is known.
pub(crate) fn redirect(reader: &mut Reader<'_>, operator: &str, file: &Word, text: Option<&str>) {
    let file = native(reader, file);
    match operator {
        "<" => reader.read(&file),
        ">>" => reader.append(&file, text),
        _ => reader.write(&file, text.map(Rc::from)),
    }
}
