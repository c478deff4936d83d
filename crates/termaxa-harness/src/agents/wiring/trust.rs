//! The trust that some agents want before they run a hook. Giving it is left to the user.

use std::path::Path;

use serde_json::{Value, json};

use super::document::settings;
use super::events;
use super::files::{same_file, sha256};
use super::finding::Finding;
use super::hooks::HookEntry;
use super::site::{Scope, Site};
use crate::Agent;

/// What the user has told an agent about the project's folder.
#[derive(Clone, Copy)]
enum FolderTrust {
    Given,
    Refused,
    Undecided,
}

impl Site {
    pub(super) fn missing_trust(&self, agent: Agent, scope: Scope) -> Vec<Finding> {
        let (trust, until_then, fix) = match (agent, scope) {
            (Agent::Codex, _) => return self.missing_codex_trust(scope),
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
            // In a folder that it was told not to trust, Gemini skips the user's hooks too.
            (Agent::Gemini, _) if matches!(self.gemini_trust(), FolderTrust::Refused) => {
                return self.missing_trust(agent, Scope::Project);
            }
            _ => return Vec::new(),
        };
        // These agents ask at their first start, so only a refusal to trust is a problem.
        match trust {
            FolderTrust::Given => Vec::new(),
            FolderTrust::Refused => {
                let text =
                    format!("{agent} was told not to trust this folder, so it skips the hook");
                vec![Finding::problem(text, fix)]
            }
            FolderTrust::Undecided => {
                let text = format!("{agent} does not trust this folder yet, so {until_then}");
                vec![Finding::warning(text, fix)]
            }
        }
    }

    /// Codex wants the project trusted, and each entry too. Otherwise it skips the hook in silence.
    fn missing_codex_trust(&self, scope: Scope) -> Vec<Finding> {
        let config = settings(&self.user_folder(Agent::Codex).join("config.toml"));
        let mut findings = Vec::new();
        if scope == Scope::Project && !self.codex_trusts_project(&config["projects"]) {
            findings.push(Finding::problem(
                "Codex CLI does not trust this project, so it skips the hook",
                "start `codex` here, and trust the folder",
            ));
        }

        for file in self.hook_files(Agent::Codex, scope) {
            let mut untrusted = Vec::new();
            let hooks = settings(&file);
            for entry in events::CODEX.entries(&hooks) {
                if !codex_trusts_entry(&config["hooks"]["state"], &file, &entry) {
                    untrusted.push(entry.event);
                }
            }
            if !untrusted.is_empty() {
                let name = self.display(&file);
                let events = untrusted.join(", ");
                findings.push(Finding::problem(
                    format!("Codex CLI skips the hook in {name}: it is not trusted for {events}"),
                    "start `codex`, open `/hooks`, and trust each Termaxa entry",
                ));
            }
        }
        findings
    }

    /// A project with no entry of its own has the trust of the repository that it is in.
    fn codex_trusts_project(&self, projects: &Value) -> bool {
        let repository = self.project.ancestors().find(|folder| folder.join(".git").exists());
        let entry = value_for(projects, &self.project).or_else(|| value_for(projects, repository?));
        entry.is_some_and(|entry| entry["trust_level"] == "trusted")
    }

    /// Copilot lists the folders that it trusts, and keeps no refusals.
    fn copilot_trust(&self) -> FolderTrust {
        let config = settings(&self.user_folder(Agent::Copilot).join("config.json"));
        let Some(trusted_folders) = config["trustedFolders"].as_array() else {
            return FolderTrust::Undecided;
        };
        for trusted in trusted_folders.iter().filter_map(Value::as_str) {
            if self.project.ancestors().any(|folder| same_file(folder, Path::new(trusted))) {
                return FolderTrust::Given;
            }
        }
        FolderTrust::Undecided
    }

    /// The nearest folder with a decision counts, and failing that a default.
    fn pi_trust(&self) -> FolderTrust {
        let user_folder = self.user_folder(Agent::Pi);
        let decisions = settings(&user_folder.join("trust.json"));
        for folder in self.project.ancestors() {
            match value_for(&decisions, folder) {
                Some(Value::Bool(true)) => return FolderTrust::Given,
                Some(Value::Bool(false)) => return FolderTrust::Refused,
                _ => {}
            }
        }
        match settings(&user_folder.join("settings.json"))["defaultProjectTrust"].as_str() {
            Some("always") => FolderTrust::Given,
            Some("never") => FolderTrust::Refused,
            _ => FolderTrust::Undecided,
        }
    }

    /// The nearest folder with a rule counts, unless the whole check is switched off.
    fn gemini_trust(&self) -> FolderTrust {
        let user_folder = self.user_folder(Agent::Gemini);
        let user_settings = settings(&user_folder.join("settings.json"));
        if user_settings["security"]["folderTrust"]["enabled"] == false {
            return FolderTrust::Given;
        }
        let rules = settings(&user_folder.join("trustedFolders.json"));
        for folder in self.project.ancestors() {
            match value_for(&rules, folder) {
                Some(rule) if rule == "DO_NOT_TRUST" => return FolderTrust::Refused,
                Some(_) => return FolderTrust::Given,
                None if is_trusted_as_a_parent(&rules, folder) => return FolderTrust::Given,
                None => {}
            }
        }
        FolderTrust::Undecided
    }
}

/// Gemini's `TRUST_PARENT` is filed under a folder, and trusts the one above it.
fn is_trusted_as_a_parent(rules: &Value, folder: &Path) -> bool {
    let Some(rules) = rules.as_object() else { return false };
    rules.iter().any(|(path, rule)| {
        rule == "TRUST_PARENT"
            && Path::new(path).parent().is_some_and(|parent| same_file(parent, folder))
    })
}

/// The value for `folder` in an object whose keys are paths.
fn value_for<'a>(by_path: &'a Value, folder: &Path) -> Option<&'a Value> {
    let (_, value) =
        by_path.as_object()?.iter().find(|(path, _)| same_file(Path::new(path), folder))?;
    Some(value)
}

/// Codex files its trust under `FILE:EVENT:GROUP:HOOK`, with a hash of the entry as it was then.
fn codex_trusts_entry(states: &Value, file: &Path, entry: &HookEntry<'_>) -> bool {
    let Some(states) = states.as_object() else { return false };
    let position =
        format!(":{}:{}:{}", snake_case(entry.event), entry.group_index, entry.hook_index);
    states.iter().any(|(key, state)| {
        key.strip_suffix(&position).is_some_and(|path| same_file(Path::new(path), file))
            && state["trusted_hash"] == codex_hash(entry)
            && state["enabled"] != false
    })
}

/// The digest by which Codex knows an entry: of its JSON, with defaults filled in and keys sorted.
fn codex_hash(entry: &HookEntry<'_>) -> String {
    let mut hook = json!({"async": false, "timeout": 600});
    if let Some(written) = entry.hook.as_object() {
        for (key, value) in written {
            hook[key] = value.clone();
        }
    }
    let mut identity = json!({"event_name": snake_case(entry.event), "hooks": [hook]});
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
