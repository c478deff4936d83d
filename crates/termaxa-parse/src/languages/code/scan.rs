//! A conservative reading of Ruby, Perl, PHP and the rest, from their tokens alone: the calls that
//! are recognised by name, with whatever literal arguments follow them.

use super::Language;
use super::library::Op;
use super::tree::{Expr, unescape};
use crate::ResourceOp;
use crate::text::listed;

/// The most tokens that the arguments of one call are looked for in.
const ARGUMENT_TOKENS: usize = 40;
/// How many Perl patterns may fail to close, each at the cost of the rest of the text.
const UNCLOSED_PATTERNS: usize = 16;

/// Functions by their whole dotted name, or by their last part if that starts with `*.`.
const FUNCTIONS: &[(&str, Op)] = &[
    (
        "unlink File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.remove_file \
      os.remove os.Remove file.remove File.rm File.rm! rm",
        Op::Remove,
    ),
    (
        "*.rmtree *.remove_tree *.rm_rf *.rm_rf! *.rm_r *.remove_dir *.remove_entry *.remove_entry_secure \
      *.deleteDirectory *.dir_delete os.RemoveAll",
        Op::DeleteTree,
    ),
    ("File.write IO.write File.binwrite File.truncate file_put_contents truncate", Op::Write),
    ("File.read IO.read File.readlines file_get_contents readfile readLines", Op::Read),
    ("open fopen File.open File.new io.open", Op::Open),
    ("rename File.rename FileUtils.mv FileUtils.move os.rename file.rename", Op::Move),
    ("copy FileUtils.cp FileUtils.copy", Op::Copy),
    (
        "system sh exec shell_exec passthru popen proc_open Kernel.system IO.popen os.execute io.popen \
      System.shell Open3.capture2 Open3.capture3 script",
        Op::Shell,
    ),
    ("*.execute *.do *.query *.exec *.statement", Op::Sql),
    ("*.delete_all *.destroy_all *.truncate", Op::Destroy(ResourceOp::Destroy, "database")),
    (
        "*.drop_table *.drop_database *.dropIfExists *.dropAllTables *.flushall *.flushdb",
        Op::Destroy(ResourceOp::Wipe, "database"),
    ),
];

#[derive(Clone, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name, with `::` and `->` as dots.
    Name(String),
    /// A string, and the quote around it.
    Quoted(char, &'a str),
    Mark(char),
}

/// The tokens of `text`, each with whether its line is indented.
pub(crate) fn tokens<'a>(text: &'a str, comment: &str) -> Vec<(Token<'a>, bool)> {
    let is_name = |c: char| c.is_alphanumeric() || "_$@".contains(c);
    let (mut tokens, mut rest, mut is_indented) = (Vec::new(), text, false);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if rest.starts_with(comment)
            && text[..text.len() - rest.len()].chars().next_back().is_none_or(char::is_whitespace)
        {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if let Some((quote, start, closer)) = opening(rest) {
            let mut is_escaped = false;
            let end = rest[start..].find(|c| {
                let closes = c == closer && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            });
            let end = end.map_or(rest.len(), |end| start + end);
            tokens.push((Token::Quoted(quote, &rest[start..end]), is_indented));
            length = rest.len().min(end + 1);
        } else if is_name(c) {
            length = 0;
            loop {
                length += rest[length..].find(|c| !is_name(c)).unwrap_or(rest.len() - length);
                let mut links = ["::", "->", "."].into_iter();
                let follows = |link: &&str| {
                    rest[length..]
                        .strip_prefix(*link)
                        .is_some_and(|next| next.starts_with(char::is_alphabetic))
                };
                let Some(link) = links.find(follows) else { break };
                length += link.len();
            }
            length += usize::from(rest[length..].starts_with("!("));
            let name = rest[..length].replace("::", ".").replace("->", ".");
            tokens.push((Token::Name(name), is_indented));
        } else if c == '\n' || !c.is_whitespace() {
            tokens.push((Token::Mark(c), is_indented));
            is_indented = if c == '\n' { rest[1..].starts_with([' ', '\t']) } else { is_indented };
        }
        rest = &rest[length..];
    }
    tokens
}

/// The quote that a string starting here amounts to, where its text starts, and what closes it.
fn opening(text: &str) -> Option<(char, usize, char)> {
    let first = text.chars().next().filter(|c| "\"'`".contains(*c));
    first.map(|quote| (quote, 1, quote)).or_else(|| {
        let prefixes = [("qx", '`'), ("%x", '`'), ("qq", '"'), ("%q", '\''), ("q", '\'')];
        let (prefix, quote) = prefixes.into_iter().find(|(prefix, _)| text.starts_with(prefix))?;
        let mut pairs = [('(', ')'), ('{', '}'), ('[', ']'), ('/', '/')].into_iter();
        let (_, closer) = pairs.find(|(opener, _)| text[prefix.len()..].starts_with(*opener))?;
        Some((quote, prefix.len() + 1, closer))
    })
}

