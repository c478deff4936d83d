//! Secrets that only the rest of their line gives away: short flags, heredocs and piped passwords.

use super::value::{mark, mark_word};
use super::{Spans, is_name_byte, runs, skip};

/// How a flag takes its secret.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// `-pSECRET`. A separate word is something else.
    Attached,
    /// `-p SECRET` or `-pSECRET`.
    Value,
    /// `-u user:SECRET`.
    Pair,
}

/// The flags that carry a secret once `word` has appeared in a command.
fn flags_after(word: &str) -> Option<(&'static [&'static str], Takes)> {
    Some(match word.rsplit('/').next()? {
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" => {
            (&["-p"], Takes::Attached)
        }
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => {
            (&["-p"], Takes::Value)
        }
        "redis-cli" | "valkey-cli" => (&["-a"], Takes::Value),
        "sqlcmd" | "zip" | "unzip" => (&["-P"], Takes::Value),
        "ldapsearch" | "ldapadd" | "ldapmodify" => (&["-w"], Takes::Value),
        "openssl" => (&["-passin", "-passout"], Takes::Value),
        "secret" | "put-parameter" => (&["--body", "-b", "--value"], Takes::Value),
        "curl" => (&["--user", "--proxy-user", "-u", "-U"], Takes::Pair),
        "http" | "https" | "xh" => (&["-a"], Takes::Pair),
        _ => return None,
    })
}

pub(super) fn scan(text: &str, spans: &mut Spans) {
    flags(text, spans);
    inputs(text, spans);
}

fn flags(text: &str, spans: &mut Spans) {
    let (mut armed, mut done) = (None, 0);
    for (start, word) in runs(text, |byte| !byte.is_ascii_whitespace()) {
        if start < done {
            continue;
        }
        let end = start + word.len();
        if let Some((flags, takes)) = armed.filter(|_| word.starts_with('-')) {
            let flags: &[&str] = flags;
            let matches = |flag: &&&str| {
                word.strip_prefix(**flag)
                    .is_some_and(|rest| flag.len() == 2 || rest.is_empty() || rest.starts_with('='))
            };
            if let Some(flag) =
                flags.iter().find(matches).filter(|flag| takes != Takes::Attached || word != **flag)
            {
                let value = skip(text, start + flag.len(), |byte| matches!(byte, b' ' | b'='));
                let mut found = Spans::new();
                done = mark_word(text, value, &mut found);
                for span in found {
                    let user = text[span.clone()].find(':').map(|colon| colon + 1);
                    if let Some(kept) = if takes == Takes::Pair { user } else { Some(0) } {
                        mark(text, span.start + kept..span.end, spans);
                    }
                }
                armed = armed.filter(|_| takes != Takes::Value);
            }
        }
        let program = word.rsplit(['(', '"', '\'', '`', ';', '|', '&']).next().unwrap_or(word);
        let ends_command =
            word.ends_with([';', '|', '&']) || (word != "\\" && text[end..].starts_with('\n'));
        armed = flags_after(program).or(armed).filter(|_| !ends_command);
    }
}

/// Whether a command line sends its input to a secret file, or to a program that reads a password.
fn takes_secret_input(line: &str) -> bool {
    const READERS: &[&str] = &[
        "--password-stdin",
        "--with-token",
        "chpasswd",
        "sudo -S",
        " secret set ",
        " secret put ",
        " secret create ",
    ];
    const FILES: &[&str] = &[
        ".pem",
        ".key",
        "netrc",
        ".pgpass",
        "credentials",
        "id_rsa",
        "id_ed25519",
        "id_ecdsa",
        "token",
        "password",
        "secret",
    ];
    let is_secret_file = |target: &str| {
        let path =
            target.split_whitespace().find(|word| !word.starts_with('-')).unwrap_or_default();
        let name = path.trim_matches(['"', '\'', ';']).rsplit('/').next().unwrap_or_default();
        let is_example =
            [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
        !is_example
            && (name.starts_with(".env")
                || name.ends_with(".env")
                || FILES.iter().any(|ending| name.ends_with(ending)))
    };
    READERS.iter().any(|reader| line.contains(reader))
        || line.split('>').skip(1).chain(line.split("tee ").skip(1)).any(is_secret_file)
}

/// Heredocs, here-strings and `echo` arguments that go where secrets go.
fn inputs(text: &str, spans: &mut Spans) {
    let mut delimiter = None;
    for (start, line) in runs(text, |byte| byte != b'\n') {
        if delimiter.is_some() {
            if delimiter.take_if(|delimiter| line.trim() == *delimiter).is_none() {
                mark_setting(text, start, start + line.trim_end().len(), spans);
            }
            continue;
        }
        if !line.contains(['<', '>', '|']) {
            continue;
        }
        let commands = runs(line, |byte| !matches!(byte, b';' | b'&'));
        for (offset, command) in commands.filter(|(_, command)| takes_secret_input(command)) {
            let start = start + offset;
            let producer = ["<<<", "echo -n ", "echo ", "printf '%s' ", "printf %s ", "printf "]
                .iter()
                .find_map(|producer| Some(command.find(producer)? + producer.len()));
            if let Some(value) = producer {
                let mut found = Spans::new();
                mark_word(text, skip(text, start + value, super::is_blank), &mut found);
                found.into_iter().for_each(|span| mark_setting(text, span.start, span.end, spans));
            } else if let Some((_, rest)) = command.split_once("<<") {
                let name = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
                delimiter =
                    Some(&name[..skip(name, 0, is_name_byte)]).filter(|name| !name.is_empty());
            }
        }
    }
}

/// Marks a line of a secret file, and leaves its `NAME=` visible.
fn mark_setting(text: &str, start: usize, end: usize, spans: &mut Spans) {
    let name_end = skip(text, start, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_'
    });
    let is_named = name_end > start && name_end < end && text[name_end..].starts_with('=');
    mark(text, if is_named { name_end + 1 } else { start }..end, spans);
}
