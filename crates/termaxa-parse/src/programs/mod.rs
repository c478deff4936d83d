//! What programs do. Adding one touches one entry or one file, and its fixture.

pub(crate) mod args;
mod databases;
mod dev;
mod files;
mod index;
mod inspecting;
mod interpreters;
mod launchers;
mod output;
mod remote;
pub(crate) mod shells;
mod system;
pub(crate) mod table;
mod task_names;
mod termaxa;
mod text;
mod version_control;
pub(crate) mod windows;
mod words;

pub(crate) use index::find;
pub(crate) use launchers::{prints_settings, read_environment, steers_programs};
use table::{Command, Program, place_of};
pub(crate) use task_names::judge_by_name;
pub(crate) use text::{located, printf};

use crate::model::word::show;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, Place, Word};

/// Each family is a list of groups, usually one for each file.
const FAMILIES: &[&[&[Program]]] = &[
    files::GROUPS,
    text::GROUPS,
    version_control::GROUPS,
    system::GROUPS,
    launchers::GROUPS,
    &[shells::PROGRAMS, termaxa::PROGRAMS],
    dev::GROUPS,
    interpreters::GROUPS,
    remote::GROUPS,
    databases::GROUPS,
    windows::GROUPS,
];

const ABOUT: &str = "--help --version";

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

pub(crate) fn is_known(name: &str) -> bool {
    find(name).is_some()
}

/// The name under which a program is known: `rm` for `/bin/rm`, `python` for `python3.12.exe`.
pub(crate) fn usual_name(word: &Word) -> Option<String> {
    let file = word.text().rsplit(['/', '\\']).next()?;
    let file = [".exe", ".cmd"].iter().find_map(|suffix| file.strip_suffix(suffix)).unwrap_or(file);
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
    let by_path = first.text().contains('/');
    reader.scoped(|reader| match find(&name) {
        Some(program) => {
            if by_path && is_homemade(reader, first) {
                if is_namesake_script(reader, first, &name) {
                    return shells::run_file(reader, first, args);
                }
                reader.run_code(first.text());
            }
            if by_path {
                dev::enter_environment_of(reader, first);
            }
            if !matches!(args, [only] if listed(ABOUT, only.text())) {
                program.read(reader, Command { name: &name, args });
            }
        }
        None if by_path => shells::run_file(reader, first, args),
        None if asks_about_itself(args) => reader.run_code(&name),
        None => reader.unknown(Cause::Program(show(&name).into_owned())),
    });
}

/// Whether a file comes from the project or a temp folder, where its name proves nothing.
fn is_homemade(reader: &Reader<'_>, file: &Word) -> bool {
    matches!(place_of(reader, file), Place::Project | Place::Rebuildable | Place::Temp)
}

/// Whether this is a shell script of the project's that only shares a name: `scripts/install`.
fn is_namesake_script(reader: &Reader<'_>, file: &Word, name: &str) -> bool {
    let is_shell = |line: &str| line.starts_with("#!") && names_shell(line);
    !listed("gradlew mvnw", name)
        && place_of(reader, file) != Place::Rebuildable
        && reader.text_of(file).is_some_and(|text| text.lines().next().is_some_and(is_shell))
}

/// Whether a `#!` line names a POSIX-like shell.
fn names_shell(line: &str) -> bool {
    line.split([' ', '/']).any(|word| listed("sh bash zsh dash ksh", word))
}

/// Whether the arguments are subcommands followed by `--help` or `--version`.
fn asks_about_itself(args: &[Word]) -> bool {
    let is_subcommand = |word: &Word| {
        word.text().starts_with(|c: char| c.is_ascii_lowercase())
            && word.text().chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    matches!(args, [path @ .., last] if listed(ABOUT, last.text()) && path.iter().all(is_subcommand))
}
