//! Reads a command line by its program's entry: the subcommand first, and then the options.

use enumset::{EnumSet, enum_set};

use super::builders::build_into;
use super::{Command, Does, Opt, PackedProgram, outputs};
use crate::programs::args::{Args, Syntax};
use crate::programs::{bare_arguments, names_known_program, verbs};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Effect, Kind, ResourceOp, Via, Word};

const FILE_CHANGES: EnumSet<Kind> =
    enum_set!(Kind::Create | Kind::Edit | Kind::Replace | Kind::Move | Kind::Delete);
const LOOKS: EnumSet<Kind> = enum_set!(Kind::Read | Kind::RemoteRead | Kind::Network);

impl PackedProgram {
    pub(in crate::programs) fn read(self, reader: &mut Reader<'_>, command: Command<'_>) {
        if !self.only_prints_usage(command.args) {
            self.read_under(&[], reader, command);
        }
    }

    /// Whether it splits its arguments itself, so that its entry says little of its options.
    pub(in crate::programs) fn has_own_grammar(self) -> bool {
        matches!(self.does(), Does::Grammar(_))
    }

    /// Whether a program that has subcommands is given none, and prints its usage or its version.
    fn only_prints_usage(self, args: &[Word]) -> bool {
        if !self.has_subcommands() {
            return false;
        }
        match (self.does(), args) {
            (Does::InstallsSystem | Does::ChangesSystem, []) => true,
            (Does::InstallsSystem | Does::ChangesSystem | Does::Resource(_), [flag]) => {
                listed("-h -v -V", flag.text())
            }
            _ => false,
        }
    }

    /// `parents` are the entries that led to this subcommand, nearest first.
    fn read_under(self, parents: &[PackedProgram], reader: &mut Reader<'_>, command: Command<'_>) {
        let lineage = [&[self], parents].concat();
        let (valued, flags) = option_lists(&lineage);
        let syntax = Syntax {
            valued: &valued,
            flags: &flags,
            abbreviates: self.row().abbreviates,
            single_dash: lineage.iter().any(|program| program.row().single_dash),
            stop_at_operand: true,
        };
        if !self.has_own_grammar() {
            bare_arguments::note(reader, command, syntax);
        }
        if !self.has_subcommands() {
            return self.read_itself(&lineage, reader, command, syntax);
        }

        let plain = Args::parse_with(command.args, syntax);
        let mut others = Args::other_readings(command.args, syntax);
        others.retain(|other| self.subcommand_in(other).is_some());
        if others.is_empty() || !is_plainly_a_value(plain.operand(0)) {
            self.read_subcommand(&lineage, reader, command, syntax, &plain);
        }
        for other in &others {
            reader.read_alternative(
                |reader| self.read_subcommand(&lineage, reader, command, syntax, other),
                |_| true,
            );
        }
    }

    fn subcommand_in(self, leading: &Args) -> Option<Self> {
        self.subcommands().find(|sub| listed(sub.names(), leading.operand(0)))
    }

    /// `leading` is the command line, split up to the operand that may be a subcommand.
    fn read_subcommand(
        self,
        lineage: &[PackedProgram],
        reader: &mut Reader<'_>,
        command: Command<'_>,
        syntax: Syntax<'_>,
        leading: &Args,
    ) {
        let Some(subcommand) = self.subcommand_in(leading) else {
            if !self.is_asked_for_help(leading) {
                self.read_itself(lineage, reader, command, syntax);
            }
            return;
        };
        let mut args = respelt_options(command.args, leading);
        args.extend_from_slice(leading.operands_after(1));
        let name = format!("{} {}", command.name, leading.operand(0));
        subcommand.read_under(lineage, reader, Command { name: &name, args: &args });
    }

    /// Whether the first operand is a subcommand that nearly all programs have, and that only prints.
    fn is_asked_for_help(self, leading: &Args) -> bool {
        let takes_own_operands = !matches!(
            self.does(),
            Does::Unknown | Does::Resource(_) | Does::InstallsSystem | Does::ChangesSystem
        );
        if takes_own_operands {
            return false;
        }
        let installs_completion =
            leading.operands.iter().any(|word| word.text().contains("install"));
        match leading.operand(0) {
            "help" => true,
            "completion" | "completions" => !installs_completion,
            "version" => leading.operands.len() == 1,
            _ => false,
        }
    }

