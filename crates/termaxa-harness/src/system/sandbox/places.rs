//! What work needs outside the project.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::packages;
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

/// Variables that move a folder of the home, with the folder that each stands for.
const MOVED_FOLDERS: [(&str, &str); 16] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_CACHE_HOME", ".cache"),
    ("AZURE_CONFIG_DIR", ".azure"),
    ("CARGO_HOME", ".cargo"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("CLOUDSDK_CONFIG", ".config/gcloud"),
    ("CODEX_HOME", ".codex"),
    ("COPILOT_HOME", ".copilot"),
    ("DOCKER_CONFIG", ".docker"),
    ("GH_CONFIG_DIR", ".config/gh"),
    ("GNUPGHOME", ".gnupg"),
    ("GRADLE_USER_HOME", ".gradle"),
    ("HF_HOME", ".cache/huggingface"),
    ("PASSWORD_STORE_DIR", ".password-store"),
    ("PI_CODING_AGENT_DIR", ".pi/agent"),
];

/// No folder of programs is among these, since the user would later run them unconfined.
const CACHES: [&str; 10] = [
    ".cache",
    ".npm",
    ".bun/install/cache",
    ".local/state/pnpm",
    ".yarn/berry/cache",
    "go/pkg",
    ".m2/repository",
    ".gradle/caches",
    ".nuget/packages",
    ".ccache",
];
const CARGO_CACHES: [&str; 5] =
    ["registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache"];

/// What each tool makes on its first run, when it is installed.
const FIRST_RUNS: [(&str, &str); 5] = [
    ("mvn", ".m2/repository"),
    ("npm", ".npm"),
    ("pnpm", ".local/state/pnpm"),
    ("yarn", ".yarn/berry/cache"),
    ("bun", ".bun/install/cache"),
];
/// Where a token lies in `~/.cache`, that takes no new entries either.
const IN_CACHE: [&str; 8] =
    ["uv", "pip", "pnpm", "yarn", "node", "node-gyp", "go-build", "huggingface/hub"];

/// Where a path under the home is, and where variables have moved it to.
pub(super) fn places_of(in_home: &Path, home: &Path) -> Vec<PathBuf> {
    let mut places = vec![home.join(in_home)];
    for (variable, usual) in MOVED_FOLDERS {
        if let Ok(rest) = in_home.strip_prefix(usual) {
            places.extend(absolute_path_in(variable).map(|moved| moved.join(rest)));
        }
    }
    places
}

/// Where a tool looks for a path under the home.
pub(super) fn place_in_use(in_home: &Path, home: &Path) -> PathBuf {
    places_of(in_home, home).pop().unwrap_or_else(|| home.join(in_home))
}

/// The folders in a home where an agent keeps its own state.
pub(super) fn state_folders(agent: Option<Agent>) -> &'static [&'static str] {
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
pub(super) fn prepare(home: &Path, project: &Path, agent: Option<Agent>) {
    for folder in state_folders(agent) {
        _ = fs::create_dir_all(home.join(folder));
    }
    for cache in places_of(".cache".as_ref(), home) {
        _ = fs::create_dir_all(&cache);
        if cache.join("huggingface/token").exists() {
            for folder in IN_CACHE {
                _ = fs::create_dir_all(cache.join(folder));
            }
        }
    }
    for (tool, folder) in FIRST_RUNS {
        if is_installed(tool) {
            _ = fs::create_dir_all(home.join(folder));
        }
    }
    if is_installed("pnpm") {
        _ = fs::create_dir_all(packages::pnpm_home(home).join("store"));
    }
    if uses_gradle(home, project) {
        _ = fs::create_dir_all(place_in_use(".gradle/caches".as_ref(), home));
    }
    if is_installed("cargo") || cargo_home(home).exists() {
        prepare_cargo(&cargo_home(home));
    }
}

fn prepare_cargo(cargo_home: &Path) {
    for folder in ["registry", "git"] {
        _ = fs::create_dir_all(cargo_home.join(folder));
    }
    for lock in [".package-cache", ".package-cache-mutate"] {
        _ = fs::File::create_new(cargo_home.join(lock));
    }
}

pub(super) fn uses_gradle(home: &Path, project: &Path) -> bool {
    place_in_use(".gradle".as_ref(), home).exists()
        || project.join("gradlew").exists()
        || is_installed("gradle")
}

pub(super) fn is_installed(tool: &str) -> bool {
    which::which_global(tool).is_ok()
}

/// What work must be able to write: tools' caches, and the agent's own state.
pub(super) fn caches_and_state(home: &Path, agent: Option<Agent>) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for folder in state_folders(agent).iter().chain(&CACHES) {
        places.extend(places_of(folder.as_ref(), home));
    }
    if agent == Some(Agent::ClaudeCode) {
        places.push(home.join(".claude.json"));
    }
    places.push(packages::pnpm_home(home).join("store"));
    places.extend(CARGO_CACHES.map(|cache| cargo_home(home).join(cache)));
    places.extend(["UV_CACHE_DIR", "npm_config_cache"].into_iter().filter_map(absolute_path_in));
    places
}

fn cargo_home(home: &Path) -> PathBuf {
    absolute_path_in("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"))
}

pub(super) fn absolute_path_in(variable: &str) -> Option<PathBuf> {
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

/// The text of a regular file. Reading anything else, such as a named pipe, might never end.
pub(super) fn read_regular_file(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
