//! What work needs outside the project, and what it must not read.

use std::path::{Path, PathBuf};
use std::{env, fs};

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

const KEYS: [&str; 19] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/doctl",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/op",
    ".config/rclone",
    ".config/sops",
    ".docker/config.json",
    ".fly/config.yml",
    ".git-credentials",
    ".kube",
    ".netrc",
    ".oci",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
];

pub(super) fn keys(home: &Path) -> impl Iterator<Item = PathBuf> {
    KEYS.iter().map(|key| home.join(key))
}

/// Tools' caches and the agent's own state. The folders that a first run would make are made here,
/// because the home takes no new entries once the sandbox is up.
pub(super) fn working(home: &Path, agent: Option<Agent>) -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cargo = variable("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    let own: &[&str] = match agent {
        Some(Agent::ClaudeCode) => &[".claude", ".local/state/claude"],
        Some(Agent::Codex) => &[".codex"],
        Some(Agent::Cursor) => &[".cursor"],
        Some(Agent::Copilot) => &[".copilot"],
        Some(Agent::Pi) => &[".pi"],
        Some(Agent::Gemini) => &[".gemini"],
        Some(Agent::OpenCode) => {
            &[".config/opencode", ".local/share/opencode", ".local/state/opencode"]
        }
        None => &[],
    };
    // A folder that cannot be made is one that the tool could not have made either.
    own.iter().chain(&CACHES[..1]).for_each(|folder| _ = fs::create_dir_all(home.join(folder)));
    CARGO_CACHES[..2].iter().for_each(|folder| _ = fs::create_dir(cargo.join(folder)));

    let settings = (agent == Some(Agent::ClaudeCode)).then_some(&".claude.json");
    let in_home = own.iter().chain(settings).chain(&CACHES).map(|place| home.join(place));
    in_home.chain(CARGO_CACHES.map(|it| cargo.join(it))).chain(variable("XDG_CACHE_HOME")).collect()
}

/// The repository of a linked worktree. It must point back, since the project's own pointer is the
/// agent's to rewrite.
pub(super) fn shared_repository(project: &Path) -> Option<PathBuf> {
    let read = |file: PathBuf| file.is_file().then(|| fs::read_to_string(file).ok())?;
    let pointer = read(project.join(".git"))?;
    let own = project.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let back = own.join(read(own.join("gitdir"))?.trim()).canonicalize().ok()?;
    let worktrees = own.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    worktrees.parent().filter(|_| back == project.join(".git")).map(Path::to_owned)
}
