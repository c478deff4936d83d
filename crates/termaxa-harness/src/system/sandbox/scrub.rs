//! Takes the tokens and passwords out of a package manager's settings, and leaves them valid.

use std::path::Path;

use termaxa_parse::redact;

/// A setting is secret if its name holds one of these.
const SECRET_WORDS: [&str; 8] = [
    "token",
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "authident",
    "httpheaders",
];
/// These are parts of too many other words, so they count only at the end of a name.
const SECRET_ENDINGS: [&str; 8] =
    ["auth", "key", "otp", "helper", "pass", "pwd", "login", "master"];

/// A file's text without its secrets and its comments.
#[derive(Default)]
pub(super) struct Scrubbed {
    pub(super) text: String,
    /// Whether the file has a secret, if only in a comment.
    pub(super) had_secret: bool,
}

/// What becomes of a line that sets a secret.
#[derive(Clone, Copy)]
enum SecretLine {
    Dropped,
    /// Its name stays, with this after it. A Gradle build fails on a property that is missing, and
    /// Yarn on a registry with nothing under it.
    Emptied(&'static str),
}

/// Scrubs `text`, whose syntax is told by the name of its `file`.
pub(super) fn scrub(file: &Path, text: &str) -> Scrubbed {
    let text = text.trim_start_matches('\u{feff}');
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("xml") => scrub_xml(text),
        Some("yml" | "yaml") => scrub_lines(text, SecretLine::Emptied(" \"\"")),
        Some("properties") => scrub_lines(text, SecretLine::Emptied("=")),
        _ => scrub_lines(text, SecretLine::Dropped),
    }
}

fn scrub_lines(text: &str, secret_line: SecretLine) -> Scrubbed {
    let mut scrubbed = Scrubbed::default();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let setting = line.trim_start().trim_start_matches(['#', ';', ' ']);
        let is_comment = line.trim_start().starts_with(['#', ';']);
        let (name, value) = setting.split_once(['=', ' ', '\t']).unwrap_or((setting, ""));
        let value = value.trim_start_matches(['=', ' ', '\t']).trim_end();
        if !is_secret(name, value) {
            let kept = scrubbed.without_other_secrets(line);
            if !is_comment && let Some(kept) = kept {
                scrubbed.text.push_str(&kept);
                scrubbed.text.push('\n');
            }
            continue;
        }

        scrubbed.had_secret = true;
        if is_comment {
            continue;
        }
        if let SecretLine::Emptied(empty) = secret_line {
            // A property may also be written `name:value`.
            let name = name.split_inclusive(':').next().unwrap_or(name);
            scrubbed.text.push_str(&format!("{}{name}{empty}\n", indent_of(line)));
        }
        let mut last = line;
        while let Some(more) = lines
            .next_if(|next| last.ends_with('\\') || indent_of(next).len() > indent_of(line).len())
        {
            last = more;
        }
    }
    scrubbed
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn scrub_xml(text: &str) -> Scrubbed {
    let mut scrubbed = Scrubbed::default();
    let mut rest = text;
    while let Some((content, markup)) = rest.split_once('<') {
        let kept = scrubbed.without_other_secrets(content).unwrap_or_default();
        scrubbed.text.push_str(&kept);
        if let Some(comment) = markup.strip_prefix("!--") {
            let (comment, after) = comment.split_once("-->").unwrap_or((comment, ""));
            // A comment cannot hold another, so this goes no deeper.
            scrubbed.had_secret |= scrub_xml(&comment.replace("<!--", "")).had_secret;
            rest = after;
            continue;
        }
        let (tag, after) = markup.split_once('>').unwrap_or((markup, ""));
        let kept = scrubbed.without_other_secrets(tag).unwrap_or_default();
        scrubbed.text.push_str(&format!("<{kept}>"));
        rest = after;

        let name = tag.split_whitespace().next().unwrap_or_default();
        let opens_element = !tag.starts_with(['/', '?', '!']) && !tag.ends_with('/');
        if opens_element && is_secret_name(name) {
            let end = after.find(&format!("</{name}")).unwrap_or(after.len());
            if !is_harmless_value(after[..end].trim()) {
                scrubbed.had_secret = true;
                rest = &after[end..];
            }
        }
    }
    scrubbed.text.push('\n');
    scrubbed
}

