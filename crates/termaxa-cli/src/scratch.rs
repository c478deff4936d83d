//! A throwaway home with one project, for the unit tests.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use termaxa_audit::{Home, Record};
use termaxa_parse::Layout;
use termaxa_policy::{POLICY_PATH, PolicyFile};

use crate::context::{Context, Environment};

pub(crate) struct Scratch {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    /// A project that holds the only copy of `notes.txt`, under an accepted `policy`.
    pub(crate) fn with_policy(policy: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        let scratch = Self { project: home.join("shop"), home, _folder: folder };
        scratch.write("notes.txt", "mine\n");
        let file = PolicyFile::load(&scratch.write(POLICY_PATH, policy)).unwrap();
        scratch.context().accept_policy(&scratch.project, &file).unwrap();
        scratch
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub(crate) fn context(&self) -> Context {
        let mut layout = Layout::new(&self.home, &self.project);
        layout.temp.clear();
        let home = Ok(Home::at(self.home.join(".termaxa")));
        Context::new(
            Environment { home, layout, mode_override: None, preset: None, binary: None },
            &self.project,
            None,
        )
    }

    /// The record since the policy was accepted.
    pub(crate) fn records(&self) -> Vec<Record> {
        let excerpt = self.context().log().unwrap().tail(100, |_| true).unwrap();
        excerpt.entries.into_iter().skip(1).map(|entry| entry.record).collect()
    }
}
