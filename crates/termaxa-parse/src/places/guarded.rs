//! Files that are guarded for their name, wherever they are.

use std::path::Path;

use crate::model::word::may_match;
use crate::text::listed;

/// The files and folders from which agents load hooks, or learn to trust or skip them.
const HOOK_CONFIGS: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".github/hooks",
    ".copilot/hooks",
    ".copilot/config.json",
    ".copilot/settings.json",
    ".pi/extensions",
    ".pi/agent/extensions",
    ".pi/agent/settings.json",
    ".pi/agent/trust.json",
    ".opencode/plugin",
    ".opencode/plugins",
    ".config/opencode/plugin",
    ".config/opencode/plugins",
];

pub(crate) fn is_gate_file(path: &Path) -> bool {
    // macOS and Windows reach the same file by any case.
    let mut text = path.to_string_lossy().to_ascii_lowercase();
    if cfg!(windows) {
        text = text.replace('\\', "/");
    }
    let names = |file: &str, rest: &str| {
        rest.get(..file.len()).is_some_and(|start| start.eq_ignore_ascii_case(file))
            && matches!(rest.as_bytes().get(file.len()), None | Some(b'/'))
    };
    let hidden = text.match_indices('.').filter(|&(at, _)| at == 0 || text[..at].ends_with('/'));
    hidden
        .map(|(at, _)| &text[at..])
        .any(|rest| names(".termaxa", rest) || HOOK_CONFIGS.iter().any(|file| names(file, rest)))
}

/// Whether this is an installed copy of the gate.
pub(crate) fn is_gate_program(path: &Path) -> bool {
    path.ends_with("bin/termaxa") || path.ends_with("bin/termaxa.exe")
}

/// Whether `directory` is one that belongs to an agent alone.
pub(crate) fn is_agent_folder(directory: &Path) -> bool {
    hook_configs(directory).next().is_some()
        && !listed(".github .config", super::name_of(directory))
}

/// Where hook configs would be below `directory`, if it is an agent's folder.
pub(crate) fn hook_configs(directory: &Path) -> impl Iterator<Item = &'static Path> {
    HOOK_CONFIGS.iter().flat_map(move |file| {
        file.match_indices('/')
            .filter(move |&(at, _)| directory.ends_with(&file[..at]))
            .map(|(at, _)| Path::new(&file[at + 1..]))
    })
}

/// Whether a name with holes may be that of a hook config in `directory`.
pub(crate) fn may_name_hook_config(directory: &Path, name: &str) -> bool {
    let mut files = hook_configs(directory).filter(|file| file.extension().is_some());
    files.any(|file| may_match(name, &file.to_string_lossy()))
}

pub(crate) fn is_secret(name: &str) -> bool {
    let is_sample = |part| listed("example sample template tmpl tpl dist defaults schema", part);
    let is_settings = listed(".env .envrc .dev.vars .flaskenv .secrets", name)
        || name.starts_with(".env.")
        || name.ends_with(".env");
    is_settings && !name.split('.').any(is_sample)
}

pub(crate) fn is_ssh_key(name: &str) -> bool {
    ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key))
        && !name.contains('.')
}

pub(crate) fn is_private_key(name: &str) -> bool {
    let is_private = match name.rsplit_once('.') {
        Some((_, "key" | "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore")) => true,
        Some((stem, "pem")) => stem.contains("key") || stem.contains("private"),
        Some((stem, "json")) => {
            ["service-account", "service_account", "serviceAccount", "client_secret"]
                .iter()
                .any(|start| stem.starts_with(start))
        }
        _ => is_ssh_key(name),
    };
    is_private && !name.contains("pub")
}
