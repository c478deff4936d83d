//! The builtins that only print or wait. What `echo` and `printf` print may be run by a later step.

use crate::Word;
use crate::languages::bash::syntax::{decode_echo_escapes, decode_escapes};
use crate::model::word::{HOLE, NAME_HOLE, is_hole, quote};
use crate::programs::table::{Command, Does, Program, program};
use crate::programs::tokens;
use crate::programs::words::joined;
use crate::reader::{Reader, Stream};

/// `printf` repeats its format, so its output is cut off here.
const PRINTED_BYTES: usize = 1 << 20;

pub(super) const PROGRAMS: &[Program] = &[
    program("echo print", Does::Grammar(echo)),
    program(
        "printf",
        Does::Grammar(|reader, command| {
            tokens::report_printed(reader, command.name, command.args);
            reader.stdout = Stream::text(&printf(command.args));
        }),
    ),
    program(
        "true false test [ wait disown",
        Does::Grammar(|reader, _| reader.stdout = Stream::text("")),
    ),
    program("pwd", Does::Grammar(pwd)),
    program(
        "type history whence help dirs times umask ulimit unalias caller compgen complete bg fg \
         unsetopt autoload emulate rehash deactivate",
        Does::Nothing,
    ),
];

fn pwd(reader: &mut Reader<'_>, _: Command<'_>) {
    reader.stdout = Stream::text(&format!("{}\n", reader.scope.directory.text()));
}

fn is_echo_option(word: &Word) -> bool {
    let letters = word.text().strip_prefix('-').unwrap_or_default();
    !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
}

fn echo(reader: &mut Reader<'_>, command: Command<'_>) {
    tokens::report_printed(reader, command.name, command.args);
    let option_count = command.args.iter().take_while(|word| is_echo_option(word)).count();
    let (options, words) = command.args.split_at(option_count);
    let flags = joined(options);
    let mut text = joined(words);
    // `-e` turns escapes on and `-E` turns them off, and the later one wins.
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
    let mut args = args.iter().map(Word::text).skip_while(|text| *text == "--");
    let format = args.next().unwrap_or_default();
    let mut values = args.peekable();
    let mut printed = String::new();
    // The format is used again for as long as values are left.
    for round in 1.. {
        let conversions = print_once(format, &mut values, &mut printed);
        if conversions == 0 || values.peek().is_none() {
            break;
        }
        if printed.len().max(round * format.len()) > PRINTED_BYTES {
            printed.push(HOLE);
            break;
        }
    }
    printed
}

/// Prints the format once, and gives the number of its conversions that take a value.
fn print_once<'a>(
    format: &str,
    values: &mut impl Iterator<Item = &'a str>,
    printed: &mut String,
) -> usize {
    let mut conversions = 0;
    let mut rest = format;
    while let Some((literal, after)) = rest.split_once('%') {
        printed.push_str(&decode_escapes(literal));
        let unmodified =
            after.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*'".contains(c));
        let has_modifiers = unmodified.len() < after.len();
        let mut chars = unmodified.chars();
        let conversion = chars.next().unwrap_or('%');
        rest = chars.as_str();
        if conversion == '%' {
            printed.push('%');
            continue;
        }
        conversions += 1;
        let value = values.next().unwrap_or_default();
        match converted(conversion, value) {
            Some(text) if !has_modifiers => printed.push_str(&text),
            // However a number is formatted, it holds no slash.
            _ => printed.push(if "diuxof".contains(conversion) { NAME_HOLE } else { HOLE }),
        }
    }
    printed.push_str(&decode_escapes(rest));
    conversions
}

/// What a conversion with no flags or width makes of a value, where that is worked out.
fn converted(conversion: char, value: &str) -> Option<String> {
    let is_plain_number = value.parse::<i64>().is_ok_and(|number| number.to_string() == value);
    match conversion {
        's' => Some(value.to_owned()),
        'b' => Some(decode_echo_escapes(value)),
        'q' => Some(quote(value).into_owned()),
        'd' | 'i' if is_plain_number => Some(value.to_owned()),
        _ => None,
    }
}

/// What `command -v` prints: a path, somewhere, that ends in the name.
pub(crate) fn located(name: &Word) -> String {
    if name.text().contains(is_hole) { HOLE.into() } else { format!("{HOLE}/{}\n", name.text()) }
}
