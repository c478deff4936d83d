//! The distinct calls of some transcripts, as a plain list that is safe to commit.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use termaxa_parse::{Call, ToolAction, redact};

use crate::agents::transcript::{self, Found, Sighting, Transcript, Unread};

/// What every home and every project is called in an export.
const HOME: &str = "/home/user";
const PROJECT: &str = "/home/user/project";
/// What comes before an account's name in a path, and what it becomes along with that name. Agents
/// also spell a project's path with dashes, to name a folder after it.
const HOME_PREFIXES: &[(&str, &str)] = &[
    ("/home/", HOME),
    ("/Users/", HOME),
    (r"\Users\", r"\Users\user"),
    (r"\Users\\", r"\Users\\user"),
    ("-home-", "-home-user"),
    ("-Users-", "-Users-user"),
];

/// The calls, with no prompts, outputs, file tools' texts, secrets or home paths. It shows as JSON Lines.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// They are sorted, so that a later export differs only by what is new.
    rows: BTreeSet<String>,
    /// How many calls were seen.
    pub calls: u64,
    /// What could not be read.
    pub unread: Vec<Unread>,
}

impl Export {
    /// Reads `transcripts`. `home` is this user's, in case it is in an unusual place.
    pub fn of(transcripts: &[Transcript], home: Option<&Path>) -> Self {
        let mut export = Self::default();
        for transcript in transcripts {
            transcript::read(transcript, &mut |found| match found {
                Found::Call(sighting) => {
                    export.calls += 1;
                    export.rows.insert(row(&sighting, home).to_string());
                }
                Found::Unread(unread) => export.unread.push(unread),
                Found::Progress(_) => {}
            });
        }
        export
    }

    /// Whether a file that starts with `first_line` is an earlier export, and so may be replaced.
    pub fn wrote(first_line: &str) -> bool {
        serde_json::from_str::<Value>(first_line.trim_start_matches('\u{feff}'))
            .is_ok_and(|row| row["project"] == PROJECT)
    }

    /// How many calls are distinct.
    pub fn distinct(&self) -> usize {
        self.rows.len()
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            writeln!(f, "{row}")?;
        }
        Ok(())
    }
}

fn row(sighting: &Sighting, home: Option<&Path>) -> Value {
    let mut row = match &sighting.call {
        Call::Shell { command, shell: None } => json!({ "command": command }),
        Call::Shell { command, shell } => json!({ "command": command, "shell": shell }),
        call => json!({ "call": without_file_texts(call.clone()) }),
    };
    row["cwd"] = sighting.cwd.to_string_lossy().into();
    Anonymiser::new(&sighting.session.directory, home).clean_json(&mut row);
    row["project"] = PROJECT.into();
    row
}

fn without_file_texts(mut call: Call) -> Call {
    match &mut call {
        Call::Patch { text } => *text = headers_of(text),
        Call::Tool(tool) => {
            for action in &mut tool.actions {
                if let ToolAction::Patch(text) = action {
                    *text = headers_of(text);
                }
            }
        }
        _ => {}
    }
    call
}

/// A patch without the lines that it changes, which no policy looks at.
fn headers_of(patch: &str) -> String {
    let headers: Vec<_> =
        patch.lines().filter(|line| line.trim_start().starts_with("*** ")).collect();
    if !headers.is_empty() {
        return headers.join("\n");
    }
    // A unified diff is displayed by its files' names, and comes back as headers of the other kind.
    match Call::spelt(&Call::Patch { text: patch.to_owned() }.to_string()) {
        Call::Patch { text } => text,
        _ => String::new(),
    }
}

/// The folders of one session, each with what it is called in an export. The project comes first.
struct Anonymiser {
    folders: Vec<(PathBuf, &'static str)>,
}

impl Anonymiser {
    fn new(project: &Path, own_home: Option<&Path>) -> Self {
        let session_home = super::world::home_around(project);
        let homes = [Some(session_home.as_path()), own_home];
        let mut folders = Vec::new();
        // A home is no project, and neither is a folder above one.
        if !homes.iter().flatten().any(|home| home.starts_with(project)) {
            folders.push((project.to_owned(), PROJECT));
        }
        for home in homes.into_iter().flatten().filter(|home| home.parent().is_some()) {
            folders.push((home.to_owned(), HOME));
        }
        Self { folders }
    }

