//! A configuration file as its owner wrote it.

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, fs};

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde_json::Value;

use super::WiringError;

const BOM: &str = "\u{feff}";

/// The editor rejects the escapes in which an emoji is often saved, so it is shown noncharacters of
/// the same length in their place.
const DISGUISES: [(&str, &str); 2] = [(r"\ud", "\u{fdd0}"), (r"\uD", "\u{fdd1}")];

/// A file's text, or `None` if there is no file.
pub(super) fn read(path: &Path) -> Result<Option<String>, WiringError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(WiringError::io(path))?,
    };
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        _ => Err(WiringError::malformed(path)("it is not saved as UTF-8".into())),
    }
}

/// Replaces a file in one step, or removes it. A link stays a link, and permissions are kept.
pub(super) fn write(path: &Path, text: Option<&str>) -> Result<(), WiringError> {
    let written = match text {
        Some(text) => replace(path, text),
        None if path.is_symlink() && path.extension().is_some_and(|kind| kind == "json") => {
            replace(path, "{}\n")
        }
        None => fs::remove_file(path),
    };
    written.map_err(WiringError::io(path))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(target) = fs::canonicalize(path) else {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        return fs::File::create_new(path)?.write_all(text.as_bytes());
    };
    // A rename would get round a file that its owner made read-only.
    let permissions = fs::OpenOptions::new().write(true).open(&target)?.metadata()?.permissions();
    let mut staged = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(permissions)?;
    staged.as_file().sync_all()?;
    staged.persist(target)?;
    Ok(())
}

/// What a JSON settings file says, or null if it is missing or broken.
pub(super) fn settings(path: &Path) -> Value {
    let text = read(path).ok().flatten();
    text.and_then(|text| Document::parse(&text).ok()).map(|file| file.value).unwrap_or_default()
}

/// Something that editors put in JSON, and that some agents will not read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Liberty {
    ByteOrderMark,
    Comment,
    TrailingComma,
}

impl fmt::Display for Liberty {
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
    /// What it said when it was parsed.
    pub(super) value: Value,
    pub(super) liberties: Vec<Liberty>,
}

impl Document {
    /// A blank file counts as an empty object.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut liberties = Vec::from_iter(text.starts_with(BOM).then_some(Liberty::ByteOrderMark));
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let invalid = |error: &dyn fmt::Display| format!("it is not valid JSON ({error})");

        // The editor forgives missing commas and single quotes, and no agent does.
        let strict = without_liberties(text, &mut liberties).map_err(|error| invalid(&error))?;
        let value: Value = serde_json::from_slice(&strict).map_err(|error| invalid(&error))?;
        if DISGUISES.iter().any(|(_, disguise)| text.contains(disguise)) {
            return Err("it holds a Unicode noncharacter".into());
        }
        if !value.is_object() {
            return Err("it does not hold a JSON object".into());
        }
        let tree = CstRootNode::parse(&disguised(text), &ParseOptions::default())
            .map_err(|e| invalid(&e))?;
        Ok(Self { tree, value, liberties })
    }

    pub(super) fn root(&self) -> CstObject {
        self.tree.object_value_or_set()
    }

    pub(super) fn text(&self) -> String {
        let bom = if self.liberties.contains(&Liberty::ByteOrderMark) { BOM } else { "" };
        let text = format!("{bom}{}", self.tree);
        DISGUISES.iter().fold(text, |text, (escape, disguise)| text.replace(disguise, escape))
    }
}

fn disguised(text: &str) -> String {
    let disguise = |part: &str| {
        DISGUISES.iter().fold(part.to_owned(), |part, (escape, with)| part.replace(escape, with))
    };
    // The second half of an escaped backslash starts no escape.
    text.split(r"\\").map(disguise).collect::<Vec<_>>().join(r"\\")
}

/// Blanks out comments and trailing commas, so that errors keep their line and column.
fn without_liberties(
    text: &str,
    found: &mut Vec<Liberty>,
) -> Result<Vec<u8>, jsonc_parser::errors::ParseError> {
    let mut strict = text.as_bytes().to_vec();
    let text = disguised(text);
    let mut scanner = Scanner::new(&text);
    let mut comma = None;
    while let Some(token) = scanner.scan()? {
        let here = scanner.token_start()..scanner.token_end();
        let liberty = match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => Some((here, Liberty::Comment)),
            Token::CloseBrace | Token::CloseBracket => {
                comma.take().map(|comma| (comma, Liberty::TrailingComma))
            }
            token => {
                comma = (token == Token::Comma).then_some(here);
                None
            }
        };
        if let Some((range, liberty)) = liberty {
            strict[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            found.push(liberty);
        }
    }
    Ok(strict)
}

/// A value in the form that the editor inserts.
pub(super) fn insertable(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        // The editor escapes quotes and nothing else.
        Value::String(text) => CstInputValue::String(text.replace('\\', r"\\")),
        Value::Array(items) => CstInputValue::Array(items.iter().map(insertable).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), insertable(value))).collect(),
        ),
    }
}
