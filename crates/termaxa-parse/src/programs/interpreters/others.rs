//! Perl, Ruby, PHP and the other interpreters whose code is only scanned.

use super::interpret;
use crate::Word;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("perl ruby jruby", Does::Grammar(perl_or_ruby)),
    program("php", Does::Grammar(php)),
    program(
        "lua luajit Rscript R julia osascript irb pry tclsh groovy elixir",
        Does::Grammar(other_interpreter),
    ),
];

/// The command line of Perl or Ruby, which spell their switches alike.
struct Invocation<'a> {
    /// The letter of each switch.
    switches: String,
    /// The code that is given with `-e`.
    lines: Vec<Word>,
    operands: &'a [Word],
}

impl<'a> Invocation<'a> {
    fn parse(command: Command<'a>) -> Self {
        let mut invocation =
            Self { switches: String::new(), lines: Vec::new(), operands: command.args };
        while let [word, rest @ ..] = invocation.operands
            && let Some(cluster) = word.text().strip_prefix('-')
            && !cluster.is_empty()
        {
            invocation.operands = rest;
            if cluster == "-" {
                break;
            }
            if !cluster.starts_with('-') {
                invocation.take_cluster(command.name, cluster);
            }
        }
        invocation
    }

    fn take_cluster(&mut self, language: &str, cluster: &str) {
        let takes_code = if language == "perl" { "eE" } else { "e" };
        let takes_other_value = if language == "perl" { "I" } else { "IrCE" };
        for (at, letter) in cluster.char_indices() {
            self.switches.push(letter);
            let attached = &cluster[at + letter.len_utf8()..];
            if takes_code.contains(letter) || takes_other_value.contains(letter) {
                let value = match attached {
                    "" => self.operands.split_off_first().cloned(),
                    _ => Some(Word::new(attached)),
                };
                if takes_code.contains(letter) {
                    self.lines.extend(value);
                }
                return;
            }
            // These take the rest of the cluster as their value, and never the next word.
            if "iFMmxCdDVW".contains(letter) {
                return;
            }
        }
    }

    /// Under `-n`, a file that is edited in place keeps only what the code prints.
    fn prints_nothing(&self) -> bool {
        let prints = |line: &Word| {
            ["print", "say", "puts", "write"].iter().any(|verb| line.text().contains(verb))
        };
        self.switches.contains('n')
            && !self.switches.contains('p')
            && !self.lines.is_empty()
            && !self.lines.iter().any(prints)
    }
}

fn perl_or_ruby(reader: &mut Reader<'_>, command: Command<'_>) {
    let invocation = Invocation::parse(command);
    let Invocation { switches, lines, operands } = &invocation;
    let only_prints_version =
        lines.is_empty() && operands.is_empty() && switches.contains(['v', 'V', 'h']);
    if only_prints_version {
        return;
    }
    let only_checks_syntax = switches.contains('c');
    if only_checks_syntax {
        if let Some(script) = operands.first() {
            reader.read(script);
        }
        return;
    }
    // `ruby -S rake` runs a program from the PATH.
    if command.name != "perl" && switches.contains('S') {
        return reader.run(operands);
    }
    interpret(reader, command, lines.iter(), operands);

    let has_script_operand = lines.is_empty();
    let in_place = switches.contains('i');
    let empties = in_place && invocation.prints_nothing();
    let first_file = if has_script_operand { 1 } else { 0 };
    for file in operands.iter().skip(first_file) {
        if empties {
            reader.write(file, None);
        } else if in_place {
            reader.edit(file);
        } else if switches.contains(['n', 'p']) {
            reader.read(file);
        }
    }
}

fn php(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-r -B -R -E -f -c -d -z -S -t --ri --rf --rc");
    if args.has("-l") {
        for file in args.files() {
            reader.read(file);
        }
    } else if args.has("-S") {
        reader.run_code("php -S");
    } else if let Some(file) = args.value("-f") {
        code::read_file(reader, command.name, file, &args.operands);
    } else if !args.has("-v -m -i -h --ini --ri --rf --rc") {
        interpret(reader, command, args.values("-r -B -R -E"), &args.operands);
    }
}

fn other_interpreter(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-e -E --eval -f --file -l -r -I -s -t");
    let only_prints_version = args.has("-v") && args.options.len() == 1 && args.operands.is_empty();
    if let Some(file) = args.value("-f --file") {
        code::read_file(reader, command.name, file, &args.operands);
    } else if args.operand(0) == "CMD" {
        reader.run_code("R CMD");
    } else if !only_prints_version {
        interpret(reader, command, args.values("-e -E --eval"), &args.operands);
    }
}
