//! The tool calls in a script of Codex's code mode, as far as their arguments are written out.
//!
//! Nothing is evaluated but string literals, `const` names for them, and `+`. That needs only
//! tokens, and no syntax tree.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::js_tokens::{Token, tokenize};

/// The most bytes that joining strings may produce.
const TEXT_BYTES: usize = 1 << 20;
const CONSTANT_LIMIT: usize = 64;
/// The most tokens of one object that are looked at.
const OBJECT_TOKENS: usize = 4096;
/// The fields that say what a call does. A call with none of them written out cannot be judged.
const TELLING_KEYS: [&str; 5] = ["cmd", "command", "input", "patch", "path"];

/// One `tools.NAME(…)`.
pub(super) struct ScriptCall<'a> {
    pub(super) tool: &'a str,
    /// JSON: a string, or an object of those fields that are strings. `None` if the command or the
    /// patch is computed at run time.
    pub(super) arguments: Option<String>,
}

type Constants<'a> = HashMap<&'a str, String>;

pub(super) fn calls(source: &str) -> Vec<ScriptCall<'_>> {
    use Token::{Name, Punctuation};

    let tokens = tokenize(source);
    let mut constants = Constants::new();
    let mut calls = Vec::new();
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Name("const"), Name(name), Punctuation('='), value @ ..] => {
                if constants.len() < CONSTANT_LIMIT
                    && let Some(text) = string_value(value, &constants)
                {
                    constants.insert(name, text);
                } else {
                    // An earlier constant of this name no longer holds.
                    constants.remove(name);
                }
            }
            [Name("tools"), Punctuation('.'), Name(tool), Punctuation('('), rest @ ..] => {
                let arguments = first_argument(rest, &constants).map(|value| value.to_string());
                calls.push(ScriptCall { tool, arguments });
            }
            _ => {}
        }
    }
    calls
}

fn first_argument(tokens: &[Token<'_>], constants: &Constants<'_>) -> Option<Value> {
    let [Token::Punctuation('{'), inside @ ..] = tokens else {
        return string_value(tokens, constants).map(Value::String);
    };
    let fields = string_fields(inside, constants);
    if TELLING_KEYS.iter().any(|key| fields.contains_key(*key)) {
        Some(Value::Object(fields))
    } else {
        None
    }
}

/// The value of literals and constants joined by `+`, if that is the whole expression.
fn string_value(mut tokens: &[Token<'_>], constants: &Constants<'_>) -> Option<String> {
    let mut joined = String::new();
    while joined.len() < TEXT_BYTES {
        match tokens.first()? {
            Token::Literal(text) => joined.push_str(text),
            Token::Name(name) => joined.push_str(constants.get(name)?),
            Token::UnknownString | Token::Punctuation(_) => return None,
        }
        match tokens.get(1) {
            Some(Token::Punctuation('+')) => tokens = &tokens[2..],
            // A name starts the next statement, in a script that has no semicolons.
            None | Some(Token::Name(_) | Token::Punctuation(',' | ';' | ')' | '}')) => {
                return Some(joined);
            }
            _ => return None,
        }
    }
    None
}

/// The fields that are strings, in the object whose `{` comes just before `tokens`.
fn string_fields(tokens: &[Token<'_>], constants: &Constants<'_>) -> Map<String, Value> {
    let mut fields = Map::new();
    let mut depth = 0;
    let mut is_start_of_field = true;
    for (index, token) in tokens.iter().enumerate().take(OBJECT_TOKENS) {
        if is_start_of_field && let Some((key, text)) = string_field(&tokens[index..], constants) {
            fields.insert(key, Value::String(text));
        }
        match token {
            Token::Punctuation('(' | '[' | '{') => depth += 1,
            Token::Punctuation(')' | ']' | '}') if depth == 0 => break,
            Token::Punctuation(')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        is_start_of_field = depth == 0 && *token == Token::Punctuation(',');
    }
    fields
}

/// The key and the value of the field that `tokens` start with, if that value is a string.
fn string_field(tokens: &[Token<'_>], constants: &Constants<'_>) -> Option<(String, String)> {
    let key = match tokens.first()? {
        Token::Name(key) => (*key).to_owned(),
        Token::Literal(key) => key.clone(),
        Token::UnknownString | Token::Punctuation(_) => return None,
    };
    let value = match tokens {
        [_, Token::Punctuation(':'), value @ ..] => value,
        // Without a colon, `{cmd}` is short for `{cmd: cmd}`.
        _ => tokens,
    };
    Some((key, string_value(value, constants)?))
}

#[cfg(test)]
mod tests {
    fn read(source: &str) -> Vec<Option<String>> {
        let calls = super::calls(source).into_iter();
        calls.map(|call| call.arguments).collect()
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
