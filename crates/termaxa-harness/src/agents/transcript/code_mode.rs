//! The tool calls in a script of Codex's code mode, as far as their arguments are written out.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The most bytes that joining strings may produce.
const TEXT_LIMIT: usize = 1 << 20;

/// One `tools.NAME(…)`.
pub(super) struct ScriptCall<'a> {
    pub(super) tool: &'a str,
    /// JSON: a string, or an object of those fields that are strings.
    pub(super) arguments: String,
    /// False if the command or the patch is computed at run time.
    pub(super) is_complete: bool,
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    /// `None` for a template with a substitution in it.
    Text(Option<String>),
    Mark(char),
}

type Constants<'a> = HashMap<&'a str, String>;

pub(super) fn calls(source: &str) -> Vec<ScriptCall<'_>> {
    use Token::{Mark, Name};

    let (tokens, mut constants, mut calls) = (tokens(source), Constants::new(), Vec::new());
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Name("const"), Name(name), Mark('='), rest @ ..] => {
                match text(rest, &constants).filter(|_| constants.len() < 64) {
                    Some(text) => constants.insert(name, text),
                    None => constants.remove(name),
                };
            }
            [Name("tools"), Mark('.'), Name(tool), Mark('('), rest @ ..] => {
                let (arguments, is_complete) = match rest {
                    [Mark('{'), fields @ ..] => object(fields, &constants),
                    _ => text(rest, &constants)
                        .map_or((Value::Null, false), |text| (text.into(), true)),
                };
                calls.push(ScriptCall { tool, arguments: arguments.to_string(), is_complete });
            }
            _ => {}
        }
    }
    calls
}

/// The value of literals and constants joined by `+`, if that is the whole expression.
fn text(mut tokens: &[Token<'_>], constants: &Constants<'_>) -> Option<String> {
    let mut joined = String::new();
    while joined.len() < TEXT_LIMIT {
        joined += match tokens.first()? {
            Token::Text(text) => text.as_ref()?,
            Token::Name(name) => constants.get(name)?,
            Token::Mark(_) => return None,
        };
        match tokens.get(1) {
            Some(Token::Mark('+')) => tokens = &tokens[2..],
            None | Some(Token::Name(_) | Token::Mark(',' | ';' | ')' | '}')) => {
                return Some(joined);
            }
            _ => return None,
        }
    }
    None
}

/// The string fields of the object whose `{` has just been read, and whether none that matters is computed.
fn object(tokens: &[Token<'_>], constants: &Constants<'_>) -> (Value, bool) {
    let (mut fields, mut depth, mut starts_field) = (Map::new(), 0, true);
    for (at, token) in tokens.iter().enumerate().take(4096) {
        let key = match token {
            Token::Name(key) => Some(*key),
            Token::Text(key) => key.as_deref(),
            Token::Mark('(' | '[' | '{') => {
                depth += 1;
                None
            }
            Token::Mark(')' | ']' | '}') if depth == 0 => break,
            Token::Mark(')' | ']' | '}') => {
                depth -= 1;
                None
            }
            Token::Mark(_) => None,
        };
        if let Some(key) = key.filter(|_| starts_field) {
            // Without a colon, `{cmd}` is short for `{cmd: cmd}`.
            let value = if tokens.get(at + 1) == Some(&Token::Mark(':')) { at + 2 } else { at };
            fields.extend(
                text(&tokens[value..], constants).map(|text| (key.to_owned(), text.into())),
            );
        }
        starts_field = depth == 0 && *token == Token::Mark(',');
    }
    let is_complete =
        ["cmd", "command", "input", "patch", "path"].iter().any(|key| fields.contains_key(*key));
    (fields.into(), is_complete)
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let after = |end: &str| rest.split_once(end).map_or("", |(_, after)| after);
        rest = match first {
            '/' if rest.starts_with("//") => after("\n"),
            '/' if rest.starts_with("/*") => after("*/"),
            '"' | '\'' | '`' => {
                let (text, after) = string(first, &rest[1..]);
                tokens.push(Token::Text(text));
                after
            }
            _ if is_name(first) => {
                let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
                tokens.push(Token::Name(name));
                after
            }
            _ => {
                tokens.push(Token::Mark(first));
                &rest[first.len_utf8()..]
            }
        }
        .trim_start();
    }
    tokens
}

/// Decodes a literal up to its closing `quote`, and returns what follows it.
fn string(quote: char, body: &str) -> (Option<String>, &str) {
    let (mut units, mut is_literal, mut chars) = (Vec::new(), true, body.chars());
    while let Some(c) = chars.next() {
        let c = match c {
            _ if c == quote => {
                return (is_literal.then(|| String::from_utf16_lossy(&units)), chars.as_str());
            }
            // Not a string after all, but a quote in a regular expression.
            '\n' if quote != '`' => break,
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some('b') => '\x08',
                Some('0') => '\0',
                Some(kind @ ('x' | 'u')) => {
                    let digits = match chars.as_str().strip_prefix('{') {
                        Some(_) => chars.by_ref().skip(1).take_while(|&c| c != '}').collect(),
                        None => {
                            chars.by_ref().take(if kind == 'x' { 2 } else { 4 }).collect::<String>()
                        }
                    };
                    let code = u32::from_str_radix(&digits, 16).unwrap_or(0xFFFD);
                    let Some(c) = char::from_u32(code) else {
                        units.push(u16::try_from(code).unwrap_or(0xFFFD)); // half of a pair
                        continue;
                    };
                    c
                }
                Some('\n') | None => continue,
                Some(other) => other,
            },
            c => {
                is_literal &= !(quote == '`' && c == '$' && chars.as_str().starts_with('{'));
                c
            }
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    (None, chars.as_str())
}

#[cfg(test)]
mod tests {
    fn read(source: &str) -> Vec<Option<String>> {
        let calls = super::calls(source).into_iter();
        calls.map(|call| call.is_complete.then_some(call.arguments)).collect()
    }

    #[test]
    fn only_written_out_commands_are_read() {
        for (source, expected) in [
            (
                r#"tools.exec_command({cmd: "a " + 'b\n', n: [1, {cmd: "x"}]})"#,
                Some(r#"{"cmd":"a b\n"}"#),
            ),
            (
                r#"const cmd = `\u00e9\x41`; tools.exec_command({cmd, "workdir": "/w"})"#,
                Some(r#"{"cmd":"éA","workdir":"/w"}"#),
            ),
            ("const p = 'patch'\nawait tools.apply_patch(p) // tools.no()", Some(r#""patch""#)),
            ("text('tools.no()'); tools.exec_command({cmd: `rm ${x}`})", None),
            ("tools.exec_command({cmd: 'rm ' + x})", None),
            ("tools.exec_command({cmd: 'a'.repeat(2)})", None),
        ] {
            assert_eq!(read(source), [expected.map(String::from)], "{source}");
        }
    }
}
