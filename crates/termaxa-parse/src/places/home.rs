//! Places inside a home directory. Every path here is relative to it.

use std::path::Path;

use super::secrets::HOME_CREDENTIALS;
use super::{name_of, names_of};
use crate::Place;
use crate::text::listed;

/// Plain settings that live beside credentials.
const SETTINGS: &str = ".aws/config .gnupg/gpg.conf .gnupg/gpg-agent.conf";
/// Where agents keep the record of their conversations.
const TRANSCRIPTS: &str = ".claude/projects .claude/history.jsonl .codex/sessions \
    .codex/archived_sessions .codex/history.jsonl .cursor/projects .cursor/chats \
    .copilot/session-state .pi/agent/sessions .gemini/tmp .local/share/opencode";
/// Caches that their tools fill again.
const CACHES: &str = ".npm .pnpm-store .local/share/pnpm/store Library/pnpm/store .yarn/cache \
    .yarn/berry/cache .bun/install/cache .node-gyp .cargo/registry .cargo/git .rustup/downloads \
    .rustup/tmp go/pkg .gradle/caches .gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache \
    .nuget/packages .composer/cache .pub-cache .hex/packages .ccache .cocoapods/repos \
    .terraform.d/plugin-cache Library/Developer/Xcode/DerivedData \
    Library/Developer/CoreSimulator/Caches AppData/Local/npm-cache AppData/Roaming/npm-cache \
    AppData/Local/pnpm/store AppData/Local/pnpm-cache AppData/Local/Yarn/Cache \
    AppData/Local/node-gyp AppData/Local/ms-playwright AppData/Local/pip/cache \
    AppData/Local/uv/cache AppData/Local/pypoetry/Cache AppData/Local/go-build \
    AppData/Local/NuGet/v3-cache AppData/Local/Pub/Cache AppData/Local/electron/Cache \
    AppData/Local/electron-builder/Cache AppData/Local/Cypress/Cache AppData/Local/deno/deps \
    AppData/Local/deno/npm AppData/Local/Composer/files AppData/Local/Yarn/Berry/cache \
    AppData/Local/node/corepack AppData/Local/Microsoft/TypeScript AppData/Local/pipx/pipx/Cache \
    AppData/Local/Mozilla/sccache scoop/cache";

pub(super) fn place(path: &Path) -> Place {
    if path.starts_with(".ssh") {
        if is_public_ssh_file(path) { Place::Ssh } else { Place::Credentials }
    } else if is_credential(path) {
        Place::Credentials
    } else if is_agent_scratch(path) || is_in_windows_temp(path) {
        Place::Temp
    } else if is_under_any(TRANSCRIPTS, path) {
        Place::Transcripts
    } else if is_cache(path) {
        Place::Rebuildable
    } else {
        Place::Home
    }
}

/// Where credentials would be below `folder`, relative to it.
pub(super) fn credentials_below(folder: &Path) -> impl Iterator<Item = &'static Path> {
    HOME_CREDENTIALS.iter().filter_map(move |file| Path::new(file).strip_prefix(folder).ok())
}

/// A private key can have any name, so it is the other files of `.ssh` that are listed.
fn is_public_ssh_file(path: &Path) -> bool {
    let name = name_of(path);
    name.ends_with(".pub")
        || listed("config allowed_signers", name)
        || name.starts_with("known_hosts")
        || name.starts_with("authorized_keys")
        || path.starts_with(".ssh/config.d")
}

fn is_credential(path: &Path) -> bool {
    HOME_CREDENTIALS.iter().any(|top| is_under(top, path)) && !is_under_any(SETTINGS, path)
}

/// The folders that all tools share are not caches themselves, though each thing in them is.
fn is_cache(path: &Path) -> bool {
    is_under_any(CACHES, path)
        || path.parent().is_some_and(|parent| is_under_any(".cache Library/Caches", parent))
}

/// It is a temp folder even where `%TEMP%` names another.
fn is_in_windows_temp(path: &Path) -> bool {
    path.parent().is_some_and(|parent| is_under("AppData/Local/Temp", parent))
}

/// Where agents are told to keep their own plans, notes and lists.
fn is_agent_scratch(path: &Path) -> bool {
    matches!(
        names_of(path)[..],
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

fn is_under_any(folders: &str, path: &Path) -> bool {
    folders.split_ascii_whitespace().any(|folder| is_under(folder, path))
}

/// This ignores case, because a path on a Windows drive comes here in lower case.
fn is_under(folder: &str, path: &Path) -> bool {
    let mut names = path.iter();
    folder
        .split('/')
        .all(|expected| names.next().is_some_and(|name| name.eq_ignore_ascii_case(expected)))
}
