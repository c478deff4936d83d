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
    #[allow(dead_code, reason = "the playground's check sets the same scene in a browser")]
    pub(crate) scene: Scene,
    pub(crate) plan: Plan,
}

/// What the lines before a case have set up.
#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct Scene {
    shell: Option<Shell>,
    shells: Option<Vec<Shell>>,
    /// The name and text of each file that is added to the shop.
    files: Vec<(String, String)>,
}

impl Scene {
    fn read(&self, command: &str) -> Plan {
        let mut world = shop::world();
        if let Some(shells) = &self.shells {
            world.set_shells(shells);
        }
        for (name, text) in &self.files {
            world.add_file(Path::new(shop::PROJECT).join(name), Some(text), Content::Unsaved);
        }
        let call = Call::Shell { command: command.to_owned(), shell: self.shell };
        read(&call, shop::PROJECT.as_ref(), &world)
    }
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
    let mut scene = Scene::default();
    let mut preset = None;
    let mut cases = Vec::new();
    for Entry { line, keyword, text } in entries(&file) {
        match keyword {
            "" => scene.files.clear(),
            "preset" => preset = Some(Preset::named(&text).unwrap()),
            "shell" => scene.shell = serde_json::from_value(text.into()).ok(),
            "shells" => {
                scene.shells = Some(vec![serde_json::from_value(text.into()).unwrap()]);
                scene.files.clear();
            }
            "file" => {
                let (name, content) = text.split_once('\n').unwrap_or((&text, ""));
                scene.files.push((name.to_owned(), format!("{content}\n")));
            }
            "allow" | "ask" | "deny" | "stop" => {
                let label = keyword.to_owned();
                let plan = scene.read(&text);
                cases.push(Case { line, label, command: text, preset, scene: scene.clone(), plan });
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
