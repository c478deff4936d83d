//! The table form of program knowledge: which subcommands and options read, write, run or destroy.
//!
//! This file says what an entry can hold. The compiler runs `packer`, which gives entries the form
//! in `packed`. `read` finds the entry for a command line, `report` turns it into effects, and
//! `builders` adds what project tools have in common. `outputs` finds those that no entry lists.

pub(super) mod builders;
mod outputs;
pub(super) mod packed;
pub(super) mod packer;
mod read;
mod report;

pub(super) use builders::build_into;
pub(super) use packed::{PackedProgram, Table};
pub(super) use packer::{packed, packed_table};

use super::args::Args;
use super::manuals::Manual;
use super::words::with_program;
use crate::reader::Reader;
use crate::{ResourceOp, Word};

/// A program or a subcommand, as it was invoked.
#[derive(Clone, Copy)]
pub(crate) struct Command<'a> {
    /// Its usual name, followed by the subcommands so far: `docker volume rm`.
    pub(crate) name: &'a str,
    pub(crate) args: &'a [Word],
}

impl<'a> Command<'a> {
    /// The first word of the name: `docker` for `docker volume rm`.
    pub(super) fn first_name(self) -> &'a str {
        self.name.split(' ').next().unwrap_or_default()
    }

    /// The last word of the name: `rm` for `docker volume rm`.
    pub(super) fn last_name(self) -> &'a str {
        self.name.rsplit(' ').next().unwrap_or_default()
    }
}

/// A program or a subcommand, as its entry is written. Every list is names with spaces between.
#[derive(Clone, Copy)]
pub(crate) struct Program {
    names: &'static str,
    does: Does,
    valued: &'static str,
    flags: &'static str,
    manual: Option<&'static Manual>,
    abbreviates: bool,
    single_dash: bool,
    /// If its options end at its first operand, which operand starts the command that it runs.
    command_at: Option<usize>,
    options: &'static [(&'static str, Opt)],
    subcommands: &'static [Program],
    shared_subcommands: &'static [Program],
}

/// What a program does when no subcommand or option says otherwise.
#[derive(Clone, Copy)]
pub(crate) enum Does {
    Nothing,
    /// Reads its operands.
    Reads,
    /// Changes its operands in place, as a formatter does.
    Edits,
    /// Deletes its operands.
    Deletes,
    /// Runs the project's own code, such as its build. With a subcommand that is not listed and that
    /// destroys or publishes, it counts as an unknown program.
    RunsCode,
    /// Runs as project code that rewrites its operands. Only those beyond the project are named.
    Formats,
    /// Installs into the project.
    Installs,
    /// Installs for the whole machine, or for all of the user's projects.
    InstallsSystem,
    /// Changes the machine's services, settings or accounts.
    ChangesSystem,
    /// Works on something that is no local file, such as a bucket. Its operands name that.
    Resource(ResourceOp),
    /// Prints a credential.
    Reveals,
    /// Runs its operands as a command, after this many of its own.
    Wraps(usize),
    /// Only its subcommands are known. Bare, it prints its usage.
    Unknown,
    /// Has a grammar of its own, and gets all of its arguments.
    Grammar(fn(&mut Reader<'_>, Command<'_>)),
    /// Has a grammar of its own, and gets its arguments split. `--help` never reaches it.
    Parsed(fn(&mut Reader<'_>, Command<'_>, &Args)),
}

pub(crate) const READS_REMOTE: Does = Does::Resource(ResourceOp::Read);
pub(crate) const CHANGES_REMOTE: Does = Does::Resource(ResourceOp::Change);
/// Removes something that no backup reaches: a container, a queue, a migration's tables.
pub(crate) const DESTROYS: Does = Does::Resource(ResourceOp::Destroy);
/// Removes a whole store of data: a database, a bucket, a disk.
pub(crate) const WIPES: Does = Does::Resource(ResourceOp::Wipe);

/// Runs the project's tests. Its operands only choose among them, whatever they say.
pub(super) const RUNS_TESTS: Does =
    Does::Parsed(|reader, command, _| reader.run_code(command.name));

/// A subcommand that runs the program of the same name: `npm` for `corepack npm`.
pub(super) const RUNS_NAMESAKE: Does = Does::Grammar(|reader, command| {
    reader.run(&with_program(command.last_name(), command.args));
});

/// What an option means.
#[derive(Clone, Copy)]
pub(crate) enum Opt {
    /// Its value is a file that is read.
    Reads,
    /// Its value is a file that is written.
    Writes,
    /// Its value is a file that is added to, as a log is.
    Appends,
    /// Its value is where a build puts its product, over that of the last build.
    Builds,
    /// Its value is a directory that a build empties and fills.
    Refills,
    /// Its value is a shell command.
    Runs,
    /// Its value is the directory to work in.
    Directory,
    /// The program does this instead: a dry run, `--global`, `--write`. The first listed wins.
    Instead(Does),
}

/// Options with which the program only reports, or only says what it would do.
pub(super) const fn harmless(options: &'static str) -> (&'static str, Opt) {
    (options, Opt::Instead(Does::Nothing))
}

/// An entry for the programs or subcommands with these names.
pub(crate) const fn program(names: &'static str, does: Does) -> Program {
    Program {
        names,
        does,
        valued: "",
        flags: "",
        manual: None,
        abbreviates: false,
        single_dash: false,
        command_at: None,
        options: &[],
        subcommands: &[],
        shared_subcommands: &[],
    }
}

impl Program {
    /// The options that take a value and mean nothing to the gate.
    pub(crate) const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// The options that take no value and mean nothing to the gate. An option that is listed
    /// nowhere is read both with a value and without.
    pub(crate) const fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    /// All of its options are known.
    pub(super) const fn manual(self, manual: &'static Manual) -> Self {
        Self { manual: Some(manual), abbreviates: true, ..self }
    }

    /// Its long options may be cut short: `--out` for `--output`.
    pub(crate) const fn abbreviated(self) -> Self {
        Self { abbreviates: true, ..self }
    }

    /// Its long options start with one dash, so `-name` is one option and not four.
    pub(crate) const fn single_dash(self) -> Self {
        Self { single_dash: true, ..self }
    }

    /// Its options end at its first operand: what follows belongs to something that it runs.
    pub(crate) const fn leading(self) -> Self {
        self.leading_after(0)
    }

    /// The same, where this many operands of its own come before the command.
    pub(crate) const fn leading_after(self, own: usize) -> Self {
        Self { command_at: Some(own), ..self }
    }

    pub(crate) const fn options(self, options: &'static [(&'static str, Opt)]) -> Self {
        Self { options, ..self }
    }

    /// A subcommand inherits its parents' options, wherever on the line they stand.
    pub(crate) const fn subcommands(self, subcommands: &'static [Program]) -> Self {
        Self { subcommands, ..self }
    }

    /// Subcommands that it has in common with another program, besides its own.
    pub(crate) const fn shared_subcommands(self, shared_subcommands: &'static [Program]) -> Self {
        Self { shared_subcommands, ..self }
    }
}
