//! What package managers must be told in order to install inside the sandbox.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::places::{absolute_path_in, place_in_use, read_regular_file};

/// The names under which pnpm's releases look for the store.
pub(super) const STORE_VARIABLES: [&str; 2] = ["npm_config_store_dir", "pnpm_config_store_dir"];
pub(super) const NPM_SETTINGS_VARIABLES: [&str; 2] =
    ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"];

/// `uvx` must be able to write its folder of tools. The usual one holds programs that the user runs
/// unconfined, and stays read-only.
pub(super) const UV_TOOLS: &str = ".cache/uv/sandbox-tools";

/// The folder of pnpm's programs, in which it keeps its store by default.
pub(super) fn pnpm_home(home: &Path) -> PathBuf {
    let data = place_in_use(".local/share".as_ref(), home);
    absolute_path_in("PNPM_HOME").unwrap_or_else(|| data.join("pnpm"))
}

/// The store that pnpm would choose by itself, unless something has told it another.
///
/// To choose, it makes a trial link in its own folder. That holds programs, and stays read-only.
pub(super) fn unnamed_pnpm_store(home: &Path, project: &Path) -> Option<PathBuf> {
    // npm reads the same variable, and warns that it does not know it.
    if project.join("package-lock.json").exists() && !project.join("pnpm-lock.yaml").exists() {
        return None;
    }
    let store = pnpm_home(home).join("store");
    let config = place_in_use(".config".as_ref(), home);
    let settings = [
        project.join(".npmrc"),
        project.join("pnpm-workspace.yaml"),
        npm_settings_file(home),
        config.join("pnpm/rc"),
        config.join("pnpm/config.yaml"),
    ];
    let is_named = settings.iter().any(|file| names_a_store(file))
        || STORE_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let is_on_same_disk = store.metadata().ok()?.dev() == project.metadata().ok()?.dev();
    if is_on_same_disk && !is_named { Some(store) } else { None }
}

fn names_a_store(file: &Path) -> bool {
    let Some(text) = read_regular_file(file) else { return false };
    text.lines().any(|line| line.starts_with("store-dir") || line.starts_with("storeDir"))
}

fn npm_settings_file(home: &Path) -> PathBuf {
    let named = NPM_SETTINGS_VARIABLES.into_iter().find_map(absolute_path_in);
    named.unwrap_or_else(|| home.join(".npmrc"))
}
