//! Secrets in the short flags of known programs, such as `mysql -p`.

use std::ops::Range;

use super::bytes::{runs, skip};
use super::value::{Spans, mark, word_at};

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
    /// The same, where one command may have several such flags.
    Repeated,
    /// `-u user:SECRET`, Samba's `-U user%SECRET`, or a cookie as in `-b session=SECRET`.
    UserAndPassword,
}

impl SecretFlags {
    /// The flags that carry a secret once `word`, a program or a subcommand, has appeared.
    fn after(word: &str) -> Option<Self> {
        // On Windows a program may have its extension, and quotes around a path with spaces.
        let word = word.trim_end_matches(['"', '\'']).strip_suffix(".exe").unwrap_or(word);
        // The word may have a path in front, or the end of another command.
        let name = word.rsplit(['/', '\\', '(', '"', '\'', '`', ';', '|', '&']).next()?;
        let (flags, form): (&[&str], _) = match name {
            "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" => {
                (&["-p"], Form::Attached)
            }
            "sshpass" | "login" | "twine" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => {
                (&["-p"], Form::Value)
            }
            "redis-cli" | "valkey-cli" => (&["-a"], Form::Value),
            "sqlcmd" | "bcp" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" => {
                (&["-P"], Form::Value)
            }
            "ldapsearch" | "ldapadd" | "ldapmodify" => (&["-w"], Form::Value),
            "openssl" => (&["-passin", "-passout", "-pass", "-hmac", "-k", "-K"], Form::Repeated),
            "ssh-keygen" => (&["-N", "-P"], Form::Repeated),
            "add-generic-password" | "add-internet-password" => (&["-w"], Form::Value),
            "unlock-keychain" | "create-keychain" | "cqlsh" => (&["-p"], Form::Value),
            "smbclient" | "rpcclient" => (&["--user", "-U"], Form::UserAndPassword),
            "secret" | "put-parameter" => (&["--body", "-b", "--value"], Form::Value),
            "curl" => (&["--user", "--proxy-user", "-u", "-U", "-b"], Form::UserAndPassword),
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
            // Only a flag of one letter can have its value joined on, and OpenSSL's `-key` is no `-k`.
            let can_be_joined = flag.len() == 2 && self.form != Form::Repeated;
            if can_be_joined || rest.is_empty() || rest.starts_with('=') {
                return Some(flag);
            }
        }
        None
    }

    fn mark_value(self, text: &str, value: Range<usize>, spans: &mut Spans) {
        if self.form != Form::UserAndPassword {
            mark(text, value, spans);
        } else if let Some(colon) =
            text.get(value.clone()).and_then(|pair| pair.find([':', '%', '=']))
        {
            mark(text, value.start + colon + 1..value.end, spans);
        }
    }
}

pub(super) fn scan(text: &str, spans: &mut Spans) {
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
            let argument = word_at(text, value_start);
            flags.mark_value(text, argument.value, spans);
            end_of_last_secret = argument.end;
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
