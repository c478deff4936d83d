//! A repository's settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::{Repository, Result, read_file, unreadable};

/// Every value of each key, as `remote.origin.url`. Only a subsection keeps its case.
pub type Settings = BTreeMap<String, Vec<String>>;

/// The settings in the text of one file. Its includes are listed, and not followed.
pub fn parse_settings(text: &[u8]) -> Result<Settings> {
    let source = gix::config::file::Metadata::api();
    let file = gix::config::File::from_bytes_no_includes(text, source, Default::default());
    Ok(settings_of(&file.map_err(unreadable)?))
}

pub(super) fn settings_of(file: &gix::config::File) -> Settings {
    let mut settings = Settings::new();
    for section in file.sections() {
        let mut prefix = section.header().name().to_string().to_lowercase();
        if let Some(subsection) = section.header().subsection_name() {
            prefix = format!("{prefix}.{subsection}");
        }
        let mut names: Vec<_> = section.value_names().map(|name| name.to_lowercase()).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let values = settings.entry(format!("{prefix}.{name}")).or_default();
            // A key with no `=` means true.
            if section.value_implicit(&name) == Some(None) {
                values.push("true".to_owned());
            } else {
                values.extend(section.values(&name).iter().map(ToString::to_string));
            }
        }
    }
    settings
}

impl Repository {
    /// Every value of a key.
    pub(crate) fn settings(&self, key: &str) -> Vec<String> {
        let Ok(gix) = self.gix() else { return Vec::new() };
        let values = gix.config_snapshot().plumbing().strings(key).unwrap_or_default();
        values.iter().map(ToString::to_string).collect()
    }

    /// Whether a key is true, in any of git's spellings.
    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.gix().is_ok_and(|gix| gix.config_snapshot().boolean(key) == Some(true))
    }

    /// The same repository with the work tree that `core.worktree` names, if that is another one.
    pub(crate) fn with_configured_work_tree(&self) -> Option<Self> {
        let configured = self.configured_work_tree()?;
        if self.work_tree() == Some(&configured) {
            return None;
        }
        self.with_work_tree(&configured)
    }

    /// Whether its settings say that it has no work tree.
    pub(crate) fn is_bare(&self) -> bool {
        self.git_dir == self.common_dir && self.is_on("core.bare")
    }

    /// Git takes this from the repository's own files alone.
    fn configured_work_tree(&self) -> Option<PathBuf> {
        let named = setting_in(&self.git_dir.join("config.worktree"), "core.worktree")
            .or_else(|| setting_in(&self.git_dir.join("config"), "core.worktree"))?;
        dunce::canonicalize(self.git_dir.join(named)).ok()
    }

    /// Git takes `extensions.objectFormat` from this one file, so nothing else need be read.
    pub(super) fn hash_kind(&self) -> gix::hash::Kind {
        match setting_in(&self.common_dir.join("config"), "extensions.objectformat").as_deref() {
            Some("sha256") => gix::hash::Kind::Sha256,
            _ => gix::hash::Kind::Sha1,
        }
    }
}

/// The value of a rare key in one file, which is parsed only if it has the key's name in it.
fn setting_in(file: &Path, key: &str) -> Option<String> {
    let text = read_file(file)?;
    let (_, name) = key.rsplit_once('.')?;
    if !text.to_ascii_lowercase().contains_str(name) {
        return None;
    }
    parse_settings(&text).ok()?.remove(key)?.pop()
}

/// A file in the folder of the user's own rules, `~/.config/git`.
pub(super) fn user_file(name: &str) -> Option<PathBuf> {
    let folder = match std::env::var_os("XDG_CONFIG_HOME") {
        Some(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => std::env::home_dir()?.join(".config"),
    };
    Some(folder.join("git").join(name))
}
