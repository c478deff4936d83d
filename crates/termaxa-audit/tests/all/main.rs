//! The crate through its public API, on real files.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail it")]

mod approvals;
mod breaker;
mod chain;
mod formats;
mod projects;
mod redaction;
mod report;
mod webhook;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use termaxa_audit::{CallIdentity, Decision, Home, Project, Record, Source};

/// A state folder and one project, which last as long as this does.
struct Scratch {
    folder: TempDir,
    home: Home,
    project: Project,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(folder.path()).unwrap();
        let home = Home::at(top.join("state"));
        fs::create_dir(top.join("app")).unwrap();
        Self { project: home.open(Some(&top.join("app"))).unwrap(), home, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.folder.path()).unwrap().join(name)
    }

    fn append(&self, record: Record) -> bool {
        self.project.log().append(record).unwrap()
    }

    fn records(&self) -> Vec<Record> {
        let excerpt = self.project.log().tail(usize::MAX, |_| true).unwrap();
        excerpt.entries.into_iter().map(|entry| entry.record).collect()
    }
}

fn call<'a>(session: &'a str, id: &'a str, command: &'a str) -> CallIdentity<'a> {
    CallIdentity::new(command, Path::new("/app")).in_session(Some(session)).with_id(Some(id))
}

fn allowed(session: &str, id: &str, command: &str) -> Record {
    Record::of(&call(session, id, command), Source::Hook, Decision::Allow)
}

fn executed(session: &str, id: &str, command: &str) -> Record {
    Record::of(&call(session, id, command), Source::Post, Decision::Executed)
}

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(path)
}
