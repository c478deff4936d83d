//! The file operations that cmd and PowerShell share.

use enumset::EnumSet;

use crate::languages::windows::paths::{matching, native};
use crate::reader::Reader;
use crate::{Manner, Word};

pub(crate) fn manner(is_recursive: bool, is_forced: bool) -> EnumSet<Manner> {
    [(is_recursive, Manner::Recursive), (is_forced, Manner::Forced)]
        .into_iter()
        .filter_map(|(is, manner)| is.then_some(manner))
        .collect()
}

/// Applies a verb to every path that these words match.
pub(crate) fn each<'w>(
    reader: &mut Reader<'w>,
    words: &[Word],
    mut verb: impl FnMut(&mut Reader<'w>, &Word),
) {
    for word in words {
        matching(reader, word, false).iter().for_each(|path| verb(reader, path));
    }
}

/// Copies or moves to `destination`, or into it if it is a directory.
pub(crate) fn transfer(reader: &mut Reader<'_>, sources: &[Word], destination: &Word, moves: bool) {
    let destination = native(reader, destination);
    let is_directory = reader.is_directory(&destination) || destination.text().ends_with('/');
    each(reader, sources, |reader, source| {
        let name = source.text().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let to = if is_directory { destination.join(name) } else { destination.clone() };
        if moves { reader.rename(source, &to) } else { reader.copy(source, &to) }
    });
}

/// Gives a file a new name in its own directory.
pub(crate) fn rename(reader: &mut Reader<'_>, sources: &[Word], name: &Word) {
    let name =
        name.text().rsplit(['/', '\\']).next().unwrap_or_default().replace(
            ['*', '?', crate::model::word::HOLE],
            &crate::model::word::NAME_HOLE.to_string(),
        );
    each(reader, sources, |reader, source| {
        let directory = &source.text()[..source.text().rfind('/').map_or(0, |at| at + 1)];
        reader.rename(source, &Word::new(format!("{directory}{name}")));
    });
}

/// Reports a redirect to a file.
pub(crate) fn redirect(reader: &mut Reader<'_>, operator: &str, file: &Word, text: Option<&str>) {
    let file = native(reader, file);
    match operator {
        "<" => reader.read(&file),
        ">>" => reader.append(&file, text),
        _ => reader.write(&file, text.map(Into::into)),
    }
}
