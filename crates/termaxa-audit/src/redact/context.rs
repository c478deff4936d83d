//! Secrets that only the rest of their line gives away: short flags, heredocs and piped passwords.

use std::ops::Range;

use super::bytes::{end_of_any, is_blank, is_name_byte, runs, skip};
use super::value::{Spans, mark, word_at};

/// The signs of a program that reads a password on its standard input.
const PASSWORD_READERS: &[&str] = &[
    "--password-stdin",
    "--with-token",
    "chpasswd",
    "sudo -S",
    " secret set ",
    " secret put ",
    " secret create ",
];

/// How the names of secret files end. This crate does not depend on `termaxa-parse`, which has the
/// gate's list of secret files, so `tests/all/secret_files.rs` keeps the two in step.
#[rustfmt::skip]
const SECRET_FILE_ENDINGS: &[&str] = &[
    // Settings.
    ".env", ".flaskenv", ".dev.vars", ".secrets",
    // Private keys.
    ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore",
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
    // Logins.
    "netrc", ".pgpass", "token", "password", "secret", "credentials", "credentials.json",
    "credentials.toml", "credentials.tfrc.json", "auth.json", "oauth_creds.json",
];
/// How the JSON files start in which a cloud hands out an account's key.
const ACCOUNT_KEY_STARTS: &[&str] =
    &["service-account", "service_account", "serviceAccount", "client_secret"];
const EXAMPLE_FILE_ENDINGS: &[&str] = &[".example", ".sample", ".template"];

/// What comes just before a word that is written to standard output. The longer forms come first.
const PRODUCERS: &[&str] = &["<<<", "echo -n ", "echo ", "printf '%s' ", "printf %s ", "printf "];

/// The flags of one program that carry a secret.
#[derive(Clone, Copy)]
struct SecretFlags {
    flags: &'static [&'static str],
    form: Form,
}

/// How a flag takes its secret.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `-pSECRET`. A separate word is something else.
    Attached,
    /// `-p SECRET` or `-pSECRET`.
    Value,
    /// `-u user:SECRET`.
    UserAndPassword,
}

impl SecretFlags {
    /// The flags that carry a secret once `word`, a program or a subcommand, has appeared.
    fn after(word: &str) -> Option<Self> {
        // The word may have a path in front, or the end of another command.
        let name = word.rsplit(['/', '(', '"', '\'', '`', ';', '|', '&']).next()?;
        let (flags, form): (&[&str], _) = match name {
            "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" => {
                (&["-p"], Form::Attached)
            }
            "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => {
                (&["-p"], Form::Value)
            }
            "redis-cli" | "valkey-cli" => (&["-a"], Form::Value),
            "sqlcmd" | "zip" | "unzip" => (&["-P"], Form::Value),
            "ldapsearch" | "ldapadd" | "ldapmodify" => (&["-w"], Form::Value),
            "openssl" => (&["-passin", "-passout"], Form::Value),
            "secret" | "put-parameter" => (&["--body", "-b", "--value"], Form::Value),
            "curl" => (&["--user", "--proxy-user", "-u", "-U"], Form::UserAndPassword),
            "http" | "https" | "xh" => (&["-a"], Form::UserAndPassword),
            _ => return None,
        };
        Some(Self { flags, form })
    }

    /// The flag that `word` starts with, if a secret comes after it.
    fn find_in(self, word: &str) -> Option<&'static str> {
        for flag in self.flags {
            let Some(rest) = word.strip_prefix(flag) else { continue };
            if self.form == Form::Attached && rest.is_empty() {
                return None;
            }
            // Only a flag of one letter can have its value joined on.
            if flag.len() == 2 || rest.is_empty() || rest.starts_with('=') {
                return Some(flag);
            }
        }
        None
    }

    fn mark_value(self, text: &str, value: Range<usize>, spans: &mut Spans) {
        if self.form != Form::UserAndPassword {
            mark(text, value, spans);
        } else if let Some(colon) = text[value.clone()].find(':') {
            mark(text, value.start + colon + 1..value.end, spans);
        }
    }
}

pub(super) fn scan(text: &str, spans: &mut Spans) {
    scan_flags(text, spans);
    scan_inputs(text, spans);
}

fn scan_flags(text: &str, spans: &mut Spans) {
    let mut expected: Option<SecretFlags> = None;
    let mut end_of_last_secret = 0;
    for (start, word) in runs(text, |byte| !byte.is_ascii_whitespace()) {
        if start < end_of_last_secret {
            continue;
        }
        if let Some(flags) = expected
            && let Some(flag) = flags.find_in(word)
        {
            let value_start = skip(text, start + flag.len(), |byte| matches!(byte, b' ' | b'='));
            let value = word_at(text, value_start);
            if let Some(secret) = value.secret {
                flags.mark_value(text, secret, spans);
            }
            end_of_last_secret = value.end;
            // The same flag may come again for another program, as in `sshpass -p x ssh -p 22`.
            if flags.form == Form::Value {
                expected = None;
            }
        }

        let ends_line = word != "\\" && text[start + word.len()..].starts_with('\n');
        if ends_line || word.ends_with([';', '|', '&']) {
            expected = None;
        } else if let Some(flags) = SecretFlags::after(word) {
            expected = Some(flags);
        }
    }
}

/// Marks heredocs, here-strings and `echo` arguments that go where secrets go.
fn scan_inputs(text: &str, spans: &mut Spans) {
    let mut heredoc_end = None;
    for (line_start, line) in runs(text, |byte| byte != b'\n') {
        if let Some(delimiter) = heredoc_end {
            if line.trim() == delimiter {
                heredoc_end = None;
            } else {
                mark_setting(text, line_start..line_start + line.trim_end().len(), spans);
            }
            continue;
        }
        if !line.contains(['<', '>', '|']) {
            continue;
        }
        for (offset, command) in runs(line, |byte| !matches!(byte, b';' | b'&')) {
            if !takes_secret_input(command) {
                continue;
            }
            if let Some(producer_end) = end_of_any(command, PRODUCERS) {
                let value_start = skip(text, line_start + offset + producer_end, is_blank);
                if let Some(secret) = word_at(text, value_start).secret {
                    mark_setting(text, secret, spans);
                }
            } else if let Some((_, rest)) = command.split_once("<<") {
                heredoc_end = heredoc_delimiter(rest);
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
    let after_tees = command.split("tee ").skip(1);
    PASSWORD_READERS.iter().any(|reader| command.contains(reader))
        || after_redirects.chain(after_tees).any(starts_with_secret_file)
}

/// Whether the first of these words that is no option names a secret file.
fn starts_with_secret_file(words: &str) -> bool {
    let path = words.split_whitespace().find(|word| !word.starts_with('-')).unwrap_or_default();
    let name = path.trim_matches(['"', '\'', ';']).rsplit('/').next().unwrap_or_default();
    if EXAMPLE_FILE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let is_account_key =
        name.ends_with(".json") && ACCOUNT_KEY_STARTS.iter().any(|start| name.starts_with(start));
    is_account_key
        || name.starts_with(".env")
        || SECRET_FILE_ENDINGS.iter().any(|ending| name.ends_with(ending))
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