    fn clean_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.clean(text),
            Value::Array(items) => {
                for item in items {
                    self.clean_json(item);
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    self.clean_json(member);
                }
            }
            _ => {}
        }
    }

    fn clean(&self, text: &str) -> String {
        let mut text = redact(text);
        for (folder, name) in &self.folders {
            for spelling in spellings(folder) {
                text = replace_folder(&text, &spelling, name);
            }
        }
        for (prefix, replacement) in HOME_PREFIXES {
            text = replace_account(&text, prefix, replacement);
        }
        text
    }
}

/// A folder as commands spell it. Away from Windows, a session keeps `C:\proj` as `/C:/proj`.
fn spellings(folder: &Path) -> Vec<String> {
    let text = folder.to_string_lossy().into_owned();
    let mut spellings = vec![text.clone()];
    if let Some(with_drive) = text.strip_prefix('/')
        && with_drive.contains(":/")
    {
        spellings.extend([with_drive.to_owned(), with_drive.replace('/', "\\")]);
    }
    spellings
}

/// Replaces `folder` where it starts a path, and not where it is part of a longer name or path.
fn replace_folder(text: &str, folder: &str, replacement: &str) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(folder) {
        let end = start + folder.len();
        if !text[..start].ends_with(is_name_char) && !text[end..].starts_with(is_name_char) {
            replaced += &text[done..start];
            replaced += replacement;
            done = end;
        }
    }
    replaced + &text[done..]
}

/// Replaces each `prefix` that starts a path, with the account's name after it.
fn replace_account(text: &str, prefix: &str, replacement: &str) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(prefix) {
        let after = &text[start + prefix.len()..];
        let is_in_name = |c: char| is_name_char(c) && !prefix.ends_with(c);
        let name_length = after.len() - after.trim_start_matches(is_in_name).len();
        // `src/home/page.tsx` is in nobody's home, but `/mnt/c/Users/ann` is.
        let is_inner = prefix.contains("home") && text[..start].ends_with(is_name_char);
        if start >= done && name_length > 0 && !is_inner {
            replaced += &text[done..start];
            replaced += replacement;
            done = start + prefix.len() + name_length;
        }
    }
    replaced + &text[done..]
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

#[cfg(test)]
mod tests {
    use termaxa_parse::{FileUse, Tool};

    use super::*;

    #[test]
    fn a_tools_actions_keep_no_secret_account_or_file_text() {
        let actions = vec![
            ToolAction::Command { text: "TOKEN=x9f3k2mq make".into(), shell: None },
            ToolAction::File(FileUse::Read, "/Users/ann/notes.md".into()),
            ToolAction::Patch("--- a/a.md\n+++ b/a.md\n@@ -0,0 +1 @@\n+private\n".into()),
        ];
        let mut call = json!(without_file_texts(Call::Tool(Tool::new("run", actions))));
        Anonymiser::new("/Users/ann/shop".as_ref(), None).clean_json(&mut call);
        let expected = json!([
            { "command": { "text": "TOKEN=[redacted] make", "shell": null } },
            { "file": ["read", "/home/user/notes.md"] },
            { "patch": "*** Update File: a.md" },
        ]);
        assert_eq!(call["tool"]["actions"], expected);
    }

    #[test]
    fn no_account_is_named() {
        let mac = Anonymiser::new("/Users/ann/shop".as_ref(), None);
        let windows = Anonymiser::new("/C:/Users/ann/shop".as_ref(), None);
        for (anonymiser, text, expected) in [
            (
                &mac,
                "rm /Users/ann/shop/a /Users/ann/shop2",
                "rm /home/user/project/a /home/user/shop2",
            ),
            (&mac, "ls /home/bo.b/x src/home/page.tsx", "ls /home/user/x src/home/page.tsx"),
            (&mac, "cat /tmp/agent/-Users-ann-shop/out", "cat /tmp/agent/-Users-user-shop/out"),
            (
                &windows,
                r"cd C:\Users\ann\shop; ls D:\Users\ann",
                r"cd /home/user/project; ls D:\Users\user",
            ),
        ] {
            assert_eq!(anonymiser.clean(text), expected);
        }
    }
}