    fn read_itself(
        self,
        lineage: &[PackedProgram],
        reader: &mut Reader<'_>,
        command: Command<'_>,
        syntax: Syntax<'_>,
    ) {
        let command_at = match self.does() {
            Does::Wraps(own) => Some(own),
            _ => self.row().command_at,
        };
        let syntax = Syntax { stop_at_operand: command_at.is_some(), ..syntax };
        match command_at {
            Some(at) => self.read_launcher(lineage, reader, command, syntax, at),
            None => self.read_operands(lineage, reader, command, syntax),
        }
    }

    /// An option in doubt may hide the command that starts at operand `at`. Another reading counts
    /// if it finds a known program there.
    fn read_launcher(
        self,
        lineage: &[PackedProgram],
        reader: &mut Reader<'_>,
        command: Command<'_>,
        syntax: Syntax<'_>,
        at: usize,
    ) {
        let plain = Args::parse_with(command.args, syntax);
        let mut others = Args::other_readings(command.args, syntax);
        others.retain(|other| other.operands.get(at).is_some_and(names_known_program));
        // Few entries list their short flags, so `time -p git rm` would otherwise be an `rm` too.
        if plain.operands.get(at).is_some_and(names_known_program) {
            others.retain(|other| !guesses_short_option(other, syntax));
        }
        let starts_with_number = plain.operand(at).starts_with(|c: char| c.is_ascii_digit());
        if others.is_empty() || !starts_with_number || names_known_program(&plain.operands[at]) {
            self.report(lineage, reader, command, &plain);
        }
        for other in &others {
            reader.read_alternative(
                |reader| self.report(lineage, reader, command, other),
                |effect| effect.kind() != Kind::UnknownProgram,
            );
        }
    }

    /// An option in doubt may shift the operands, and so change which file is written.
    fn read_operands(
        self,
        lineage: &[PackedProgram],
        reader: &mut Reader<'_>,
        command: Command<'_>,
        syntax: Syntax<'_>,
    ) {
        let plain = Args::parse_with(command.args, syntax);
        let steps_before = reader.steps_read();
        self.report(lineage, reader, command, &plain);

        let writes = reader.effects_so_far().iter().any(may_have_a_destination);
        let runs_others = reader.steps_read() > steps_before;
        if !matches!(self.does(), Does::Parsed(_)) || !writes || runs_others {
            return;
        }
        for other in Args::other_readings(command.args, syntax) {
            // Few entries list their short flags, so nearly every one of those would be in doubt.
            if self.row().has_manual || !guesses_short_option(&other, syntax) {
                reader.read_alternative(
                    |reader| self.report(lineage, reader, command, &other),
                    |effect| FILE_CHANGES.contains(effect.kind()),
                );
            }
        }
    }

    fn report(
        self,
        lineage: &[PackedProgram],
        reader: &mut Reader<'_>,
        command: Command<'_>,
        args: &Args,
    ) {
        let effects_before = reader.effects_so_far().len();
        enter_directories(reader, lineage, args);
        report_options(reader, lineage, args);
        if let Some(does) = overriding_behaviour(lineage, command, args) {
            return does.report(reader, command, args);
        }
        self.does().report(reader, command, args);
        if self.may_have_unlisted_outputs(&reader.effects_so_far()[effects_before..]) {
            outputs::report_unlisted(reader, command);
        }

        let is_listed_in_full = lineage.len() > 1 && !self.has_subcommands();
        if self.is_trusted() && !is_listed_in_full {
            verbs::report_if_drastic(reader, command);
        }
    }

    /// Whether it was found only to look, by an entry that lists few of its options.
    fn may_have_unlisted_outputs(self, effects: &[Effect]) -> bool {
        let is_listed_briefly = matches!(self.does(), Does::Nothing | Does::Reads)
            || effects.iter().any(|effect| effect.kind() == Kind::RemoteRead);
        is_listed_briefly
            && !self.row().has_manual
            && effects.iter().all(|effect| LOOKS.contains(effect.kind()))
    }

