//! The project's repository as one session's transcript shows it.
//!
//! A transcript has no settings and no commits. So this assumes the usual case: an `origin` that the
//! user set up, a repository with the name of the project's folder, and no secret in any commit.

use std::path::{Component, Path, PathBuf};

use termaxa_parse::{Plan, Remotes, Step, Word};

/// The owner of the repository until the session names one.
const UNKNOWN_OWNER: &str = "-";

#[derive(Default)]
pub(super) struct SessionRepository {
    owner: Option<String>,
    /// Whether the session has pointed `origin` somewhere.
    pub(super) is_origin_agents: bool,
    pub(super) branch: Option<String>,
    pub(super) worktrees: Vec<PathBuf>,
}

impl SessionRepository {
    pub(super) fn remotes(&self, project: &Path) -> Remotes {
        let owner = self.owner.as_deref().unwrap_or(UNKNOWN_OWNER);
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        let mut remotes = Remotes::default();
        remotes.add_setting("remote.origin.url", &format!("https://github.com/{owner}/{name}"));
        remotes
    }

    /// Takes the first `OWNER/NAME` that a command of `gh` spells, where `NAME` is the project's.
    pub(super) fn learn_owner(&mut self, command: &str, project: &Path) {
        if self.owner.is_some() || !command.contains("gh ") {
            return;
        }
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        for word in command.split([' ', '=', '"', '\'']) {
            let parts: Vec<_> = word.strip_prefix("repos/").unwrap_or(word).split('/').collect();
            let is_a_repository = word.starts_with("repos/") || parts.len() == 2;
            if let [owner, found, ..] = parts[..]
                && is_a_repository
                && found == name
            {
                self.owner = Some(owner.to_owned());
                return;
            }
        }
    }

    pub(super) fn remember(&mut self, plan: &Plan) {
        for step in plan.steps.iter().filter(|step| step.program.as_deref() == Some("git")) {
            let words: Vec<_> = step.words.iter().skip(1).map(Word::known).collect();
            let Some(words) = words.into_iter().collect::<Option<Vec<_>>>() else { continue };
            match words[..] {
                ["worktree", "add", ..] => self.worktrees.extend(worktree_of(step, &words[2..])),
                ["remote", "add" | "set-url", .., "origin", _] => self.is_origin_agents = true,
                ["checkout" | "switch", "-b" | "-c" | "-B" | "-C", name, ..] | ["switch", name] => {
                    self.branch = Some(name.to_owned());
                }
                ["checkout", name] if termaxa_parse::is_main_line(name) => {
                    self.branch = Some(name.to_owned());
                }
                _ => {}
            }
        }
    }
}

/// The folder that `git worktree add` makes with these arguments.
fn worktree_of(step: &Step, arguments: &[&str]) -> Option<PathBuf> {
    let mut rest = arguments.iter();
    while let Some(word) = rest.next() {
        if matches!(*word, "-b" | "-B" | "--reason") {
            rest.next();
        } else if !word.starts_with('-') {
            return Some(without_dots(&Path::new(step.directory.known()?).join(word)));
        }
    }
    None
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
