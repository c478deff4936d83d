//! Pagers and editors.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::reader::{Reader, Source};
use crate::text::listed;
use crate::{Cause, Manner, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("less more most", Reads).options(&[("-o -O --log-file --LOG-FILE", Opt::Writes)]),
    program("bat batcat", Reads)
        .valued("-l -r -H --language --line-range --style --theme")
        .options(&[("--pager", Opt::Runs)]),
    program("ed ex vi vim nvim view vimdiff", Parsed(line_editor)).valued("-c -p -u -S -i --cmd"),
    program("nano pico micro hx kak emacs emacsclient", Parsed(screen_editor)),
];

fn screen_editor(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("--batch -batch --script --eval -e -l --load") {
        reader.run_code(command.name);
    } else {
        reader.scope.manner |= Manner::Interactive;
        for file in files(args) {
            reader.edit(file);
        }
    }
}

/// The operands, less those such as `+10` that are commands.
fn files(args: &Args) -> impl Iterator<Item = &Word> {
    args.files().filter(|file| !file.text().starts_with('+'))
}

/// ed and the ex family, whose commands come from options or from the input.
fn line_editor(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("-S") {
        reader.run_code(command.name);
    }
    let input = reader.scope.stdin.clone();
    let in_options = args.values("-c --cmd").map(Word::text);
    let in_operands = args.operands.iter().filter_map(|word| word.text().strip_prefix('+'));
    let given = in_options.chain(in_operands).flat_map(|text| text.split('|'));

    let mut empties_file = false;
    let mut is_inserting = false;
    for line in given.chain(input.text.lines()) {
        let line = line.trim_start_matches([':', ' ']);
        if is_inserting {
            is_inserting = line != ".";
        } else if starts_inserting(line) {
            is_inserting = true;
        } else {
            read_editor_command(reader, command.name, line);
            empties_file |= listed(",d %d 1,$d", line);
        }
    }
    for file in files(args) {
        if empties_file {
            reader.write(file, None);
        } else {
            reader.edit(file);
        }
    }
}

/// A command without the lines that it applies to: `d` for `1,$d`.
fn without_range(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || "$,.%;+-".contains(c));
    rest.strip_prefix("silent").map_or(rest, str::trim_start)
}

/// Whether the lines after this one are text, up to a line with only a dot.
fn starts_inserting(line: &str) -> bool {
    let follows_pattern = line.starts_with('/') && line.ends_with(['a', 'i', 'c']);
    follows_pattern || listed("a i c", without_range(line))
}

fn read_editor_command(reader: &mut Reader<'_>, editor: &str, line: &str) {
    let text = without_range(line);
    let (name, operand) = text.split_once(' ').unwrap_or((text, ""));
    if let Some(shell_command) = text.strip_prefix('!').or(operand.strip_prefix('!')) {
        reader.run_shell(shell_command, Via::Inline);
    } else if listed("w w! wq wq! write sav saveas", name) && !operand.is_empty() {
        reader.write(&Word::new(operand), None);
    } else if line.starts_with(HOLE) && reader.scope.stdin.source != Source::None {
        reader.unknown(Cause::Dynamic(format!("commands for `{editor}`")));
    } else if listed("call lua py3 python3 execute exe source", name) {
        reader.run_code(editor);
    }
}