    /// Whether it passes with whatever operands it is given.
    fn is_trusted(self) -> bool {
        match self.does() {
            Does::RunsCode | Does::Installs => true,
            Does::Nothing | Does::Resource(ResourceOp::Read) => self.has_subcommands(),
            _ => false,
        }
    }
}

fn is_plainly_a_value(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || listed("true false", word)
}

fn may_have_a_destination(effect: &Effect) -> bool {
    (FILE_CHANGES | Kind::RemoteChange).contains(effect.kind())
}

fn guesses_short_option(reading: &Args, syntax: Syntax<'_>) -> bool {
    let mut with_values = reading.options.iter().filter(|(_, value)| value.is_some());
    with_values.any(|(name, _)| name.len() == 2 && !syntax.knows(name))
}

/// The words before a subcommand, with each long option joined to its value. The subcommand then
/// reads them as its parent did.
fn respelt_options(words: &[Word], leading: &Args) -> Vec<Word> {
    let mut rest = &words[..words.len() - leading.operands.len()];
    let mut respelt = Vec::new();
    while let Some(word) = rest.split_off_first() {
        let is_long = word.text().starts_with("--") && !word.text().contains('=');
        match rest.first() {
            Some(value) if is_long && !value.text().starts_with('-') => {
                respelt.push(Word::new(format!("{}={}", word.text(), value.text())));
                rest = &rest[1..];
            }
            _ => respelt.push(word.clone()),
        }
    }
    respelt
}

/// The options of an entry, and then those that it inherits.
fn options_of(lineage: &[PackedProgram]) -> impl Iterator<Item = (&'static str, Opt)> {
    lineage.iter().flat_map(|program| program.options())
}

/// The options that take a value, and those that take none.
fn option_lists(lineage: &[PackedProgram]) -> (String, String) {
    let mut valued = Vec::new();
    let mut flags = Vec::new();
    for program in lineage {
        valued.push(program.valued());
        flags.push(program.flags());
    }
    for (names, meaning) in options_of(lineage) {
        match meaning {
            Opt::Instead(_) => flags.push(names),
            _ => valued.push(names),
        }
    }
    (valued.join(" "), flags.join(" "))
}

/// The other options' paths are relative to these, wherever on the line they stand.
fn enter_directories(reader: &mut Reader<'_>, lineage: &[PackedProgram], args: &Args) {
    for (names, meaning) in options_of(lineage) {
        if matches!(meaning, Opt::Directory) {
            for directory in args.values(names) {
                reader.change_directory(directory);
            }
        }
    }
}

fn report_options(reader: &mut Reader<'_>, lineage: &[PackedProgram], args: &Args) {
    for (names, meaning) in options_of(lineage) {
        for value in args.values(names) {
            let is_file = value.text() != "-";
            match meaning {
                Opt::Reads if is_file => reader.read(value),
                Opt::Writes if is_file => reader.write(value, None),
                Opt::Appends if is_file => reader.append(value, None),
                Opt::Builds if is_file => build_into(reader, value),
                Opt::Refills if is_file => reader.overwrite_within(value),
                Opt::Runs => reader.run_shell(value.text(), Via::Inline),
                _ => {}
            }
        }
    }
}

/// What the first [`Opt::Instead`] that is switched on makes the program do.
fn overriding_behaviour(
    lineage: &[PackedProgram],
    command: Command<'_>,
    args: &Args,
) -> Option<Does> {
    for (names, meaning) in options_of(lineage) {
        if let Opt::Instead(does) = meaning
            && args.is_on(names)
            && !is_dry_run_denied(names, command.args)
        {
            return Some(does);
        }
    }
    None
}

/// Many parsers read `--dry-run false` as `--dry-run=false`, so it promises no dry run.
fn is_dry_run_denied(names: &str, words: &[Word]) -> bool {
    let is_denial = |pair: &[Word]| listed(names, pair[0].text()) && pair[1].text() == "false";
    names.contains("--dry") && words.windows(2).any(is_denial)
}
