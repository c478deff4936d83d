//! Turns what an entry says that a program does into effects.

use enumset::EnumSet;

use super::builders::is_checkpointed;
use super::{Command, Does, builders};
use crate::model::word::show;
use crate::programs::args::Args;
use crate::programs::tokens;
use crate::programs::words::place_of;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Cause, Word};

impl Does {
    pub(crate) fn report(self, reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
        if self.stops_at_help() && args.has("--help -help") && args.dash_dash.is_none() {
            return;
        }
        match self {
            Self::Grammar(read) => read(reader, command),
            Self::Parsed(read) => read(reader, command, args),
            Self::Nothing => {}
            Self::Reads => {
                for file in args.files() {
                    reader.read(file);
                }
            }
            Self::Edits => {
                for file in args.files() {
                    reader.edit(file);
                }
            }
            Self::Deletes => {
                for file in args.files() {
                    reader.delete(file, EnumSet::empty());
                }
            }
            Self::RunsCode => builders::run(reader, command, args),
            Self::Formats => format_files(reader, command, args),
            Self::Reveals => tokens::reveal(reader, command.first_name(), describe(command, args)),
            Self::Installs => {
                reader.effect(Act::Install { system: false, what: describe(command, args) })
            }
            Self::InstallsSystem if removes_gate(command) => {
                reader.effect(Act::Gate { restores: false, what: describe(command, args) });
            }
            Self::InstallsSystem => {
                reader.effect(Act::Install { system: true, what: describe(command, args) })
            }
            Self::ChangesSystem => reader.effect(Act::System { what: describe(command, args) }),
            Self::Resource(op) => reader.resource(op, command.name, &args.operands),
            Self::Wraps(own) => reader.run(args.operands_after(own)),
            Self::Unknown => report_unknown_subcommand(reader, command, args),
        }
    }

    /// A program with a grammar decides for itself, and one that deletes is not trusted to stop.
    fn stops_at_help(self) -> bool {
        !matches!(self, Self::Grammar(_) | Self::Deletes)
    }
}

/// The command and its operands, for a person to read.
fn describe(command: Command<'_>, args: &Args) -> String {
    format!("{} {}", show(command.name), Word::list(&args.operands)).trim_end().to_owned()
}

fn report_unknown_subcommand(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(subcommand) = args.operands.first()
        && subcommand.text() != "help"
    {
        reader.unknown(Cause::Program(format!("{} {subcommand}", show(command.name))));
    }
}

fn format_files(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for file in args.files() {
        if reader.entry(file).is_some() && !is_checkpointed(place_of(reader, file)) {
            reader.edit(file);
        }
    }
}

/// Whether a package manager is told to remove Termaxa.
fn removes_gate(command: Command<'_>) -> bool {
    let mut names_gate = false;
    let mut removes = false;
    for word in command.name.split(' ').chain(command.args.iter().map(Word::text)) {
        let package = word.rsplit('/').next().unwrap_or_default();
        names_gate |= listed("termaxa termaxa-cli", package);
        removes |= listed("uninstall remove rm un unlink purge erase del -r -R -e", word);
    }
    names_gate && removes
}
