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
        Does::Grammar(plain),
    ),
];

/// Both cluster their switches, and some of those take the rest of the cluster or its digits.
fn perl_or_ruby(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_perl = command.name == "perl";
    let (mut lines, mut switches) = (Vec::new(), String::new());
    let mut rest = command.args;
    while let [word, after @ ..] = rest
        && let Some(cluster) = word.text().strip_prefix('-').filter(|cluster| !cluster.is_empty())
    {
        rest = after;
        if cluster == "-" {
            break;
        }
        for (at, letter) in cluster.char_indices().take_while(|_| !cluster.starts_with('-')) {
            switches.push(letter);
            let attached = &cluster[at + letter.len_utf8()..];
            let is_code = letter == 'e' || is_perl && letter == 'E';
            if is_code || letter == 'I' || !is_perl && "rCE".contains(letter) {
                let value = if attached.is_empty() {
                    rest.split_off_first().cloned()
                } else {
                    Some(Word::new(attached))
                };
                lines.extend(value.filter(|_| is_code));
                break;
            } else if "iFMmxCdDVW".contains(letter) {
                break;
            }
        }
    }
    let is_idle = lines.is_empty() && rest.is_empty() && switches.contains(['v', 'V', 'h']);
    if switches.contains('c') || is_idle {
        return rest.iter().take(1).for_each(|file| reader.read(file));
    }
    if !is_perl && switches.contains('S') {
        return reader.run(rest);
    }
    interpret(reader, command, lines.iter(), rest);
    // Under `-n`, a file that is edited in place keeps only what the code prints.
    let prints = |line: &Word| {
        ["print", "say", "puts", "write"].iter().any(|verb| line.text().contains(verb))
    };
    let empties = switches.contains('n')
        && !switches.contains('p')
        && !lines.is_empty()
        && !lines.iter().any(prints);
    for file in rest.iter().skip(usize::from(lines.is_empty())) {
        if switches.contains('i') && empties {
            reader.write(file, None);
        } else if switches.contains('i') {
            reader.edit(file);
        } else if switches.contains(['n', 'p']) {
            reader.read(file);
        }
    }
}

fn php(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-r -B -R -E -f -c -d -z -S -t --ri --rf --rc");
    if args.has("-l") {
        args.files(0).for_each(|file| reader.read(file));
    } else if args.has("-S") {
        reader.run_code("php -S");
    } else if let Some(file) = args.value("-f") {
        code::read_file(reader, command.name, file, &args.operands);
    } else if !args.has("-v -m -i -h --ini --ri --rf --rc") {
        interpret(reader, command, args.values("-r -B -R -E"), &args.operands);
    }
}

fn plain(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, "-e -E --eval -f --file -l -r -I -s -t");
    if let Some(file) = args.value("-f --file") {
        code::read_file(reader, command.name, file, &args.operands);
    } else if args.operand(0) == "CMD" {
        reader.run_code("R CMD");
    } else if !args.has("-v") || args.options.len() + args.operands.len() > 1 {
        interpret(reader, command, args.values("-e -E --eval"), &args.operands);
    }
}
