//! The value that each subject has now.

use std::collections::HashMap;

use termaxa_preview::repo::{AllRefs, Repository, Settings, parse_settings};

use super::{Result, folder, state, unhurried, work_trees};
use crate::stored::git::{GitFile, Head, Operation, Refs, Subject, Value};

/// One reading of a repository. It asks a remote, or parses a file, only once.
pub(super) struct Present<'a> {
    repository: &'a Repository,
    pub(super) head: Head,
    pub(super) refs: AllRefs,
    settings: HashMap<String, Settings>,
    remotes: HashMap<String, Refs>,
}

impl<'a> Present<'a> {
    pub(super) fn read(repository: &'a Repository) -> Result<Self> {
        Ok(Self {
            repository,
            head: state::head(repository)?,
            refs: repository.all_refs()?,
            settings: HashMap::new(),
            remotes: HashMap::new(),
        })
    }

    pub(super) fn value(&mut self, subject: &Subject) -> Result<Value> {
        let repository = self.repository;
        Ok(match subject {
            Subject::Head => Value::Head(self.head.clone()),
            Subject::Ref(name) => Value::Target(self.refs.direct.get(name).cloned()),
            Subject::SymbolicRef(name) => Value::Target(self.refs.symbolic.get(name).cloned()),
            Subject::Stashes => Value::Stashes(state::stashes(repository)?),
            Subject::Index(path) => Value::Slots(state::slots(repository.staged_at(path)?)),
            Subject::Flags(path) => Value::Flags(state::flags(&repository.flags_at(path)?)),
            Subject::Operation => Value::Operation(Operation::read(repository)?),
            Subject::Setting { file, key } => Value::Settings(self.setting(file, key)?),
            Subject::File(path) => Value::File(folder::read(&repository.common_dir().join(path))),
            Subject::WorkTree(name) => Value::WorkTree(work_trees::read_whole(repository, name)),
            Subject::Remote { remote, name } => Value::Target(self.remote_ref(remote, name)?),
        })
    }

    fn setting(&mut self, file: &str, key: &str) -> Result<Vec<String>> {
        if !self.settings.contains_key(file) {
            let text = folder::read(&self.repository.common_dir().join(file));
            self.settings.insert(file.to_owned(), settings_in(text.as_ref())?);
        }
        Ok(self.settings[file].get(key).cloned().unwrap_or_default())
    }

    fn remote_ref(&mut self, remote: &str, name: &str) -> Result<Option<String>> {
        if !self.remotes.contains_key(remote) {
            let refs = self.repository.git_if_trusted(unhurried()).remote_refs(remote)?;
            self.remotes.insert(remote.to_owned(), refs);
        }
        Ok(self.remotes[remote].get(name).cloned())
    }
}

pub(super) fn settings_in(file: Option<&GitFile>) -> Result<Settings> {
    match file {
        Some(GitFile::File { content, .. }) => Ok(parse_settings(content)?),
        _ => Ok(Settings::new()),
    }
}
