//! A JSON configuration file as its owner wrote it, comments and all.
//!
//! Two parsers read it. serde_json says what it means, as strictly as an agent would, and
//! jsonc-parser's syntax tree edits it without touching the rest.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde_json::Value;

use super::error::Malformed;
use super::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// jsonc-parser rejects the surrogate escapes in which an emoji is often saved, such as `\ud83d`.
/// So it is shown a noncharacter in place of each one's start, which has the same length in bytes.
const STAND_INS: [(&str, &str); 2] = [(r"\ud", "\u{fdd0}"), (r"\uD", "\u{fdd1}")];

/// What a JSON or TOML settings file says, or null if it is missing or broken.
pub(super) fn settings(path: &Path) -> Value {
    let Ok(Some(text)) = files::read(path) else {
        return Value::Null;
    };
    if files::has_extension(path, "toml") {
        return toml::from_str(&text).unwrap_or_default();
    }
    match Document::parse(&text) {
        Ok(document) => document.value,
        Err(_) => Value::Null,
    }
}

/// Something that editors put in JSON, and that some agents will not read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Laxity {
    ByteOrderMark,
    Comment,
    TrailingComma,
}

impl fmt::Display for Laxity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ByteOrderMark => "byte order mark",
            Self::Comment => "comments",
            Self::TrailingComma => "trailing commas",
        })
    }
}

/// A JSON object that can be edited in place.
pub(super) struct Document {
    tree: CstRootNode,
    /// What it said when it was parsed. Edits do not change this.
    pub(super) value: Value,
    /// Where it departs from strict JSON, in order.
    pub(super) laxities: Vec<Laxity>,
}

impl Document {
    /// A blank file counts as an empty object.
    pub(super) fn parse(mut text: &str) -> Result<Self, Malformed> {
        let mut laxities = Vec::new();
        if let Some(rest) = text.strip_prefix(BYTE_ORDER_MARK) {
            laxities.push(Laxity::ByteOrderMark);
            text = rest;
        }
        if text.trim().is_empty() {
            text = "{}\n";
        }
        let editable = with_stand_ins(text);

        // jsonc-parser forgives missing commas and single quotes, and no agent does. So we blank
        // out only what some agent allows, and have serde_json judge the rest.
        let mut strict = text.as_bytes().to_vec();
        for (span, laxity) in find_laxities(&editable)? {
            blank_out(&mut strict[span]);
            laxities.push(laxity);
        }
        let value: Value = serde_json::from_slice(&strict)?;
        // A stand-in that was in the file already would be written back as an escape.
        if STAND_INS.iter().any(|(_, stand_in)| text.contains(stand_in)) {
            return Err(Malformed::Noncharacter);
        }
        if !value.is_object() {
            return Err(Malformed::NotAnObject);
        }
        let tree = CstRootNode::parse(&editable, &ParseOptions::default())?;
        Ok(Self { tree, value, laxities })
    }

    pub(super) fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    /// The text to save, with the edits.
    pub(super) fn text(&self) -> String {
        let mut text = self.tree.to_string();
        for (escape, stand_in) in STAND_INS {
            text = text.replace(stand_in, escape);
        }
        if self.laxities.contains(&Laxity::ByteOrderMark) {
            text.insert_str(0, BYTE_ORDER_MARK);
        }
        text
    }
}

fn with_stand_ins(text: &str) -> String {
    // The second half of an escaped backslash starts no escape, as in `C:\\udev`.
    let mut parts: Vec<String> = text.split(r"\\").map(String::from).collect();
    for part in &mut parts {
        for (escape, stand_in) in STAND_INS {
            *part = part.replace(escape, stand_in);
        }
    }
    parts.join(r"\\")
}

/// Where the comments and trailing commas are.
fn find_laxities(text: &str) -> Result<Vec<(Range<usize>, Laxity)>, Malformed> {
    let mut found = Vec::new();
    let mut scanner = Scanner::new(text);
    let mut comma_before = None;
    while let Some(token) = scanner.scan()? {
        let span = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => found.push((span, Laxity::Comment)),
            Token::Comma => comma_before = Some(span),
            Token::CloseBrace | Token::CloseBracket => {
                if let Some(comma) = comma_before.take() {
                    found.push((comma, Laxity::TrailingComma));
                }
            }
            _ => comma_before = None,
        }
    }
    Ok(found)
}

/// Line breaks stay, so that an error after these bytes keeps its line and column.
fn blank_out(bytes: &mut [u8]) {
    for byte in bytes {
        if *byte != b'\n' {
            *byte = b' ';
        }
    }
}

/// A value in the form that the syntax tree takes.
pub(super) fn insertable(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        // jsonc-parser escapes quotes and nothing else.
        Value::String(text) => CstInputValue::String(text.replace('\\', r"\\")),
        Value::Array(items) => CstInputValue::Array(items.iter().map(insertable).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), insertable(value))).collect(),
        ),
    }
}
