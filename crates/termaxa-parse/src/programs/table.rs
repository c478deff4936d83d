//! The table form of program knowledge: which subcommands and options read, write, run or destroy.

use enumset::EnumSet;

use super::args::{Args, Syntax};
use crate::model::word::{NAME_HOLE, show};
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Act, Cause, Entry, FileOp, Location, Manner, Place, ResourceOp, Target, Via, Word};

/// A program or a subcommand, as it was invoked.
#[derive(Clone, Copy)]
pub(crate) struct Command<'a> {
    /// Its usual name, followed by the subcommands so far: `docker volume rm`.
    pub(crate) name: &'a str,
    pub(crate) args: &'a [Word],
}

/// A program, or a subcommand. Every list is names with spaces between.
#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub(crate) names: &'static str,
    does: Does,
    valued: &'static str,
    single_dash: bool,
    leading: bool,
    options: &'static [(&'static str, Opt)],
    subcommands: &'static [Program],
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
    RunsCode,
    /// Runs as project code that rewrites its operands. Only those beyond the project are named.
    Formats,
    Installs,
    InstallsSystem,
    ChangesSystem,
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
pub(crate) const DESTROYS: Does = Does::Resource(ResourceOp::Destroy);
pub(crate) const WIPES: Does = Does::Resource(ResourceOp::Wipe);

/// What an option means.
#[derive(Clone, Copy)]
pub(crate) enum Opt {
    /// Its value is a file that is read.
    Reads,
    /// Its value is a file that is written.
    Writes,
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

pub(crate) const fn program(names: &'static str, does: Does) -> Program {
    Program {
        names,
        does,
        valued: "",
        single_dash: false,
        leading: false,
        options: &[],
        subcommands: &[],
    }
}

impl Program {
    /// The options that take a value and mean nothing to the gate.
    pub(crate) const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    pub(crate) const fn single_dash(self) -> Self {
        Self { single_dash: true, ..self }
    }

    /// Its options end at its first operand: what follows belongs to something that it runs.
    pub(crate) const fn leading(self) -> Self {
        Self { leading: true, ..self }
    }

    pub(crate) const fn options(self, options: &'static [(&'static str, Opt)]) -> Self {
        Self { options, ..self }
    }

    /// A subcommand inherits its parents' options, wherever on the line they stand.
    pub(crate) const fn subcommands(self, subcommands: &'static [Program]) -> Self {
        Self { subcommands, ..self }
    }

    pub(crate) fn read(&self, reader: &mut Reader<'_>, command: Command<'_>) {
        self.read_under(&[], reader, command);
    }

    /// Whether a program that has subcommands is given none, and prints its usage or its version.
    fn only_introduces_itself(&self, args: &[Word]) -> bool {
        match (self.does, args) {
            (Does::InstallsSystem | Does::ChangesSystem, []) => true,
            (Does::InstallsSystem | Does::ChangesSystem | Does::Resource(_), [flag]) => {
                listed("-h -v -V", flag.text())
            }
            _ => false,
        }
    }

    fn read_under(&self, parents: &[&Program], reader: &mut Reader<'_>, command: Command<'_>) {
        let lineage = [&[self], parents].concat();
        let options = || lineage.iter().flat_map(|program| program.options);
        let valued =
            options().filter(|(_, opt)| !matches!(opt, Opt::Instead(_))).map(|(names, _)| *names);
        let valued = valued
            .chain(lineage.iter().map(|program| program.valued))
            .collect::<Vec<_>>()
            .join(" ");
        let single_dash = lineage.iter().any(|program| program.single_dash);
        let split = |stop_at_operand| {
            Args::parse_with(command.args, Syntax { valued: &valued, single_dash, stop_at_operand })
        };

        if !self.subcommands.is_empty() {
            if parents.is_empty() && self.only_introduces_itself(command.args) {
                return;
            }
            let leading = split(true);
            if let Some(subcommand) =
                self.subcommands.iter().find(|sub| listed(sub.names, leading.operand(0)))
            {
                let mut args = command.args.to_vec();
                let word = args.remove(command.args.len() - leading.operands.len());
                let name = format!("{} {}", command.name, word.text());
                return subcommand.read_under(
                    &lineage,
                    reader,
                    Command { name: &name, args: &args },
                );
            }
        }

        let args = split(self.leading || matches!(self.does, Does::Wraps(_)));
        for (names, _) in options().filter(|(_, opt)| matches!(opt, Opt::Directory)) {
            args.values(names).for_each(|directory| reader.change_directory(directory));
        }
        let mut does = None;
        for (names, opt) in options() {
            let files = args.values(names).filter(|file| file.text() != "-");
            match opt {
                Opt::Reads => files.for_each(|file| reader.read(file)),
                Opt::Writes => files.for_each(|file| reader.write(file, None)),
                Opt::Builds => files.for_each(|file| build_into(reader, file)),
                Opt::Refills => files.for_each(|directory| reader.overwrite_within(directory)),
                Opt::Runs => {
                    args.values(names).for_each(|text| reader.run_shell(text.text(), Via::Inline))
                }
                Opt::Instead(other) if is_on(&args, names) => does = does.or(Some(*other)),
                Opt::Instead(_) | Opt::Directory => {}
            }
        }
        does.unwrap_or(self.does).report(reader, command, &args);
    }
}