impl Scrubbed {
    /// For text whose name gives no secret away. A URL stays without its login, or the tool would
    /// take a company's package names to the public registry. `None` if it still shows a secret.
    fn without_other_secrets(&mut self, text: &str) -> Option<String> {
        let kept = without_logins(text);
        let shows_secret = !kept.contains("${") && redact(&kept) != kept;
        self.had_secret |= shows_secret || kept != text;
        if shows_secret { None } else { Some(kept) }
    }
}

fn without_logins(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let host_end = piece.find(['/', ' ', '\n']).unwrap_or(piece.len());
        let host_start = piece[..host_end].rfind('@').map_or(0, |at| at + 1);
        kept.push_str("://");
        kept.push_str(&piece[host_start..]);
    }
    kept
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.trim_end_matches("[]").trim_matches(['"', '\'', ':']).to_ascii_lowercase();
    if value.is_empty() {
        // The value may be on the next line. But this may as well be a scope, such as `auth`.
        return !name.contains("//") && has_secret_word(&name);
    }
    is_secret_name(&name) && !is_harmless_value(value.trim_matches(['"', '\'']))
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    has_secret_word(&name) || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn has_secret_word(lowercase: &str) -> bool {
    SECRET_WORDS.iter().any(|word| lowercase.contains(word))
}

/// Whether a value is a switch, or only names a variable, as `${NPM_TOKEN}` does.
fn is_harmless_value(value: &str) -> bool {
    let Some(variable) = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) else {
        return matches!(value, "" | "true" | "false");
    };
    let variable = variable.trim_end_matches([':', '-', '?']);
    variable.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_other_settings_stay() {
        for (file, text, kept) in [
            (".npmrc", "//a.test/:_authToken=hush\nfund=false\n", "fund=false\n"),
            (
                ".npmrc",
                "@a:registry=https://me:hush@a.test/@a\n",
                "@a:registry=https://a.test/@a\n",
            ),
            (".npmrc", "# _auth = hush\n", ""),
            (
                ".yarnrc",
                "\"//a.test/:_authToken\" \"hush\"\nsave-exact true\n",
                "save-exact true\n",
            ),
            (
                ".yarnrc.yml",
                "npmScopes:\n  auth:\n    npmAuthToken:\n      hush\n    npmAlwaysAuth: true\n",
                "npmScopes:\n  auth:\n    npmAuthToken: \"\"\n    npmAlwaysAuth: true\n",
            ),
            (
                "gradle.properties",
                "signingKey=hush\\\nhush\ngpr.token:hush\norg.gradle.caching=true\n",
                "signingKey=\ngpr.token:=\norg.gradle.caching=true\n",
            ),
            (
                "uv.toml",
                "[[index]]\nurl = \"https://hush@a.test/simple\"\n",
                "[[index]]\nurl = \"https://a.test/simple\"\n",
            ),
            (
                "pip.conf",
                "[global]\nextra-index-url =\n  https://me:hush@a.test\n",
                "[global]\nextra-index-url =\n  https://a.test\n",
            ),
            (
                "settings.xml",
                "<server><id>a</id><password><![CDATA[hu<sh]]></password></server>",
                "<server><id>a</id><password></password></server>\n",
            ),
            ("settings.xml", "<a><!-- <sonar.token>hush</sonar.token> --></a>", "<a></a>\n"),
        ] {
            let scrubbed = scrub(file.as_ref(), text);
            assert_eq!((scrubbed.text.as_str(), scrubbed.had_secret), (kept, true), "{text}");
        }
    }

    #[test]
    fn a_file_without_a_secret_stays_as_it_is() {
        for (file, text) in [
            (".npmrc", "//a.test/:_authToken=${NPM_TOKEN}\nregistry=https://a.test/\n"),
            ("gradle.properties", "org.gradle.jvmargs=-Xmx2g -Dfile.encoding=UTF-8\n"),
            ("settings.xml", "<?xml version=\"1.0\"?>\n<password>${env.PW}</password>\n"),
        ] {
            let scrubbed = scrub(file.as_ref(), text);
            assert_eq!((scrubbed.text.as_str(), scrubbed.had_secret), (text, false));
        }
    }
}
