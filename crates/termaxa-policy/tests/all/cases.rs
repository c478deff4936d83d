//! Reads `fixtures/commands/*.cases`, whose format is in `docs/contributing.md`.

use std::path::{Path, PathBuf};

use termaxa_parse::{Call, Content, Plan, Shell, read};
use termaxa_policy::Preset;

use crate::shop;

/// A command with its label, and what the reader makes of it.
pub(crate) struct Case {
    pub(crate) line: usize,
    /// `allow`, `ask`, `deny`, or `stop` for either of the last two.
    pub(crate) label: String,
    pub(crate) command: String,
    /// The preset that judges it, if that is not the starter.
    pub(crate) preset: Option<Preset>,
    pub(crate) plan: Plan,
}

pub(crate) fn fixtures_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/commands")
}

/// The name of each file of cases, without its extension.
pub(crate) fn topics() -> Vec<String> {
    let mut topics = Vec::new();
    for entry in fixtures_folder().read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(topic) = name.strip_suffix(".cases") {
            topics.push(topic.to_owned());
        }
    }
    topics.sort();
    topics
}

pub(crate) fn cases_of(topic: &str) -> Vec<Case> {
    let file = std::fs::read_to_string(fixtures_folder().join(format!("{topic}.cases"))).unwrap();
    // The cases are written for a Unix, so on Windows they get Git Bash's name for the home.
    let file = if cfg!(windows) { file.replace("/home/dev", "/c/Users/dev") } else { file };
    let mut fresh_world = shop::world();
    let mut world = fresh_world.clone();
    let mut preset = None;
    let mut shell: Option<Shell> = None;
    let mut cases = Vec::new();
    for Entry { line, keyword, text } in entries(&file) {
        match keyword {
            "" => world = fresh_world.clone(),
            "preset" => preset = Some(Preset::named(&text).unwrap()),
            "shell" => shell = serde_json::from_value(text.into()).ok(),
            "shells" => {
                fresh_world.set_shells(&[serde_json::from_value(text.into()).unwrap()]);
                world = fresh_world.clone();
            }
            "file" => {
                let (name, content) = text.split_once('\n').unwrap_or((&text, ""));
                let path = Path::new(shop::PROJECT).join(name);
                world.add_file(path, Some(&format!("{content}\n")), Content::Unsaved);
            }
            "allow" | "ask" | "deny" | "stop" => {
                let call = Call::Shell { command: text.clone(), shell };
                let plan = read(&call, shop::PROJECT.as_ref(), &world);
                cases.push(Case { line, label: keyword.to_owned(), command: text, preset, plan });
            }
            other => panic!("{topic}.cases:{line}: unknown keyword `{other}`"),
        }
    }
    cases
}

/// A keyword, and its text with any `| ` lines that continue it. A blank line is an empty keyword.
struct Entry<'a> {
    line: usize,
    keyword: &'a str,
    text: String,
}

fn entries(file: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for (index, line) in file.lines().enumerate() {
        if line.starts_with('#') {
            continue;
        }
        if let Some(more) = line.trim_start().strip_prefix('|')
            && let Some(entry) = entries.last_mut()
        {
            entry.text.push('\n');
            entry.text.push_str(more.strip_prefix(' ').unwrap_or(more));
        } else {
            let (keyword, text) = line.split_once(' ').unwrap_or((line, ""));
            entries.push(Entry { line: index + 1, keyword, text: text.trim_start().to_owned() });
        }
    }
    entries
}
