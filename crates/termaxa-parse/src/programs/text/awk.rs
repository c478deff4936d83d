//! awk, whose programs can write files and run commands.

use super::cursor::Cursor;
use crate::model::word::{HOLE, is_hole};
use crate::programs::args::{Args, Syntax};
use crate::programs::table::Does::Grammar;
use crate::programs::table::{Command, Program, program};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[program("awk gawk mawk nawk goawk", Grammar(awk))];

const VALUED: &str = "-F -v -f -e -i -E -l -W --field-separator --assign --file --source --include \
    --exec --load";

/// gawk's reports: the short option, the long one, and the file that is written unless one is attached.
const REPORTS: [(&str, &str, &str); 3] = [
    ("-d", "--dump-variables", "awkvars.out"),
    ("-o", "--pretty-print", "awkprof.out"),
    ("-p", "--profile", "awkprof.out"),
];

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Text(String),
    Name(String),
    Mark(char),
    /// `&&` or `||`.
    Logic,
    /// A regular expression or `>=`: nothing that could be taken for a redirect.
    Other,
}

fn awk(reader: &mut Reader<'_>, command: Command<'_>) {
    let words: Vec<_> = command.args.iter().map(with_long_report_option).collect();
    let flags = "--dump-variables --pretty-print --profile --posix";
    let syntax = Syntax {
        valued: VALUED,
        flags,
        abbreviates: true,
        stop_at_operand: true,
        ..Syntax::default()
    };
    let args = Args::parse_with(&words, syntax);
    for (_, option, usual_file) in REPORTS {
        if args.has(option) {
            reader.write(args.value(option).unwrap_or(&Word::new(usual_file)), None);
        }
    }
    for extension in args.values("-l --load") {
        reader.run_code(extension.text());
    }
    let mut programs: Vec<_> = args.values("-e --source").map(|text| tokens(text.text())).collect();
    let has_program_operand = !args.has("-f -e -E --file --source --exec");
    if has_program_operand {
        programs.push(tokens(args.operand(0)));
    }
    for file in args.values("-f -E --file --exec") {
        match reader.text_of(file) {
            Some(text) => programs.push(tokens(&text)),
            None => reader.run_code(file.text()),
        }
    }
    let in_place = args.values("-i --include").any(|name| name.text().starts_with("inplace"));
    let first_file = if has_program_operand { 1 } else { 0 };
    for file in args.files_after(first_file) {
        let is_assignment = file.text().contains('=');
        if is_assignment {
            continue;
        }
        if in_place {
            reader.edit(file);
        } else {
            reader.read(file);
        }
    }
    reader.scope.stdin = Stream::unknown();
    for program in &programs {
        read_program(reader, program, &args);
    }
}

/// Respells `-oFILE` as `--pretty-print=FILE`, because its value counts only when it is attached.
fn with_long_report_option(word: &Word) -> Word {
    for (short, long, _) in REPORTS {
        match word.text().strip_prefix(short) {
            Some("") => return Word::new(long),
            Some(file) => return Word::new(format!("{long}={file}")),
            None => {}
        }
    }
    word.clone()
}

/// Reports the program's `system(…)` calls, its redirects and its pipes.
fn read_program(reader: &mut Reader<'_>, program: &[Token], args: &Args) {
    // `>` redirects only in a print statement, outside its parentheses.
    let mut print_depth = None;
    let mut rest = program;
    // In `"command" | getline`, the command is what the statement starts with.
    let mut statement = program;
    while let [token, after @ ..] = rest {
        rest = after;
        match (token, print_depth) {
            (Token::Name(name), _) if name == "print" || name == "printf" => print_depth = Some(0),
            (Token::Name(name), _)
                if name == "system" && after.first() == Some(&Token::Mark('(')) =>
            {
                reader.run_shell(&take_text(&mut rest, args), Via::Inline);
            }
            (Token::Mark(';' | '\n' | '{' | '}'), _) => {
                print_depth = None;
                statement = after;
            }
            (Token::Mark('('), Some(depth)) => print_depth = Some(depth + 1),
            (Token::Mark(')'), Some(depth)) => print_depth = Some(depth - 1),
            (Token::Mark('('), None) => statement = after,
            (Token::Mark('>'), Some(0)) => match after {
                [Token::Mark('>'), after @ ..] => {
                    rest = after;
                    reader.edit(&Word::new(take_text(&mut rest, args)));
                }
                _ => reader.write(&Word::new(take_text(&mut rest, args)), None),
            },
            (Token::Mark('|'), Some(0)) => {
                reader.run_shell(&take_text(&mut rest, args), Via::Inline)
            }
            (Token::Mark('|'), _) => {
                reader.run_shell(&take_text(&mut statement, args), Via::Inline)
            }
            _ => {}
        }
    }
}

