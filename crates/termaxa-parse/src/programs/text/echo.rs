//! The builtins that only print or wait. What `echo` and `printf` print may be run by a later step.

use crate::Word;
use crate::languages::bash::syntax::{decode_echo_escapes, decode_escapes};
use crate::model::word::{HOLE, NAME_HOLE, is_hole, quote};
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Reader, Stream};

/// `printf` repeats its format, so its output is cut off here.
const PRINTED_BYTES: usize = 1 << 20;

pub(super) const PROGRAMS: &[Program] = &[
    program("echo print", Does::Grammar(echo)),
    program(
        "printf",
        Does::Grammar(|reader, command| reader.stdout = Stream::text(&printf(command.args))),
    ),
    program(
        "true false test [ wait disown",
        Does::Grammar(|reader, _| reader.stdout = Stream::text("")),
    ),
    program(
        "pwd",
        Does::Grammar(|reader, _| {
            reader.stdout = Stream::text(&format!("{}\n", reader.scope.directory.text()))
        }),
    ),
    program(
        "type history whence help dirs times umask ulimit unalias caller compgen complete bg fg \
         unsetopt autoload emulate rehash deactivate",
        Does::Nothing,
    ),
];

fn echo(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_option = |word: &&Word| {
        word.text()
            .strip_prefix('-')
            .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|c| "neE".contains(c)))
    };
    let flags: String = command.args.iter().take_while(is_option).map(Word::text).collect();
    let texts: Vec<_> = command.args.iter().skip_while(is_option).map(Word::text).collect();
    let mut text = texts.join(" ");
    if flags.rfind('e') > flags.rfind('E') {
        text = decode_echo_escapes(&text);
    }
    if !flags.contains('n') {
        text.push('\n');
    }
    reader.stdout = Stream::text(&text);
}

/// What `printf` prints for these arguments.
pub(crate) fn printf(args: &[Word]) -> String {
    let mut args = args.iter().map(Word::text).skip_while(|text| *text == "--").peekable();
    let format = args.next().unwrap_or_default();
    let mut printed = String::new();
    for round in 1.. {
        let (mut rest, mut took_one) = (format, false);
        while let Some((literal, after)) = rest.split_once('%') {
            printed += &decode_escapes(literal);
            let mut chars = after
                .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*'".contains(c))
                .chars();
            let is_plain = chars.as_str().len() == after.len();
            let conversion = chars.next().unwrap_or('%');
            rest = chars.as_str();
            if conversion == '%' {
                printed.push('%');
                continue;
            }
            took_one = true;
            let value = args.next().unwrap_or_default();
            match conversion {
                's' if is_plain => printed += value,
                'b' if is_plain => printed += &decode_echo_escapes(value),
                'q' if is_plain => printed += &quote(value),
                'd' | 'i'
                    if is_plain
                        && value.parse::<i64>().is_ok_and(|number| number.to_string() == value) =>
                {
                    printed += value
                }
                'd' | 'i' | 'u' | 'x' | 'o' | 'f' => printed.push(NAME_HOLE),
                _ => printed.push(HOLE),
            }
        }
        printed += &decode_escapes(rest);
        if !took_one || args.peek().is_none() {
            break;
        } else if printed.len().max(round * format.len()) > PRINTED_BYTES {
            printed.push(HOLE);
            break;
        }
    }
    printed
}

/// What `command -v` prints: a path, somewhere, that ends in the name.
pub(crate) fn located(name: &Word) -> String {
    if name.text().contains(is_hole) { HOLE.into() } else { format!("{HOLE}/{}\n", name.text()) }
}
