//! A rough tokenizer for any language that has names, quotes and line comments.

use crate::languages::quotes::find_unescaped;

/// Perl's and Ruby's other ways to start a string, and the quote that each amounts to.
const QUOTE_PREFIXES: [(&str, char); 5] =
    [("qx", '`'), ("%x", '`'), ("qq", '"'), ("%q", '\''), ("q", '\'')];

#[derive(Clone, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name, with `::` and `->` as dots.
    Name(String),
    /// The quote around a string, and its text.
    Quoted(char, &'a str),
    /// Any other character but a blank. A newline is one.
    Mark(char),
}

pub(super) struct Line<'a> {
    pub(super) is_indented: bool,
    /// With the newline that ends it.
    pub(super) tokens: Vec<Token<'a>>,
}

/// The tokens of `text`, in which `comment` starts a comment.
pub(crate) fn tokens<'a>(text: &'a str, comment: &str) -> Vec<Token<'a>> {
    lines(text, comment).into_iter().flat_map(|line| line.tokens).collect()
}

/// As [`tokens`], line by line. A string may span lines without starting a new one.
pub(super) fn lines<'a>(text: &'a str, comment: &str) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut line = Line { is_indented: false, tokens: Vec::new() };
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        // The `#` of Perl's `$#list` starts no comment.
        let before = &text[..text.len() - rest.len()];
        let follows_blank = before.chars().next_back().is_none_or(char::is_whitespace);
        let mut length = c.len_utf8();
        if follows_blank && rest.starts_with(comment) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if let Some((token, string_length)) = string(rest) {
            line.tokens.push(token);
            length = string_length;
        } else if is_in_name(c) {
            length = name_length(rest);
            line.tokens.push(Token::Name(rest[..length].replace("::", ".").replace("->", ".")));
        } else if c == '\n' {
            line.tokens.push(Token::Mark(c));
            lines.push(line);
            line = Line { is_indented: rest[1..].starts_with([' ', '\t']), tokens: Vec::new() };
        } else if !c.is_whitespace() {
            line.tokens.push(Token::Mark(c));
        }
        rest = &rest[length..];
    }
    lines.push(line);
    lines
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_$@".contains(c)
}

/// The length of the dotted name that `text` starts with.
fn name_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_in_name);
    while let Some(next) = ["::", "->", "."].iter().find_map(|link| rest.strip_prefix(link))
        && next.starts_with(char::is_alphabetic)
    {
        rest = next.trim_start_matches(is_in_name);
    }
    // Elixir's `File.rm!(…)`.
    if rest.starts_with("!(") {
        rest = &rest[1..];
    }
    text.len() - rest.len()
}

/// The string that `text` starts with, and its length. One that never closes runs to the end.
fn string(text: &str) -> Option<(Token<'_>, usize)> {
    let (quote, inside, closer) = opening(text)?;
    match find_unescaped(inside, closer) {
        Some(end) => {
            Some((Token::Quoted(quote, &inside[..end]), text.len() - inside.len() + end + 1))
        }
        None => Some((Token::Quoted(quote, inside), text.len())),
    }
}

/// The quote that a string starting here amounts to, the text after it, and what closes it.
fn opening(text: &str) -> Option<(char, &str, char)> {
    if let quote @ ('"' | '\'' | '`') = text.chars().next()? {
        return Some((quote, &text[1..], quote));
    }
    let (prefix, quote) =
        QUOTE_PREFIXES.into_iter().find(|(prefix, _)| text.starts_with(prefix))?;
    let delimited = &text[prefix.len()..];
    let closer = match delimited.chars().next()? {
        '(' => ')',
        '{' => '}',
        '[' => ']',
        '/' => '/',
        _ => return None,
    };
    Some((quote, &delimited[1..], closer))
}