/// Leaves out the indented lines of a file, which may be in a function that is never called,
/// unless they are under a loop, a condition or `main`.
fn reached(tokens: Vec<(Token<'_>, bool)>) -> Vec<Token<'_>> {
    const OPENERS: &str = "if unless else elsif for foreach while begin try each main";
    let (mut starts_line, mut is_open) = (true, false);
    let kept = tokens.into_iter().filter(|(token, is_indented)| {
        let ends_line = *token == Token::Mark('\n');
        if !is_indented && !ends_line {
            let opens = matches!(token, Token::Name(name) if name.rsplit('.').next().is_some_and(|last| listed(OPENERS, last)));
            is_open = opens || is_open && !starts_line;
        }
        starts_line = ends_line;
        !is_indented || is_open
    });
    kept.map(|(token, _)| token).collect()
}

pub(super) fn lower(text: &str, language: Language, is_file: bool) -> Expr {
    let text = if language == Language::Perl { &without_patterns(text) } else { text };
    let tokens = tokens(text, if language == Language::Go { "//" } else { "#" });
    let tokens = if is_file {
        reached(tokens)
    } else {
        tokens.into_iter().map(|(token, _)| token).collect()
    };
    let calls = tokens.iter().enumerate().filter_map(|(at, token)| {
        let after = &tokens[at + 1..tokens.len().min(at + 1 + ARGUMENT_TOKENS)];
        match (token, after) {
            (Token::Quoted('`', _), _) if language != Language::Go => {
                Some(Expr::Perform(Op::Shell, vec![argument(&tokens[at..=at])]))
            }
            (Token::Name(name), [Token::Mark('='), Token::Quoted(..), ..]) => {
                let value =
                    arguments(&after[1..]).first().map_or(Expr::Unknown, |tokens| argument(tokens));
                Some(Expr::declare(Expr::Name(name.clone()), value))
            }
            // PHP's `array_map("unlink", …)`.
            (Token::Name(map), [_, Token::Quoted(_, name), Token::Mark(','), rest @ ..])
                if map == "array_map" =>
            {
                call(name, None, rest, language)
            }
            (Token::Name(name), _) => {
                call(name, at.checked_sub(1).map(|at| &tokens[at]), after, language)
            }
            _ => None,
        }
    });
    Expr::Block(calls.collect())
}

fn call(
    name: &str,
    before: Option<&Token<'_>>,
    after: &[Token<'_>],
    language: Language,
) -> Option<Expr> {
    let last = format!("*.{}", name.rsplit('.').next()?);
    let is_method = matches!(before, Some(Token::Mark('.' | '>' | ':'))) && name != "os.cmd";
    let exact = FUNCTIONS.iter().find(|(names, _)| !is_method && listed(names, name));
    let (_, op) = exact.or_else(|| FUNCTIONS.iter().find(|(names, _)| listed(names, &last)))?;
    let is_apple = before == Some(&Token::Name("shell".to_owned()));
    let is_variable = matches!(after.first(), Some(Token::Mark('=')));
    if name == "script" && !is_apple
        || is_variable
        || name == "rm" && !matches!(after, [_, Token::Quoted(..), ..])
    {
        return None;
    }
    let given = arguments(after);
    let mut values: Vec<_> = given.iter().map(|tokens| argument(tokens)).collect();
    let says = |word: &str| {
        given
            .iter()
            .copied()
            .flatten()
            .any(|token| matches!(token, Token::Name(name) if name == word))
    };
    Some(match op {
        Op::Open if language == Language::Perl => {
            let (mode, path) = match given[..] {
                [_, [Token::Quoted(_, mode)], path] => (*mode, argument(path)),
                [_, [Token::Quoted(quote, both)]] => {
                    let path = both.trim_start_matches(['>', '<', '+', ' ']);
                    (&both[..both.len() - path.len()], argument(&[Token::Quoted(*quote, path)]))
                }
                _ => return None,
            };
            let mode = if mode.starts_with(">>") {
                "a"
            } else if mode.starts_with('>') {
                "w"
            } else {
                "r"
            };
            Expr::Perform(Op::Open, vec![path, Expr::text(mode)])
        }
        // The content is computed first, and may read the file that it goes to.
        Op::Write if says("File.read") || says("file_get_contents") || says("FILE_APPEND") => {
            Expr::Perform(Op::Append, values)
        }
        // A string has a `truncate` too, which takes a length.
        Op::Destroy(..) if last == "*.truncate" && !given.is_empty() => return None,
        Op::Remove | Op::DeleteTree => {
            let is_tree = *op == Op::DeleteTree || says("recursive");
            let is_path = |at: usize| at == 0 || matches!(given[at], [Token::Quoted(..)]);
            let mut paths: Vec<_> = values
                .drain(..)
                .enumerate()
                .filter(|(at, _)| is_path(*at))
                .map(|(_, path)| path)
                .collect();
            if paths.is_empty() {
                paths.push(Expr::Unknown);
            }
            Expr::Perform(
                if is_tree { Op::DeleteTree } else { Op::Delete },
                vec![Expr::List(paths)],
            )
        }
        _ => Expr::Perform(*op, values),
    })
}

/// The arguments that start at these tokens, in parentheses or not.
fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let tokens = tokens.strip_prefix(&[Token::Mark('(')]).unwrap_or(tokens);
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().chain([&Token::Mark(';')]).enumerate() {
        let is_end = match token {
            Token::Mark('(' | '[' | '{') => {
                depth += 1;
                false
            }
            Token::Mark(')' | ']' | '}') => {
                depth -= 1;
                depth < 0
            }
            Token::Mark(mark) => *mark == ';' || *mark == '\n' && depth == 0,
            Token::Name(word) => depth == 0 && listed("or and if unless for foreach do with", word),
            Token::Quoted(..) => false,
        };
        if is_end || depth == 0 && *token == Token::Mark(',') {
            found.extend(Some(&tokens[start..at]).filter(|tokens| !tokens.is_empty()));
            start = at + 1;
        }
        if is_end {
            break;
        }
    }
    found
}

fn argument(tokens: &[Token<'_>]) -> Expr {
    let home = || Expr::Perform(Op::Home, Vec::new());
    match tokens {
        [Token::Quoted('\'', text)] => Expr::text(text),
        [Token::Quoted(_, text)] => interpolated(text),
        [Token::Name(name)] if listed("Dir.home System.user_home", name) => home(),
        [Token::Name(name)] if !name.contains('.') => Expr::Name(name.clone()),
        [Token::Name(_), Token::Mark(_), key, Token::Mark(_)]
            if matches!(key, Token::Quoted(_, "HOME"))
                || *key == Token::Name("HOME".to_owned()) =>
        {
            home()
        }
        [
            Token::Name(name),
            Token::Mark('(' | '['),
            inner @ Token::Quoted(..),
            Token::Mark(')' | ']'),
        ]
        | [Token::Name(name), inner @ Token::Quoted(..)] => {
            let inner = vec![argument(std::slice::from_ref(inner))];
            match name.as_str() {
                "File.expand_path" | "path.expand" | "Path.expand" => {
                    Expr::Perform(Op::ExpandUser, inner)
                }
                "glob" | "Dir.glob" | "Dir" | "Sys.glob" => Expr::Perform(Op::Glob, inner),
                _ => Expr::Unknown,
            }
        }
        [first @ Token::Quoted(..), Token::Mark('.' | '+'), ..] => {
            Expr::Template(vec![argument(std::slice::from_ref(first)), Expr::Unknown])
        }
        _ => Expr::Unknown,
    }
}

/// A double-quoted string, known up to the first thing that is put into it.
fn interpolated(text: &str) -> Expr {
    let homes = ["$ENV{HOME}", "#{Dir.home}", "#{ENV['HOME']}"];
    if let Some(rest) = homes.iter().find_map(|home| text.strip_prefix(home)) {
        return Expr::Template(vec![Expr::Perform(Op::Home, Vec::new()), Expr::text(rest)]);
    }
    match text
        .find("#{")
        .into_iter()
        .chain(text.find('$').filter(|_| !text.contains("$HOME")))
        .min()
    {
        Some(at) => Expr::Template(vec![Expr::text(&unescape(&text[..at])), Expr::Unknown]),
        None => Expr::text(&unescape(text)),
    }
}

/// Perl without its `s///`, `tr///` and `//`, whose insides are data unless the `e` flag says otherwise.
fn without_patterns(text: &str) -> String {
    let (mut code, mut rest, mut quote) = (String::new(), text, None);
    let mut unclosed = 0;
    while let Some(c) = rest.chars().next() {
        let starts_word = !code.ends_with(|c: char| c.is_alphanumeric() || "_$@%>".contains(c));
        let follows_value =
            code.trim_end().ends_with(|c: char| c.is_ascii_digit() || ")}]".contains(c));
        let operator = [("s", 2), ("tr", 2), ("y", 2), ("m", 1), ("", 1)].into_iter().find_map(
            |(name, parts)| {
                let after = rest.strip_prefix(name).filter(|_| quote.is_none() && starts_word)?;
                let delimiters = if name.is_empty() {
                    if follows_value { "" } else { "/" }
                } else {
                    "/|#!{~@:,"
                };
                let opens =
                    after.starts_with(|c| delimiters.contains(c)) && unclosed < UNCLOSED_PATTERNS;
                let found = opens.then(|| pattern(after, parts))?;
                unclosed += usize::from(found.is_none());
                found
            },
        );
        if let Some((last, after)) = operator {
            let flags = after.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            code.extend([if flags.contains('e') { last } else { "" }, ";"]);
            rest = &after[flags.len()..];
            continue;
        }
        if "\"'`".contains(c) && !code.ends_with('\\') {
            quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
        }
        code.push(c);
        rest = &rest[c.len_utf8()..];
    }
    code
}

/// The last of the delimited parts that start `text`, and what follows them.
fn pattern(text: &str, parts: usize) -> Option<(&str, &str)> {
    let opener = text.chars().next().filter(|c| "/|#!{~@:,".contains(*c))?;
    let closer = if opener == '{' { '}' } else { opener };
    let (mut last, mut rest) = ("", &text[1..]);
    for _ in 0..parts {
        let mut is_escaped = false;
        (last, rest) = rest.split_once(|c| {
            let closes = c == closer && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        })?;
    }
    Some((last, rest))
}
