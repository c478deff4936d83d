//! The files by which an agent could switch the gate off: the gate's own, and agents' hook configs.

use std::path::Path;
use std::sync::LazyLock;

use super::{name_of, off_switches};
use crate::model::word::may_match;
use crate::text::listed;

/// The files and folders from which agents load hooks, or learn to trust them, besides those
/// that hold an off switch.
const HOOK_SOURCES: &[&str] = &[
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/trustedFolders.json",
    ".github/hooks",
    ".copilot/hooks",
    ".copilot/config.json",
    ".pi/extensions",
    ".pi/agent/extensions",
    ".pi/agent/trust.json",
    ".opencode/plugin",
    ".opencode/plugins",
    ".config/opencode/plugin",
    ".config/opencode/plugins",
];

/// Every file that `termaxa init` writes for an agent must be covered here.
static HOOK_CONFIGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut configs = HOOK_SOURCES.to_vec();
    for setting in off_switches::ALL.iter().flat_map(|agent| agent.settings) {
        configs.extend(setting.files.iter().map(|file| file.trim_start_matches("~/")));
    }
    configs.sort_unstable();
    configs.dedup();
    configs
});

/// Whether a path is in a `.termaxa` folder, or is or is in a hook config, at any depth.
pub(super) fn is_gate_file(path: &Path) -> bool {
    let mut text = path.to_string_lossy();
    if cfg!(windows) {
        text = text.replace('\\', "/").into();
    }
    // Every one of these paths starts with a hidden name.
    for (at, _) in text.match_indices('.') {
        let (before, rest) = text.split_at(at);
        let starts_a_name = before.is_empty() || before.ends_with('/');
        let mut guarded = [".termaxa"].iter().chain(HOOK_CONFIGS.iter());
        if starts_a_name && guarded.any(|top| is_at_or_under(rest, top)) {
            return true;
        }
    }
    false
}

/// This ignores case, because macOS and Windows reach the same file by any.
fn is_at_or_under(path: &str, top: &str) -> bool {
    let Some((start, rest)) = path.split_at_checked(top.len()) else { return false };
    start.eq_ignore_ascii_case(top) && (rest.is_empty() || rest.starts_with('/'))
}

/// Whether this is an installed copy of the gate.
pub(super) fn is_gate_program(path: &Path) -> bool {
    path.ends_with("bin/termaxa") || path.ends_with("bin/termaxa.exe")
}

/// Whether `directory` belongs to an agent alone.
pub(super) fn is_agent_folder(directory: &Path) -> bool {
    !hook_configs_below(directory).is_empty() && !listed(".github .config", name_of(directory))
}

/// Where hook configs would be below `directory`, relative to it: `hooks.json` for `~/.cursor`.
pub(super) fn hook_configs_below(directory: &Path) -> Vec<&'static Path> {
    let mut found = Vec::new();
    for config in HOOK_CONFIGS.iter() {
        for (at, _) in config.match_indices('/') {
            if directory.ends_with(&config[..at]) {
                found.push(Path::new(&config[at + 1..]));
            }
        }
    }
    found
}

/// Whether a name with holes may be that of a hook config's file in `directory`.
pub(super) fn may_name_hook_config(directory: &Path, name: &str) -> bool {
    hook_configs_below(directory)
        .iter()
        .filter(|config| config.extension().is_some())
        .any(|file| may_match(name, &file.to_string_lossy()))
}
