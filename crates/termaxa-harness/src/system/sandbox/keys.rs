//! The credentials that a confined program must not read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use termaxa_parse::secrets;

use super::places;
use crate::Agent;

/// Variables that name files of credentials.
const KEY_FILES: [&str; 8] = [
    "AWS_SHARED_CREDENTIALS_FILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "KUBECONFIG",
    "NETRC",
    "NPM_CONFIG_USERCONFIG",
    "npm_config_userconfig",
    "PGPASSFILE",
    "SOPS_AGE_KEY_FILE",
];

/// How far the home is searched for keys that are known only by their names.
const SEARCH_DEPTH: usize = 3;
const SEARCH_ENTRIES: usize = 50_000;

/// Every credential, but for the agent's own login.
pub(super) fn all(
    home: &Path,
    project: &Path,
    agent: Option<Agent>,
    writable: &[PathBuf],
) -> Vec<PathBuf> {
    let mut keys = Vec::new();
    for key in secrets::credentials_in_home() {
        if !places::state_folders(agent).iter().any(|folder| key.starts_with(folder)) {
            keys.extend(places::places_of(key, home));
        }
    }
    for paths in KEY_FILES.iter().filter_map(env::var_os) {
        keys.extend(env::split_paths(&paths).filter(|path| path.is_absolute() && path.is_file()));
    }
    keys.extend(found_by_name(home, project, writable));
    keys
}

fn found_by_name(home: &Path, project: &Path, writable: &[PathBuf]) -> Vec<PathBuf> {
    let mut keys = Vec::new();
    let mut level = vec![home.to_owned()];
    let mut entries_left = SEARCH_ENTRIES;
    for _ in 0..SEARCH_DEPTH {
        let mut next_level = Vec::new();
        for folder in level {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(entries_left) {
                entries_left -= 1;
                let name = entry.file_name().to_string_lossy().into_owned();
                let Ok(kind) = entry.file_type() else { continue };
                if kind.is_file() && secrets::is_private_key(&name) {
                    keys.push(entry.path());
                } else if kind.is_dir()
                    && entry.path() != project
                    && is_searched(&entry.path(), home, writable)
                {
                    next_level.push(entry.path());
                }
            }
        }
        level = next_level;
    }
    keys
}

/// A tool's folder that must be written is passed over, since it would then take no new entries.
fn is_searched(folder: &Path, home: &Path, writable: &[PathBuf]) -> bool {
    let in_home = folder.strip_prefix(home).unwrap_or(folder);
    let is_a_tools = in_home.as_os_str().as_encoded_bytes().starts_with(b".");
    if is_a_tools {
        return !writable.iter().any(|top| folder.starts_with(top));
    }
    // Such as the `.git` or the `.venv` of another project, which are large.
    !folder.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_in_a_tools_folder_unless_that_must_be_written() {
        let top = tempfile::tempdir().unwrap();
        let home = top.path();
        for name in [".config/deploy/id_rsa", ".cache/test/id_rsa"] {
            fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
            fs::write(home.join(name), "").unwrap();
        }
        let found = found_by_name(home, &home.join("shop"), &[home.join(".cache")]);
        assert_eq!(found, [home.join(".config/deploy/id_rsa")]);
    }

    #[test]
    fn an_agent_keeps_its_own_login_but_no_other_key() {
        let hidden = all("/home/dev".as_ref(), "/home/dev/shop".as_ref(), Some(Agent::Codex), &[]);
        for (path, is_hidden) in [
            (".ssh/id_rsa", true),
            (".kube/staging.yaml", true),
            (".npmrc", true),
            (".claude/.credentials.json", true),
            (".cache/huggingface/token", true),
            (".codex/auth.json", false),
        ] {
            let path = Path::new("/home/dev").join(path);
            assert_eq!(hidden.iter().any(|key| path.starts_with(key)), is_hidden, "{path:?}");
        }
    }
}
