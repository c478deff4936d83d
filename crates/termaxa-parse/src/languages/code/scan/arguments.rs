//! The arguments of a call, as far as their tokens tell.

use super::tokens::Token::{self, Mark, Name, Quoted};
use crate::languages::code::lowering::unescape;
use crate::languages::code::op::Op;
use crate::languages::code::tree::Expr;
use crate::text::listed;

/// The words that end a call without brackets, as in `unlink $file or die`.
const ENDING_WORDS: &str = "or and if unless for foreach do with";
/// How Perl and Ruby put the home directory into a string.
const INTERPOLATED_HOMES: [&str; 3] = ["$ENV{HOME}", "#{Dir.home}", "#{ENV['HOME']}"];

/// The tokens of each argument that starts here, in brackets or not.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let tokens = tokens.strip_prefix(&[Mark('(')]).unwrap_or(tokens);
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut end = tokens.len();
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        if *token == Mark(';') || (depth == 0 && ends_call(token)) {
            end = at;
            break;
        }
        match token {
            Mark('(' | '[' | '{') => depth += 1,
            Mark(')' | ']' | '}') => depth -= 1,
            Mark(',') if depth == 0 => {
                arguments.push(&tokens[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    arguments.push(&tokens[start..end]);
    arguments.retain(|argument| !argument.is_empty());
    arguments
}

fn ends_call(token: &Token<'_>) -> bool {
    match token {
        Mark(mark) => matches!(mark, ')' | ']' | '}' | '\n'),
        Name(word) => listed(ENDING_WORDS, word),
        Quoted(..) => false,
    }
}

/// One argument, if it is of a form that is understood.
pub(super) fn lower(tokens: &[Token<'_>]) -> Expr {
    match tokens {
        [Quoted(quote, text)] => string(*quote, text),
        // R names an argument so.
        [Name(name), Mark('='), Quoted(quote, text)] => {
            Expr::Named(name.clone(), string(*quote, text).into())
        }
        [Name(name), Mark('='), Name(value)] if value == "TRUE" => {
            Expr::Named(name.clone(), Expr::Bool(true).into())
        }
        [Name(name)] if listed("Dir.home System.user_home", name) => home(),
        [Name(name)] if !name.contains('.') => Expr::Name(name.clone()),
        // `ENV["HOME"]`, `getenv("HOME")` and `$ENV{HOME}`.
        [Name(_), Mark(_), Quoted(_, "HOME"), Mark(_)] => home(),
        [Name(_), Mark(_), Name(key), Mark(_)] if key == "HOME" => home(),
        [Name(function), Mark('(' | '['), Quoted(quote, text), Mark(')' | ']')]
        | [Name(function), Quoted(quote, text)] => {
            let op = match function.as_str() {
                "File.expand_path" | "path.expand" | "Path.expand" => Op::ExpandUser,
                "glob" | "Dir.glob" | "Dir" | "Sys.glob" => Op::Glob,
                _ => return Expr::Unknown,
            };
            Expr::Perform(op, vec![string(*quote, text)])
        }
        [Quoted(quote, text), Mark('.' | '+'), ..] => {
            Expr::Template(vec![string(*quote, text), Expr::Unknown])
        }
        _ => Expr::Unknown,
    }
}

/// A string, which is known up to the first thing that is put into it.
pub(super) fn string(quote: char, text: &str) -> Expr {
    if quote == '\'' {
        return Expr::text(text);
    }
    if let Some(rest) = INTERPOLATED_HOMES.iter().find_map(|home| text.strip_prefix(home)) {
        return Expr::Template(vec![home(), Expr::text(rest)]);
    }
    // A text with `$HOME` in it is taken to be for a shell, which will expand its variables.
    let variable = if text.contains("$HOME") { None } else { text.find('$') };
    match [text.find("#{"), variable].into_iter().flatten().min() {
        Some(at) => Expr::Template(vec![Expr::text(&unescape(&text[..at])), Expr::Unknown]),
        None => Expr::text(&unescape(text)),
    }
}

fn home() -> Expr {
    Expr::Perform(Op::Home, Vec::new())
}
