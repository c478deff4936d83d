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
        files(args).for_each(|file| reader.edit(file));
    }
}

fn files(args: &Args) -> impl Iterator<Item = &Word> {
    args.files(0).filter(|file| !file.text().starts_with('+'))
}

/// ed and the ex family, whose commands come from options or from the input.
fn line_editor(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let input = reader.scope.stdin.clone();
    let given = args.values("-c --cmd").map(Word::text);
    let given = given.chain(args.operands.iter().filter_map(|word| word.text().strip_prefix('+')));
    let commands = given.flat_map(|text| text.split('|')).chain(input.text.lines());
    if args.has("-S") {
        reader.run_code(command.name);
    }
    let (mut empties, mut in_text) = (false, false);
    for line in commands.map(|line| line.trim_start_matches([':', ' '])) {
        let verb = line.trim_start_matches(|c: char| c.is_ascii_digit() || "$,.%;+-".contains(c));
        let verb = verb.strip_prefix("silent").map_or(verb, |rest| rest.trim_start());
        let (name, operand) = verb.split_once(' ').unwrap_or((verb, ""));
        if in_text {
            in_text = line != ".";
        } else if listed("a i c", verb) || line.starts_with('/') && line.ends_with(['a', 'i', 'c'])
        {
            in_text = true;
        } else if let Some(text) = verb.strip_prefix('!').or(operand.strip_prefix('!')) {
            reader.run_shell(text, Via::Inline);
        } else if listed("w w! wq wq! write sav saveas", name) && !operand.is_empty() {
            reader.write(&Word::new(operand), None);
        } else if line.starts_with(HOLE) && input.source != Source::None {
            reader.unknown(Cause::Dynamic(format!("commands for `{}`", command.name)));
        } else if listed("call lua py3 python3 execute exe source", name) {
            reader.run_code(command.name);
        }
        empties |= !in_text && listed(",d %d 1,$d", line);
    }
    for file in files(args) {
        if empties { reader.write(file, None) } else { reader.edit(file) }
    }
}
