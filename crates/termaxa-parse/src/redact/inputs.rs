//! Heredocs, here-strings and the arguments of `echo` and `sed`, where they go to a place for secrets.

use std::ops::Range;

use super::bytes::{at_most, is_among, is_blank, is_name_byte, looks_generated, runs, skip};
use super::files::is_secret_file;
use super::value::{Spans, arguments, mark};

/// The signs of a program that reads a secret on its standard input.
#[rustfmt::skip]
const SECRET_READERS: &[&str] = &[
    "--password-stdin", "--with-token", "--passphrase-fd", "-pass stdin", "chpasswd", "passwd ",
    "sudo -S", "pass insert", "secret-tool store", " secret set ", " secret put ", " secret create ",
    " secrets import", " secrets create ", " secrets versions add ", " env add ", "vault login",
    " kv put ",
];
/// The commands that print their arguments.
const PRINTERS: &[&str] = &["echo", "printf", "Write-Output"];
/// The PowerShell commands that take a file and then its text.
const FILE_WRITERS: &[&str] = &["Set-Content", "Add-Content"];
/// How far from a printer its destination is looked for. The bound keeps the scan linear.
const NEARBY_BYTES: usize = 512;

pub(super) fn scan(text: &str, spans: &mut Spans) {
    if text.contains(['>', '|']) || text.contains("-Content") || text.contains("-content") {
        scan_printers(text, spans);
    }
    if text.contains("<<") {
        scan_documents(text, spans);
    }
    if text.contains("sed ") {
        scan_edits(text, spans);
    }
}

/// Marks what looks like a key in a `sed` of a secret file, as when one key replaces another.
fn scan_edits(text: &str, spans: &mut Spans) {
    let mut end_of_last_command = 0;
    for (start, name) in runs(text, is_name_byte) {
        if start < end_of_last_command || name != "sed" {
            continue;
        }
        let (values, end) = arguments(text, start + name.len());
        end_of_last_command = end;
        let Some((file, scripts)) = values.split_last() else { continue };
        if !names_secret_file(&text[file.clone()]) {
            continue;
        }
        for script in scripts {
            for (offset, word) in runs(&text[script.clone()], is_name_byte) {
                let is_variable_name = word.contains('_') && word == word.to_ascii_uppercase();
                if looks_generated(word) && !is_variable_name {
                    spans.push(script.start + offset..script.start + offset + word.len());
                }
            }
        }
    }
}

fn scan_printers(text: &str, spans: &mut Spans) {
    let mut end_of_last_command = 0;
    for (start, name) in runs(text, is_name_byte) {
        let is_printer = is_among(name, PRINTERS);
        if start < end_of_last_command || !(is_printer || is_among(name, FILE_WRITERS)) {
            continue;
        }
        let (mut values, end) = arguments(text, start + name.len());
        end_of_last_command = end;
        values.retain(|value| !is_option(&text[value.clone()]));

        if !is_printer {
            if values.first().is_some_and(|file| names_secret_file(&text[file.clone()])) {
                mark_settings(text, &values[1..], spans);
            }
        } else if goes_to_secret_place(at_most(&text[end..], NEARBY_BYTES)) {
            let has_format = name == "printf" && values.len() > 1;
            let printed = if has_format { &values[1..] } else { &values[..] };
            mark_settings(text, printed, spans);
        }
    }
}

/// Whether this is an option such as `-n` or `-Path`, or the `export` before a setting.
fn is_option(word: &str) -> bool {
    let letters = word.strip_prefix('-');
    word == "export" || letters.is_some_and(|letters| letters.chars().all(char::is_alphabetic))
}

/// Whether a printer's output is secret, going by the text after its arguments.
fn goes_to_secret_place(after: &str) -> bool {
    let rest_of_command = after.split([';', '&', '\n']).next().unwrap_or_default();
    if rest_of_command.contains(['>', '|']) {
        return takes_secret_input(rest_of_command);
    }
    // With no destination of its own, it may be in a group that has one: `{ echo a; echo b; } > .env`.
    let Some((inside, after_group)) = after.split_once("} >").or_else(|| after.split_once(") >"))
    else {
        return false;
    };
    let opens_later = inside.contains("{ ") || inside.contains("{\n") || inside.contains(" (");
    !opens_later && starts_with_secret_file(after_group.trim_start_matches('>'))
}

/// Marks the heredocs and here-strings of commands that take a secret.
fn scan_documents(text: &str, spans: &mut Spans) {
    let mut heredoc_end = None;
    let mut end_of_last_string = 0;
    for (line_start, line) in runs(text, |byte| byte != b'\n') {
        if let Some(delimiter) = heredoc_end {
            if line.trim() == delimiter {
                heredoc_end = None;
            } else {
                mark_setting(text, line_start..line_start + line.trim_end().len(), spans);
            }
            continue;
        }
        for (offset, command) in runs(line, |byte| !matches!(byte, b';' | b'&')) {
            let Some((before, after)) = command.split_once("<<") else { continue };
            let start = line_start + offset + before.len() + "<<<".len();
            if start < end_of_last_string || !takes_secret_input(command) {
                continue;
            }
            if after.starts_with('<') {
                let (mut values, end) = arguments(text, skip(text, start, is_blank));
                values.truncate(1);
                mark_settings(text, &values, spans);
                end_of_last_string = end;
            } else {
                heredoc_end = heredoc_delimiter(after);
            }
        }
    }
}

/// The delimiter in what follows `<<`.
fn heredoc_delimiter(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let delimiter = &rest[..skip(rest, 0, is_name_byte)];
    if delimiter.is_empty() { None } else { Some(delimiter) }
}

/// Whether a command sends its input to a secret file, or to a program that reads a password.
fn takes_secret_input(command: &str) -> bool {
    let after_redirects = command.split('>').skip(1);
    let writers = ["tee ", "Out-File ", "out-file ", "-Content ", "-content "];
    let after_writers = writers.iter().flat_map(|writer| command.split(writer).skip(1));
    SECRET_READERS.iter().any(|reader| command.contains(reader))
        || after_redirects.chain(after_writers).any(starts_with_secret_file)
}

/// Whether the first of these words that is no option names a secret file.
fn starts_with_secret_file(words: &str) -> bool {
    words.split_whitespace().find(|word| !word.starts_with('-')).is_some_and(names_secret_file)
}

fn names_secret_file(word: &str) -> bool {
    let path = word.trim_matches(['"', '\'', '`', ';', ')', '.']);
    // Trimming took the dot off a name such as `.env`, along with the end of a sentence.
    let start = word.find(path).unwrap_or_default();
    let name = word[..start + path.len()].rsplit(['/', '\\', '"', '\'']).next().unwrap_or_default();
    is_secret_file(name)
}

fn mark_settings(text: &str, lines: &[Range<usize>], spans: &mut Spans) {
    for line in lines {
        mark_setting(text, line.clone(), spans);
    }
}

/// Marks a line of a secret file, and leaves its `NAME=` visible.
fn mark_setting(text: &str, mut line: Range<usize>, spans: &mut Spans) {
    let name_end = skip(text, line.start, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_'
    });
    if name_end > line.start && name_end < line.end && text[name_end..].starts_with('=') {
        line.start = name_end + 1;
    }
    mark(text, line, spans);
}
