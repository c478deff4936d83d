//! The trust that some agents want before they run a hook. Giving it is left to the user.

use std::path::Path;

use serde_json::{Value, json};

use super::document::{self, settings};
use super::hooks::Entry;
use super::layout::{self, Format};
use super::{Finding, Scope, Site, same_file, sha256};
use crate::Agent;

impl Site {
    pub(super) fn trust(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let (trusted, otherwise, step) = match (agent, scope) {
            (Agent::Codex, _) => return self.codex_trust(scope),
            (Agent::Copilot, Scope::Project) => (
                self.copilot_trust(),
                "a headless run skips the hook",
                "start `copilot` here, and trust the folder for future sessions",
            ),
            (Agent::Pi, Scope::Project) => (
                self.pi_trust(),
                "a headless run skips the hook",
                "start `pi` here, and choose Trust",
            ),
            (Agent::Gemini, Scope::Project) => (
                self.gemini_trust(),
                "it will not load the hook",
                "start `gemini` here, and trust the folder (`/permissions` changes an earlier answer)",
            ),
            _ => return Vec::new(),
        };
        // These agents ask at their first start, so only a refusal to trust is a fault.
        Vec::from_iter(match trusted {
            Some(true) => None,
            Some(false) => Some(Finding::problem(
                format!("{agent} was told not to trust this folder, so it skips the hook"),
                step,
            )),
            None => Some(Finding::warning(
                format!("{agent} does not trust this folder yet, so {otherwise}"),
                step,
            )),
        })
    }

    /// Codex wants the project trusted, and each entry too, and runs without a word otherwise.
    fn codex_trust(&self, scope: Scope) -> Vec<Finding> {
        let config = toml_settings(&self.user_folder(Agent::Codex).join("config.toml"));
        let mut findings = Vec::new();

        let repository = self.project.ancestors().find(|folder| folder.join(".git").exists());
        let level = |folder: &Path| Some(&entry_for(&config["projects"], folder)?["trust_level"]);
        let level = level(&self.project).or_else(|| level(repository?));
        if scope == Scope::Project && level.is_none_or(|level| level != "trusted") {
            findings.push(Finding::problem(
                "Codex CLI does not trust this project, so it skips the hook",
                "start `codex` here, and trust the folder",
            ));
        }

        let Format::Hooks(table) = layout::format(Agent::Codex) else { return findings };
        for file in self.files(Agent::Codex, scope) {
            let is_trusted = |entry: &Entry<'_>| {
                let (group, hook) = entry.position;
                let suffix = format!(":{}:{group}:{hook}", snake_case(entry.event));
                let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
                states.any(|(key, state)| {
                    key.strip_suffix(&suffix).is_some_and(|path| same_file(path.as_ref(), &file))
                        && state["trusted_hash"] == codex_hash(entry)
                        && state["enabled"] != false
                })
            };
            let hooks = settings(&file);
            let entries = table.entries(&hooks);
            let waiting: Vec<_> =
                entries.iter().filter(|e| !is_trusted(e)).map(|e| e.event).collect();
            if !waiting.is_empty() {
                let (name, events) = (self.display(&file), waiting.join(", "));
                findings.push(Finding::problem(
                    format!("Codex CLI skips the hook in {name}: it is not trusted for {events}"),
                    "start `codex`, open `/hooks`, and trust each Termaxa entry",
                ));
            }
        }
        findings
    }

    fn copilot_trust(&self) -> Option<bool> {
        let config = settings(&self.user_folder(Agent::Copilot).join("config.json"));
        let mut folders = config["trustedFolders"].as_array()?.iter().filter_map(Value::as_str);
        folders
            .any(|trusted| self.project.ancestors().any(|above| same_file(above, trusted.as_ref())))
            .then_some(true)
    }

    fn pi_trust(&self) -> Option<bool> {
        let folder = self.user_folder(Agent::Pi);
        let decisions = settings(&folder.join("trust.json"));
        let nearest =
            self.project.ancestors().find_map(|above| entry_for(&decisions, above)?.as_bool());
        nearest.or_else(|| {
            match settings(&folder.join("settings.json"))["defaultProjectTrust"].as_str() {
                Some("always") => Some(true),
                Some("never") => Some(false),
                _ => None,
            }
        })
    }

    fn gemini_trust(&self) -> Option<bool> {
        let folder = self.user_folder(Agent::Gemini);
        if settings(&folder.join("settings.json"))["security"]["folderTrust"]["enabled"] == false {
            return Some(true);
        }
        let rules = settings(&folder.join("trustedFolders.json"));
        self.project.ancestors().find_map(|above| {
            let trusts_parent = |(path, rule): (&String, &Value)| {
                rule == "TRUST_PARENT"
                    && Path::new(path).parent().is_some_and(|parent| same_file(parent, above))
            };
            let own = entry_for(&rules, above).map(|rule| rule != "DO_NOT_TRUST");
            own.or_else(|| rules.as_object()?.iter().any(trusts_parent).then_some(true))
        })
    }
}

/// What a TOML settings file says, or null if it is missing or broken.
pub(super) fn toml_settings(path: &Path) -> Value {
    let text = document::read(path).ok().flatten();
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

/// The value for `folder` in an object whose keys are paths.
fn entry_for<'a>(by_path: &'a Value, folder: &Path) -> Option<&'a Value> {
    let mut entries = by_path.as_object()?.iter();
    entries.find(|(path, _)| same_file(path.as_ref(), folder)).map(|(_, value)| value)
}

/// The digest by which Codex knows an entry: of its JSON, with defaults filled in and keys sorted.
fn codex_hash(entry: &Entry<'_>) -> String {
    let mut identity = json!({
        "event_name": snake_case(entry.event),
        "hooks": [{"async": false, "timeout": 600}],
    });
    for (key, value) in entry.hook.as_object().into_iter().flatten() {
        identity["hooks"][0][key] = value.clone();
    }
    if let Some(matcher) = entry.matcher {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", sha256(identity.to_string()))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
