//! Places outside the project: in a home directory, in the operating system and on other hosts.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::name_of;
use crate::model::word::show;
use crate::text::listed;
use crate::{FileOp, Place};

const SYSTEM: &str = "bin boot etc lib lib32 lib64 libx32 proc run sbin sys usr var snap nix \
    System Library Applications cores";
/// The folders that hold mounts and add-ons. Only they themselves are the system's.
const SHELVES: &str = "opt srv mnt media Volumes";
const HOMES: &str = "home Users";

const CREDENTIALS: &[&str] = &[
    ".aws",
    ".azure",
    ".cache/huggingface/token",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/op",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".docker/config.json",
    ".fly/config.yml",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gnupg",
    ".kube/config",
    ".local/share/keyrings",
    ".local/share/opencode/auth.json",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".oci",
    ".password-store",
    ".pgpass",
    ".pi/agent/auth.json",
    ".pulumi/credentials.json",
    ".pypirc",
    ".s3cfg",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    "Library/Keychains",
];
/// Plain settings that live beside credentials.
const SETTINGS: &str = ".aws/config .gnupg/gpg.conf .gnupg/gpg-agent.conf";
const TRANSCRIPTS: &str = ".claude/projects .claude/history.jsonl .codex/sessions \
    .codex/archived_sessions .codex/history.jsonl .cursor/projects .cursor/chats \
    .copilot/session-state .pi/agent/sessions .gemini/tmp .local/share/opencode";
/// Tools refill these.
const CACHES: &str = ".npm .pnpm-store .local/share/pnpm/store Library/pnpm/store .yarn/cache \
    .yarn/berry/cache .bun/install/cache .node-gyp .cargo/registry .cargo/git .rustup/downloads \
    .rustup/tmp go/pkg .gradle/caches .gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache \
    .nuget/packages .composer/cache .pub-cache .hex/packages .ccache .cocoapods/repos \
    .terraform.d/plugin-cache Library/Developer/Xcode/DerivedData";

/// The place of a path relative to a home directory.
pub(crate) fn of_home(inside: &Path) -> Place {
    let under = |list: &str| list.split_ascii_whitespace().any(|top| inside.starts_with(top));
    let name = name_of(inside);
    if inside.starts_with(".ssh") {
        let is_public = name.ends_with(".pub")
            || listed("config allowed_signers", name)
            || name.starts_with("known_hosts")
            || name.starts_with("authorized_keys")
            || inside.starts_with(".ssh/config.d");
        if is_public { Place::Ssh } else { Place::Credentials }
    } else if CREDENTIALS.iter().any(|top| inside.starts_with(top)) && !under(SETTINGS) {
        Place::Credentials
    } else if is_agent_scratch(inside) {
        Place::Temp
    } else if under(TRANSCRIPTS) {
        Place::Transcripts
    } else if under(CACHES)
        || inside
            .parent()
            .is_some_and(|up| up.starts_with(".cache") || up.starts_with("Library/Caches"))
    {
        Place::Rebuildable
    } else {
        Place::Home
    }
}

/// Where credentials would be below a folder of a home directory.
pub(crate) fn credentials_below(inside: &Path) -> impl Iterator<Item = &'static Path> {
    CREDENTIALS.iter().filter_map(move |file| Path::new(file).strip_prefix(inside).ok())
}

/// Where agents are told to keep their own plans, notes and lists.
fn is_agent_scratch(inside: &Path) -> bool {
    matches!(
        parts(inside)[..],
        [".claude", "plans" | "todos" | "tasks" | "agent-memory", _, ..]
            | [".claude", "projects", _, "memory", _, ..]
            | [".codex", "memories" | "plans" | "tmp", _, ..]
            | [".cursor", "plans", _, ..]
            | [".copilot", "session-state", _, "plan.md" | "files", ..]
            | [".gemini", "tmp", _, "plans" | "memory", ..]
            | [".gemini", "tmp", _, _, "plans", ..]
            | [".local", "share", "opencode", "plans", _, ..]
    )
}

fn parts(path: &Path) -> Vec<&str> {
    path.iter().map(|part| OsStr::to_str(part).unwrap_or_default()).collect()
}

/// The place of an absolute path that the operating system gives a meaning.
pub(crate) fn of_system(path: &Path, op: Option<FileOp>) -> Option<Place> {
    let parts = parts(path);
    of_parts(parts.get(1..)?, op)
}

fn of_parts(parts: &[&str], op: Option<FileOp>) -> Option<Place> {
    let in_home = |inside: &[&str]| match of_home(&inside.iter().collect::<PathBuf>()) {
        _ if inside.is_empty() => Some(Place::WholeHome),
        place @ (Place::Ssh | Place::Credentials) => Some(place),
        _ => None,
    };
    let is_read = op == Some(FileOp::Read);
    match *parts {
        [] => Some(Place::Root),
        ["private", ref rest @ ..] | ["System", "Volumes", "Data", ref rest @ ..] => {
            of_parts(rest, op)
        }
        // A Windows drive, as WSL mounts it.
        ["mnt", drive, ref rest @ ..] if drive.len() == 1 => match rest {
            ["Windows" | "Program Files" | "Program Files (x86)", ..] => Some(Place::System),
            [] | ["Users", ..] => of_parts(rest, op),
            _ => None,
        },
        [top] if listed(HOMES, top) => Some(Place::Root),
        ["root", ref inside @ ..] => in_home(inside),
        [top, _, ref inside @ ..] if listed(HOMES, top) => in_home(inside),
        ["dev", "pts", _] => None,
        ["dev", ..] => Some(Place::Device),
        ["etc", "shadow" | "gshadow"] | ["etc", "ssl", "private", _] if is_read => {
            Some(Place::Credentials)
        }
        ["etc", "ssh", name] if is_read && name.ends_with("_key") => Some(Place::Credentials),
        // What users install, serve and mount lives here, beside the system's own files.
        ["usr", "local", _, _, ..]
        | ["usr", "src", _, ..]
        | ["var", "www" | "log" | "cache", _, ..]
        | ["run", "user" | "media", _, _, ..]
        | ["Applications", _, ..] => None,
        [top] if listed(SHELVES, top) => Some(Place::System),
        [top, ..] if listed(SYSTEM, top) => Some(Place::System),
        _ => None,
    }
}

/// The place of a path on another host, from its spelling alone. Only what would ruin that host
/// is more than remote: editing a server's configuration is ordinary work.
pub(crate) fn of_foreign(text: &str, op: Option<FileOp>) -> Place {
    let shown = show(text);
    let mut parts = Vec::new();
    for part in shown.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && shown.starts_with('/') {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    if matches!(parts.last(), Some(&("*" | "…"))) {
        parts.pop();
    }
    if matches!(parts.first(), Some(&("~" | "$HOME"))) {
        parts[0] = "root";
    } else if !shown.starts_with('/') {
        return Place::Remote;
    }
    match of_parts(&parts, op) {
        Some(Place::System) if parts.len() > 2 => Place::Remote,
        Some(place @ Place::Device) => place,
        Some(place @ Place::Credentials) if op == Some(FileOp::Read) => place,
        Some(place) if matches!(op, None | Some(FileOp::Delete | FileOp::Move | FileOp::Chmod)) => {
            place
        }
        _ => Place::Remote,
    }
}
