//! What programs do. Adding one touches one entry or one file, and its fixture.

mod databases;
mod dev;
mod interpreters;
mod local;
mod remote;
mod shells;
pub(crate) mod table;

use table::{Command, Program};

use crate::args::listed;
use crate::reader::Reader;
use crate::word::show;
use crate::{Cause, Word};

/// Each family is a list of groups, usually one for each file.
const FAMILIES: &[&[&[Program]]] = &[
    local::GROUPS,
    shells::GROUPS,
    dev::GROUPS,
    interpreters::GROUPS,
    remote::GROUPS,
    databases::GROUPS,
    crate::windows::GROUPS,
];

fn all() -> impl Iterator<Item = &'static Program> {
    FAMILIES.iter().copied().flatten().copied().flatten()
}

/// The name of every program that the reader knows, sorted.
pub fn known_programs() -> Vec<&'static str> {
    let mut names: Vec<_> =
        all().flat_map(|program| program.names.split_ascii_whitespace()).collect();
    names.sort_unstable();
    names
}

fn find(name: &str) -> Option<&'static Program> {
    all().find(|program| listed(program.names, name))
}

/// The name under which a program is known: `rm` for `/bin/rm`, `python` for `python3.12.exe`.
pub(crate) fn usual_name(word: &Word) -> Option<String> {
    let file = word.text().rsplit(['/', '\\']).next()?;
    let file = file.strip_suffix(".exe").unwrap_or(file);
    let unversioned = file.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
    let name = if find(file).is_none() && find(unversioned).is_some() { unversioned } else { file };
    Word::new(name).known().map(str::to_owned)
}

/// Reports, on the current step, what this argument vector does.
pub(crate) fn read(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((first, args)) = words.split_first() else { return };
    let Some(name) = usual_name(first) else {
        return reader.unknown(Cause::Dynamic(format!(
            "the program `{}` is decided at run time",
            first.written()
        )));
    };
    reader.scoped(|reader| match find(&name) {
        Some(_) if matches!(args, [only] if listed("--help --version", only.text())) => {}
        Some(program) => program.read(reader, Command { name: &name, args }),
        None if first.text().contains('/') => shells::run_file(reader, first, args),
        None => reader.unknown(Cause::Program(show(&name).into_owned())),
    });
}
