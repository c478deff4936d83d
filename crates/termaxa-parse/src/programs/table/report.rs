//! Turns what an entry says that a program does into effects.

use enumset::EnumSet;

use super::{Command, Does};
use crate::model::word::{NAME_HOLE, show};
use crate::programs::args::Args;
use crate::programs::words::{extension, place_of};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Cause, Entry, FileOp, Location, Place, ResourceOp, Target, Via, Word};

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
            Self::RunsCode => reader.run_code(command.name),
            Self::Formats => format_files(reader, command, args),
            Self::Reveals => reveal(reader, describe(command, args)),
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

/// Whether a change that project code makes here needs no effect of its own.
fn is_checkpointed(place: Place) -> bool {
    matches!(
        place,
        Place::Project | Place::WholeProject | Place::Rebuildable | Place::Temp | Place::Unresolved
    )
}

/// Reports a build's output where it lands beyond the project, or on a source file by mistake.
pub(super) fn build_into(reader: &mut Reader<'_>, output: &Word) {
    let is_source = listed("c cc cpp h hpp go rs py swift java", extension(output));
    if is_checkpointed(place_of(reader, output)) && !is_source {
        return;
    }
    if reader.entry(output) == Some(Entry::Directory) {
        reader.edit(&output.join(&NAME_HOLE.to_string()));
    } else {
        reader.write(output, None);
    }
}

/// Reports that a command prints a credential.
fn reveal(reader: &mut Reader<'_>, what: String) {
    // A credential that is captured for the next command to use is not shown to the agent.
    if reader.scope.via.contains(Via::Substitution) {
        return reader.resource(ResourceOp::Read, &what, &[]);
    }
    let location = Location::Foreign(format!("the output of `{what}`"));
    let target =
        Target { location, written: what, place: Place::Credentials, content: None, link: None };
    reader.effect(Act::File { op: FileOp::Read, target });
}
