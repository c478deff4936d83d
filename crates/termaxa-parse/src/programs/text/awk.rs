//! awk, whose programs can write files and run commands.

use crate::model::word::{HOLE, is_hole};
use crate::programs::args::Args;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::reader::{Reader, Stream};
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[program("awk gawk mawk nawk goawk", Parsed(awk))
    .valued("-F -v -f -e -i --field-separator --assign --file --source --include")
    .leading()];

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Text(String),
    Name(String),
    Mark(char),
    /// A regular expression, `||` or `>=`: nothing that could be taken for a redirect.
    Other,
}

fn awk(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let has_operand = !args.has("-f -e --file --source");
    let inline = args.values("-e --source").chain(args.operands.first().filter(|_| has_operand));
    let mut programs: Vec<_> = inline.map(|text| tokens(text.text())).collect();
    for file in args.values("-f --file") {
        match reader.text_of(file) {
            Some(text) => programs.push(tokens(&text)),
            None => reader.run_code(file.text()),
        }
    }
    let in_place = args.values("-i --include").any(|name| name.text().starts_with("inplace"));
    for file in args.files(usize::from(has_operand)).filter(|file| !file.text().contains('=')) {
        if in_place { reader.edit(file) } else { reader.read(file) }
    }
    reader.scope.stdin = Stream::unknown();
    programs.iter().for_each(|program| read_program(reader, program, args));
}

fn read_program(reader: &mut Reader<'_>, program: &[Token], args: &Args) {
    // `>` redirects only in a print statement, outside its parentheses.
    let mut print_depth = None;
    let mut rest = program;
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
            (Token::Mark(';' | '\n' | '{' | '}'), _) => (print_depth, statement) = (None, after),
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
    let assigned = |name: &str| {
        args.values("-v --assign").find_map(|v| v.text().strip_prefix(name)?.strip_prefix('='))
    };
    let (mut text, mut depth) = (String::new(), 0);
    while let [token, after @ ..] = *rest {
        match token {
            Token::Mark(';' | '\n' | '}' | '|') => break,
            Token::Mark(')') if depth == 0 => break,
            Token::Mark('(') => depth += 1,
            Token::Mark(')') => depth -= 1,
            Token::Text(part) => text += part,
            Token::Name(name) if let Some(value) = assigned(name) => text += value,
            _ if text.ends_with(HOLE) => {}
            _ => text.push(HOLE),
        }
        *rest = after;
        if depth == 0 && *token == Token::Mark(')') {
            break;
        }
    }
    text
}

fn tokens(program: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut chars = program.chars().peekable();
    while let Some(c) = chars.next() {
        let follows_value = match tokens.last() {
            Some(Token::Name(name)) => name != "print",
            Some(Token::Text(_) | Token::Mark(')' | ']')) => true,
            _ => false,
        };
        match c {
            '"' | '/' if c == '"' || !follows_value => {
                let mut text = String::new();
                while let Some(next) = chars.next().filter(|&next| next != c) {
                    text.extend(if next == '\\' { chars.next() } else { Some(next) });
                }
                tokens.push(if c == '"' { Token::Text(text) } else { Token::Other });
            }
            '#' => while chars.next_if(|&next| next != '\n').is_some() {},
            '|' if chars.next_if_eq(&'|').is_some() => tokens.push(Token::Other),
            '>' if chars.next_if_eq(&'=').is_some() => tokens.push(Token::Other),
            '\\' => _ = chars.next(),
            ' ' | '\t' | '\r' => {}
            _ if c.is_alphanumeric() || c == '_' || is_hole(c) => {
                let rest =
                    std::iter::from_fn(|| chars.next_if(|c| c.is_alphanumeric() || *c == '_'));
                tokens.push(Token::Name(std::iter::once(c).chain(rest).collect()));
            }
            _ => tokens.push(Token::Mark(c)),
        }
    }
    tokens
}
