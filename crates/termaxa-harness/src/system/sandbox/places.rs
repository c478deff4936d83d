//! What work needs outside the project, and what it must not read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use termaxa_parse::secrets;

use crate::Agent;

pub(super) const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// No folder of programs is among these, since the user would later run them unconfined.
const CACHES: [&str; 11] = [
    ".cache",
    ".npm",
    ".bun/install/cache",
    ".local/share/pnpm/store",
    ".yarn/berry/cache",
    "go/pkg",
    ".m2/repository",
    ".gradle/caches",
    ".gradle/daemon",
    ".nuget/packages",
    ".ccache",
];
const CARGO_CACHES: [&str; 5] =
    ["registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache"];

/// The credentials in `home` that a confined program must not read.
///
/// Those inside a cache or the agent's own state are left out. The agent needs its own login, and a
/// folder with a hidden file in it could take no new entries.
pub(super) fn keys(home: &Path, agent: Option<Agent>) -> Vec<PathBuf> {
    let mut keys = Vec::new();
    for key in secrets::credentials_in_home() {
        let mut needed_folders = state_folders(agent).iter().chain(&CACHES);
        if !needed_folders.any(|folder| key.starts_with(folder)) {
            keys.push(home.join(key));
        }
    }
    keys
}

/// The folders in a home where an agent keeps its own state.
fn state_folders(agent: Option<Agent>) -> &'static [&'static str] {
    match agent {
        Some(Agent::ClaudeCode) => &[".claude", ".local/state/claude"],
        Some(Agent::Codex) => &[".codex"],
        Some(Agent::Cursor) => &[".cursor"],
        Some(Agent::Copilot) => &[".copilot"],
        Some(Agent::Pi) => &[".pi"],
        Some(Agent::Gemini) => &[".gemini"],
        Some(Agent::OpenCode) => {
            &[".config/opencode", ".local/share/opencode", ".local/state/opencode"]
        }
        Some(Agent::VsCode) | None => &[],
    }
}

/// Makes the folders that a first run would make, because the home takes no new entries once the
/// sandbox is up. Failures are ignored: the tool could not have made that folder either.
pub(super) fn prepare(home: &Path, agent: Option<Agent>) {
    for folder in state_folders(agent) {
        _ = fs::create_dir_all(home.join(folder));
    }
    _ = fs::create_dir_all(home.join(".cache"));
    // These are made only if Cargo's own folder is there.
    for folder in ["registry", "git"] {
        _ = fs::create_dir(cargo_home(home).join(folder));
    }
}

/// What work must be able to write: tools' caches, and the agent's own state.
pub(super) fn caches_and_state(home: &Path, agent: Option<Agent>) -> Vec<PathBuf> {
    let mut places: Vec<_> = state_folders(agent).iter().map(|folder| home.join(folder)).collect();
    if agent == Some(Agent::ClaudeCode) {
        places.push(home.join(".claude.json"));
    }
    places.extend(CACHES.map(|cache| home.join(cache)));
    places.extend(CARGO_CACHES.map(|cache| cargo_home(home).join(cache)));
    places.extend(absolute_path_in("XDG_CACHE_HOME"));
    places
}

fn cargo_home(home: &Path) -> PathBuf {
    absolute_path_in("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"))
}

fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The repository of a linked worktree, which a commit there has to write.
pub(super) fn shared_repository(project: &Path) -> Option<PathBuf> {
    let dot_git = project.join(".git");
    let pointer = read_regular_file(&dot_git)?;
    let git_dir = project.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;

    // The agent can rewrite the project's pointer, so the repository must point back.
    let pointer_back = read_regular_file(&git_dir.join("gitdir"))?;
    if git_dir.join(pointer_back.trim()).canonicalize().ok()? != dot_git {
        return None;
    }
    let worktrees = git_dir.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    worktrees.parent().map(Path::to_owned)
}

/// Reading anything else, such as a named pipe, might never end.
fn read_regular_file(path: &Path) -> Option<String> {
    if path.is_file() { fs::read_to_string(path).ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_keeps_its_own_login_and_its_caches_but_no_other_key() {
        let hidden = keys(Path::new("/home/dev"), Some(Agent::Codex));
        for (path, is_hidden) in [
            (".ssh/id_rsa", true),
            (".kube/staging.yaml", true),
            (".npmrc", true),
            (".claude/.credentials.json", true),
            (".codex/auth.json", false),
            (".cache/huggingface/token", false),
        ] {
            let path = Path::new("/home/dev").join(path);
            assert_eq!(hidden.iter().any(|key| path.starts_with(key)), is_hidden, "{path:?}");
        }
    }
}
