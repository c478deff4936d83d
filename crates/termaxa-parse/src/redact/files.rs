//! Secrets in the text of a file, whose name says how to read it.

use std::ops::Range;
use std::path::Path;

use super::bytes::{has_digit, is_quote, lines, looks_generated, runs};
use super::value::Spans;
use super::{layouts, names, scan_all_but_names};
use crate::secrets;
use crate::text::listed;

/// The languages in which a value with no quotes around it is an expression.
const CODE_EXTENSIONS: &str = "c cc cjs cpp cs dart ex exs go h hpp ipynb java js jsx kt lua m mjs \
    php py rb rs scala svelte swift tf ts tsx vue zig";

/// How the names of files end that hold a login and nothing else. A file that also holds settings,
/// such as `.npmrc`, is not among them: what an agent writes there is evidence.
#[rustfmt::skip]
const LOGIN_ENDINGS: &[&str] = &[
    ".pem", "netrc", "token", "password", "secret", "credentials", "credentials.json",
    "credentials.toml", "credentials.tfrc.json", "auth.json", "oauth_creds.json",
];

pub(super) fn find_secrets(path: &Path, text: &str) -> Spans {
    let mut spans = Spans::new();
    names::scan(text, &mut spans);
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    if listed(CODE_EXTENSIONS, &extension) {
        spans.retain(|span| !is_expression(text, span));
    }
    scan_all_but_names(text, &mut spans);
    if listed("csv tsv", &extension) {
        layouts::scan_table(text, &mut spans);
    }
    if is_secret_file(&path.file_name().unwrap_or_default().to_string_lossy()) {
        scan_generated_words(text, &mut spans);
    }
    spans
}

/// Whether all that a file of this name holds is secret.
pub(super) fn is_secret_file(name: &str) -> bool {
    secrets::is_secret_settings(name)
        || secrets::is_private_key(name)
        || matches!(name, ".pgpass" | "pgpass.conf")
        || LOGIN_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_expression(text: &str, span: &Range<usize>) -> bool {
    let is_quoted = text.as_bytes()[..span.start].last().is_some_and(|&byte| is_quote(byte));
    let value = text.get(span.clone()).unwrap_or_default();
    // A name and its value may both be inside one string, as in `"TOKEN=x9f3 make"`.
    let may_be_literal = has_digit(value) && !value.contains(['(', '[', '<']);
    !is_quoted && !may_be_literal
}

/// Marks the keys in a secret file, and not its ports and hosts, which a reason may have to name.
fn scan_generated_words(text: &str, spans: &mut Spans) {
    let is_word_byte = |byte: u8| !byte.is_ascii_whitespace() && !b"=:@\"'".contains(&byte);
    for (start, word) in runs(text, is_word_byte) {
        let end = start + word.len();
        let is_name = text[end..].starts_with('=') && text[..start].ends_with('\n');
        if !is_name && looks_generated(word) {
            spans.push(start..end);
        }
    }
}

/// The same spans, without the line ends inside them.
pub(super) fn split_at_line_ends(text: &str, spans: Spans) -> Spans {
    let mut parts = Spans::new();
    for span in spans {
        let start = text.floor_char_boundary(span.start);
        let inside = &text[start..text.ceil_char_boundary(span.end).max(start)];
        for (offset, line) in lines(inside) {
            parts.push(start + offset..start + offset + line.len());
        }
    }
    parts
}
