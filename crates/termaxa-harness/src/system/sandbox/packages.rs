//! What package managers must be told in order to install inside the sandbox.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::places::absolute_path_in;

/// The names under which pnpm's releases look for the store.
pub(super) const STORE_VARIABLES: [&str; 2] = ["npm_config_store_dir", "pnpm_config_store_dir"];
pub(super) const NPM_SETTINGS_VARIABLES: [&str; 2] =
    ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"];

/// `uvx` must be able to write its folder of tools. The usual one holds programs that the user runs
/// unconfined, and stays read-only.
pub(super) const UV_TOOLS: &str = ".cache/uv/sandbox-tools";

/// How the names of npm's settings end if their values are secret.
const SECRET_ENDINGS: [&str; 7] = ["auth", "token", "password", "key", "secret", "otp", "helper"];

/// The folder of pnpm's programs, in which it keeps its store by default.
pub(super) fn pnpm_home(home: &Path) -> PathBuf {
    let data = absolute_path_in("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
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
    let config = absolute_path_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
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
    let Ok(text) = read_settings(file) else { return false };
    text.lines().any(|line| line.starts_with("store-dir") || line.starts_with("storeDir"))
}

pub(super) fn npm_settings_file(home: &Path) -> PathBuf {
    let named = NPM_SETTINGS_VARIABLES.into_iter().find_map(absolute_path_in);
    named.unwrap_or_else(|| home.join(".npmrc"))
}

/// The user's settings for npm less their credentials. With none at all, npm would take a company's
/// package names to the public registry, and run the install scripts that the user had switched off.
pub(super) fn without_credentials(file: &Path) -> io::Result<String> {
    let mut kept = String::new();
    for line in read_settings(file)?.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let Some((name, value)) = line.split_once('=') else { continue };
        let name = name.trim().trim_end_matches("[]").to_ascii_lowercase();
        // A name that starts with `//` is one registry's login.
        let is_secret = name.starts_with(['/', '#', ';'])
            || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || (value.contains("://") && value.contains('@'));
        if !is_secret {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    Ok(kept)
}

/// Reading anything but a file, such as a named pipe, might never end.
fn read_settings(file: &Path) -> io::Result<String> {
    if !file.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    Ok(String::from_utf8_lossy(&fs::read(file)?).into_owned())
}