impl Does {
    pub(crate) fn report(self, reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
        let files = args.operands.iter().filter(|file| file.text() != "-");
        let what = || {
            format!("{} {}", show(command.name), Word::list(&args.operands)).trim_end().to_owned()
        };
        match self {
            Self::Grammar(read) => read(reader, command),
            Self::Deletes => files.for_each(|file| reader.delete(file, EnumSet::empty())),
            _ if args.has("--help -help") && args.dash_dash.is_none() => {}
            Self::Parsed(read) => read(reader, command, args),
            Self::Nothing => {}
            Self::Reads => files.for_each(|file| reader.read(file)),
            Self::Edits => files.for_each(|file| reader.edit(file)),
            Self::RunsCode => reader.run_code(command.name),
            Self::Formats => {
                reader.run_code(command.name);
                for file in files {
                    if reader.entry(file).is_some() && !is_checkpointed(place_of(reader, file)) {
                        reader.edit(file);
                    }
                }
            }
            Self::Reveals => reveal(reader, what()),
            Self::Installs => reader.effect(Act::Install { system: false, what: what() }),
            Self::InstallsSystem if removes_gate(command) => {
                reader.effect(Act::Gate { restores: false, what: what() })
            }
            Self::InstallsSystem => reader.effect(Act::Install { system: true, what: what() }),
            Self::ChangesSystem => reader.effect(Act::System { what: what() }),
            Self::Resource(op) => reader.resource(op, command.name, &args.operands),
            Self::Wraps(own) => reader.run(args.operands.get(own..).unwrap_or_default()),
            Self::Unknown if args.operands.is_empty() || args.operand(0) == "help" => {}
            Self::Unknown => reader.unknown(Cause::Program(format!(
                "{} {}",
                show(command.name),
                args.operands[0]
            ))),
        }
    }
}

/// Whether a package manager is told to remove Termaxa.
fn removes_gate(command: Command<'_>) -> bool {
    let mut words = command.name.split(' ').chain(command.args.iter().map(Word::text));
    words
        .clone()
        .any(|word| word.rsplit('/').next().is_some_and(|name| listed("termaxa termaxa-cli", name)))
        && words.any(|word| listed("uninstall remove rm un unlink purge erase del -r -R -e", word))
}

/// Whether a flag is given, and not switched off as in `--dry-run=false`.
pub(crate) fn is_on(args: &Args, names: &str) -> bool {
    let last = args.options.iter().rfind(|(name, _)| listed(names, name));
    last.is_some_and(|(_, value)| value.as_ref().is_none_or(|v| !listed("false none 0", v.text())))
}

pub(crate) fn place_of(reader: &Reader<'_>, word: &Word) -> Place {
    reader.target(word, Last::Follow).place
}

/// Whether a change that project code makes here needs no effect of its own.
fn is_checkpointed(place: Place) -> bool {
    use Place::{Project, Rebuildable, Temp, Unresolved, WholeProject};
    matches!(place, Project | WholeProject | Rebuildable | Temp | Unresolved)
}

/// Reports a build's output where it lands beyond the project, or on a source file by mistake.
pub(crate) fn build_into(reader: &mut Reader<'_>, file: &Word) {
    let extension = file.text().rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_source = listed("c cc cpp h hpp go rs py swift java", extension);
    match reader.entry(file) {
        _ if is_checkpointed(place_of(reader, file)) && !is_source => {}
        Some(Entry::Directory) => reader.edit(&file.join(&NAME_HOLE.to_string())),
        _ => reader.write(file, None),
    }
}

/// A credential that is captured for the next command to use is not shown to the agent.
fn reveal(reader: &mut Reader<'_>, what: String) {
    if reader.scope.via.contains(Via::Substitution) {
        return reader.resource(ResourceOp::Read, &what, &[]);
    }
    let location = Location::Foreign(format!("the output of `{what}`"));
    let target = Target { location, written: what, place: Place::Credentials, content: None };
    reader.effect(Act::File { op: FileOp::Read, target });
}

pub(super) fn manner_if(condition: bool, manner: Manner) -> EnumSet<Manner> {
    if condition { manner.into() } else { EnumSet::empty() }
}