/// Takes an expression, as the concatenation of its strings with holes for the rest.
fn take_text(rest: &mut &[Token], args: &Args) -> String {
    let mut text = String::new();
    let mut depth = 0;
    while let [token, after @ ..] = *rest {
        match token {
            Token::Mark(';' | '\n' | '}' | '|') => break,
            Token::Mark(')') if depth == 0 => break,
            Token::Mark('(') => depth += 1,
            Token::Mark(')') => depth -= 1,
            Token::Text(part) => text += part,
            Token::Name(name) if let Some(value) = assigned_value(args, name) => text += value,
            _ => {
                if !text.ends_with(HOLE) {
                    text.push(HOLE);
                }
            }
        }
        *rest = after;
        if depth == 0 && *token == Token::Mark(')') {
            break;
        }
    }
    text
}

/// The value that `-v name=value` gives a variable.
fn assigned_value<'a>(args: &'a Args, name: &str) -> Option<&'a str> {
    args.values("-v --assign")
        .find_map(|assignment| assignment.text().strip_prefix(name)?.strip_prefix('='))
}

fn tokens(program: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut cursor = Cursor::new(program);
    while let Some(c) = cursor.next() {
        match (c, cursor.peek()) {
            ('"', _) => tokens.push(Token::Text(take_string(&mut cursor))),
            // After a value a slash divides, and elsewhere it opens a regular expression.
            ('/', _) if !tokens.last().is_some_and(ends_value) => {
                skip_regex(&mut cursor);
                tokens.push(Token::Other);
            }
            ('#', _) => {
                cursor.take_while(|c| c != '\n');
            }
            ('\n', _) if tokens.last().is_some_and(continues_line) => {}
            // `n++` is still a value, so a slash after it divides.
            ('+', Some('+')) | ('-', Some('-')) => {
                cursor.next();
            }
            ('|', Some('|')) | ('&', Some('&')) => {
                cursor.next();
                tokens.push(Token::Logic);
            }
            ('>', Some('=')) => {
                cursor.next();
                tokens.push(Token::Other);
            }
            ('\\', _) => {
                cursor.next();
            }
            (' ' | '\t' | '\r', _) => {}
            (first, _) if is_in_name(first) || is_hole(first) => {
                let rest = cursor.take_while(is_in_name);
                tokens.push(Token::Name(format!("{first}{rest}")));
            }
            _ => tokens.push(Token::Mark(c)),
        }
    }
    tokens
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn continues_line(token: &Token) -> bool {
    matches!(token, Token::Mark(',' | '?' | ':') | Token::Logic)
}

fn ends_value(token: &Token) -> bool {
    match token {
        Token::Name(name) => !listed("print printf return case else do", name),
        Token::Text(_) | Token::Mark(')' | ']') => true,
        _ => false,
    }
}

/// Skips a regular expression. A slash inside brackets does not end it.
fn skip_regex(cursor: &mut Cursor<'_>) {
    while let Some(c) = cursor.next() {
        match c {
            '/' => return,
            '\\' => {
                cursor.next();
            }
            '[' => {
                cursor.take_brackets();
            }
            _ => {}
        }
    }
}

/// Takes a string up to its closing quote, and drops its backslashes.
fn take_string(cursor: &mut Cursor<'_>) -> String {
    let mut text = String::new();
    while let Some(c) = cursor.next() {
        if c == '"' {
            break;
        }
        if c == '\\' {
            text.extend(cursor.next());
        } else {
            text.push(c);
        }
    }
    text
}
