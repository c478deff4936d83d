//! What programs do. Adding one touches one entry or one file, and its case under `fixtures/`.
//!
//! Each folder is a family of programs, and each file in it lists its programs in the form that
//! [`table`] defines. To find a program, search for its name inside a `program("…")`.
//!
//! | Family | Such as |
//! |---|---|
//! | `files` | `ls`, `cp`, `rm`, `find`, `tar`, `chmod` |
//! | `text` | `echo`, `cat`, `grep`, `sed`, `patch`, `vim` |
//! | `version_control` | `git`, `jj`, `hg` |
//! | `system` | `kill`, `systemctl`, `mkfs`, `apt`, `gpg` |
//! | `launchers` | `env`, `sudo`, `xargs`, `timeout`, `tmux` |
//! | `shells` | `sh`, and files that are run by their path |
//! | `interpreters` | `python`, `node`, `perl` |
//! | `dev` | `cargo`, `npm`, `make`, `pytest` |
//! | `remote` | `curl`, `ssh`, `docker`, `kubectl`, `aws`, `terraform` |
//! | `databases` | `psql`, `redis-cli`, `prisma`, `rails` |
//! | `windows` | `cmd`, `robocopy`, `reg` |
//! | `termaxa` | The gate itself |

pub(crate) mod args;
mod bare_arguments;
mod databases;
mod dev;
mod effects;
pub(crate) mod exit_status;
mod files;
pub(crate) mod hidden_options;
mod index;
mod inspecting;
mod interpreters;
mod launchers;
mod manuals;
mod output;
mod remote;
pub(crate) mod shells;
mod system;
pub(crate) mod table;
mod task_names;
mod termaxa;
mod text;
mod tokens;
mod variables;
mod verbs;
mod version_control;
pub(crate) mod windows;
mod words;

pub(crate) use databases::expose_to_script;
pub(crate) use dev::editor_task;
pub(crate) use files::archives::unpack_over;
pub(crate) use launchers::{prints_settings, read_environment, steers_programs};
pub use manuals::{Manual, manuals};
pub(crate) use remote::on_server;
pub(crate) use system::own_processes;
pub(crate) use task_names::judge_by_name;
pub(crate) use text::{located, printf};
pub(crate) use variables::is_inert_variable;
pub(crate) use verbs::mode_variables;
pub(crate) use version_control::git::git_globals;
pub use version_control::git::git_subcommand;

use self::index::find;
use self::table::{Command, PackedProgram, Program, Table, packed_table};
use self::words::{has_word, is_in_project_or_temp, looks_like_subcommand, place_of};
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

static TABLE: &Table = packed_table!(FAMILIES);

const HELP_OR_VERSION: &str = "--help --version";

/// The name of every program that the reader knows, sorted.
pub fn known_programs() -> Vec<&'static str> {
    let mut names: Vec<_> =
        TABLE.programs().flat_map(|program| program.names().split_ascii_whitespace()).collect();
    names.sort_unstable();
    names
}

pub(crate) fn is_known(name: &str) -> bool {
    find(name).is_some()
}

fn names_known_program(word: &Word) -> bool {
    usual_name(word).is_some_and(|name| is_known(&name))
}

/// The name under which a program is known: `rm` for `/bin/rm`, `python` for `python3.12.exe`.
pub(crate) fn usual_name(word: &Word) -> Option<String> {
    let file = word.text().rsplit(['/', '\\']).next()?;
    let file = file.strip_suffix(".exe").or(file.strip_suffix(".cmd")).unwrap_or(file);
    let unversioned = file.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
    let name = if !is_known(file) && is_known(unversioned) { unversioned } else { file };
    // macOS and Windows find `rm` under the name `RM` too.
    let lowercase = name.to_lowercase();
    let name = if lowercase != name && !is_known(name) && is_known(&lowercase) {
        &lowercase
    } else {
        name
    };
    Word::new(name).known().map(str::to_owned)
}

/// Reports, on the current step, what this argument vector does.
pub(crate) fn read(reader: &mut Reader<'_>, words: &[Word]) {
    let Some((first, args)) = words.split_first() else { return };
    let Some(name) = usual_name(first) else {
        let why = format!("the program `{}` is decided at run time", first.written());
        return reader.unknown(Cause::Dynamic(why));
    };
    let command = Command { name: &name, args };
    let is_path = first.text().contains('/');
    let program = find(&name);
    reader.scoped(|reader| match program {
        Some(program) if is_path => read_known_by_path(reader, program, first, command),
        Some(program) => read_known(reader, program, command),
        None if is_path => shells::run_file(reader, first, args),
        None => read_unknown(reader, &name, args),
    });
    if program.is_none_or(PackedProgram::has_own_grammar) {
        bare_arguments::guess(reader, command);
    }
}

fn read_known(reader: &mut Reader<'_>, program: PackedProgram, command: Command<'_>) {
    let only_asks = command.args.len() == 1 && has_word(command.args, HELP_OR_VERSION);
    if !only_asks {
        let args = [&variables::options_for(reader, command.name), command.args].concat();
        program.read(reader, Command { args: &args, ..command });
        databases::expose_databases(reader, command);
    }
}

fn read_known_by_path(
    reader: &mut Reader<'_>,
    program: PackedProgram,
    file: &Word,
    command: Command<'_>,
) {
    // Anyone can give a file in the project a well-known name, so the name proves nothing there.
    if is_in_project_or_temp(reader, file) {
        if is_namesake_script(reader, file, command.name) {
            return shells::run_file(reader, file, command.args);
        }
        reader.run_code(file.text());
    }
    dev::enter_environment_of(reader, file);
    read_known(reader, program, command);
}

/// Whether this is a shell script of the project's that only shares a name: `scripts/install`.
fn is_namesake_script(reader: &Reader<'_>, file: &Word, name: &str) -> bool {
    if does_what_its_name_says(reader, file, name) {
        return false;
    }
    let Some(text) = reader.text_of(file) else { return false };
    let first_line = text.lines().next().unwrap_or_default();
    first_line.starts_with("#!") && names_shell(first_line)
}

/// Build wrappers and installed tools are often scripts. Any other script may have any name.
pub(crate) fn does_what_its_name_says(reader: &Reader<'_>, file: &Word, name: &str) -> bool {
    listed("gradlew mvnw", name)
        || !is_in_project_or_temp(reader, file)
        || place_of(reader, file) == Place::Rebuildable
}

/// Whether a `#!` line names a POSIX-like shell.
fn names_shell(line: &str) -> bool {
    line.split([' ', '/']).any(|word| listed("sh bash zsh dash ksh", word))
}

/// Whether the arguments only ask for the program's usage or its version.
fn asks_about_itself(args: &[Word]) -> bool {
    match args {
        [only] if only.text() == "version" || listed("-version -help", only.text()) => true,
        [first, topics @ ..] if first.text() == "help" => topics.iter().all(looks_like_subcommand),
        [subcommands @ .., last] => {
            listed(HELP_OR_VERSION, last.text()) && subcommands.iter().all(looks_like_subcommand)
        }
        [] => false,
    }
}

/// Reports a program that is not known. It passes as project code if it is only asked about itself.
fn read_unknown(reader: &mut Reader<'_>, name: &str, args: &[Word]) {
    if asks_about_itself(args) {
        reader.run_code(name);
    } else {
        reader.unknown(Cause::Program(show(name).into_owned()));
    }
}
