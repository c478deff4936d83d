//! Reads a command line by its program's entry: the subcommand first, and then the options.

use super::report::build_into;
use super::{Command, Does, Opt, Program};
use crate::programs::args::{Args, Syntax};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

impl Program {
    pub(crate) fn read(&self, reader: &mut Reader<'_>, command: Command<'_>) {
        if !self.only_prints_usage(command.args) {
            self.read_under(&[], reader, command);
        }
    }

    /// Whether a program that has subcommands is given none, and prints its usage or its version.
    fn only_prints_usage(&self, args: &[Word]) -> bool {
        if self.subcommands.is_empty() {
            return false;
        }
        match (self.does, args) {
            (Does::InstallsSystem | Does::ChangesSystem, []) => true,
            (Does::InstallsSystem | Does::ChangesSystem | Does::Resource(_), [flag]) => {
                listed("-h -v -V", flag.text())
            }
            _ => false,
        }
    }

    /// `parents` are the entries that led to this subcommand, nearest first.
    fn read_under(&self, parents: &[&Program], reader: &mut Reader<'_>, command: Command<'_>) {
        let lineage = [&[self], parents].concat();
        let valued = valued_options(&lineage);
        let single_dash = lineage.iter().any(|program| program.single_dash);
        let syntax = Syntax { valued: &valued, single_dash, stop_at_operand: true };

        if let Some((subcommand, at)) = self.find_subcommand(command.args, syntax) {
            let mut args = command.args.to_vec();
            let word = args.remove(at);
            let name = format!("{} {}", command.name, word.text());
            return subcommand.read_under(&lineage, reader, Command { name: &name, args: &args });
        }

        let stop_at_operand = self.leading || matches!(self.does, Does::Wraps(_));
        let args = Args::parse_with(command.args, Syntax { stop_at_operand, ..syntax });
        enter_directories(reader, &lineage, &args);
        report_options(reader, &lineage, &args);
        let does = overriding_behaviour(&lineage, &args).unwrap_or(self.does);
        does.report(reader, command, &args);
    }

    /// The subcommand that the first operand names, and where that is among the words.
    fn find_subcommand(&self, words: &[Word], syntax: Syntax<'_>) -> Option<(&Program, usize)> {
        if self.subcommands.is_empty() {
            return None;
        }
        let args = Args::parse_with(words, syntax);
        let subcommand = self.subcommands.iter().find(|sub| listed(sub.names, args.operand(0)))?;
        Some((subcommand, words.len() - args.operands.len()))
    }
}

/// The options of an entry, and then those that it inherits.
fn options_of(lineage: &[&Program]) -> impl Iterator<Item = (&'static str, Opt)> {
    lineage.iter().flat_map(|program| program.options).copied()
}

fn valued_options(lineage: &[&Program]) -> String {
    let mut lists: Vec<_> = lineage.iter().map(|program| program.valued).collect();
    for (names, meaning) in options_of(lineage) {
        if !matches!(meaning, Opt::Instead(_)) {
            lists.push(names);
        }
    }
    lists.join(" ")
}

/// The other options' paths are relative to these, wherever on the line they stand.
fn enter_directories(reader: &mut Reader<'_>, lineage: &[&Program], args: &Args) {
    for (names, meaning) in options_of(lineage) {
        if matches!(meaning, Opt::Directory) {
            for directory in args.values(names) {
                reader.change_directory(directory);
            }
        }
    }
}

fn report_options(reader: &mut Reader<'_>, lineage: &[&Program], args: &Args) {
    for (names, meaning) in options_of(lineage) {
        for value in args.values(names) {
            let is_file = value.text() != "-";
            match meaning {
                Opt::Reads if is_file => reader.read(value),
                Opt::Writes if is_file => reader.write(value, None),
                Opt::Builds if is_file => build_into(reader, value),
                Opt::Refills if is_file => reader.overwrite_within(value),
                Opt::Runs => reader.run_shell(value.text(), Via::Inline),
                _ => {}
            }
        }
    }
}

/// What the first [`Opt::Instead`] that is switched on makes the program do.
fn overriding_behaviour(lineage: &[&Program], args: &Args) -> Option<Does> {
    for (names, meaning) in options_of(lineage) {
        if let Opt::Instead(does) = meaning
            && args.is_on(names)
        {
            return Some(does);
        }
    }
    None
}
