//! A scratch project with a store, in which commands really run.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use termaxa_parse::{Call, Layout};
use termaxa_preview::{Access, Budget, Impact, Machine};

use crate::{Backup, Finished, Obstacle, Occasion, Restore, Selection, Store, sys};

pub(crate) const SESSION: &str = "session";

/// Everything about every path that a restore promises to bring back, but for times.
pub(crate) type Picture = BTreeMap<PathBuf, String>;

pub(crate) struct Bench {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) store: Store,
    pub(crate) budget: Budget,
    _folder: tempfile::TempDir,
}

impl Bench {
    pub(crate) fn new(setup: &str) -> Self {
        Self::within(tempfile::tempdir().unwrap(), setup)
    }

    /// Where syncs cost nothing, if there is such a place.
    pub(crate) fn in_memory() -> Self {
        Self::within(tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap(), "")
    }

    fn within(folder: tempfile::TempDir, setup: &str) -> Self {
        let home = folder.path().canonicalize().unwrap();
        let project = home.join("app");
        fs::create_dir(&project).unwrap();
        let store = Store::open(&home.join("state/store"), &home.join("state"), &project);
        let bench = Self {
            home,
            project,
            store,
            budget: crate::backup::unhurried_budget(),
            _folder: folder,
        };
        if !setup.is_empty() {
            bench.sh(setup);
        }
        bench
    }

    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.project).env_clear();
        bash.env("PATH", std::env::var("PATH").unwrap()).env("HOME", &self.home);
        for who in ["AUTHOR", "COMMITTER"] {
            bash.env(format!("GIT_{who}_NAME"), "Tester");
            bash.env(format!("GIT_{who}_EMAIL"), "tester@example.invalid");
        }
        let output = bash.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub(crate) fn impact(&self, command: &str) -> Impact {
        let machine = Machine::new(Layout::new(&self.home, &self.project));
        let plan = termaxa_parse::read(&Call::shell(command), &self.project, &machine);
        termaxa_preview::preview(&plan, &machine, &self.budget, Access::Catalogs)
    }

    /// The backup that the gate takes before `command`, which does not run.
    pub(crate) fn insure(&self, command: &str) -> Backup {
        self.insure_as(command, false)
    }

    pub(crate) fn insure_as(&self, command: &str, asked: bool) -> Backup {
        let occasion = Occasion {
            command,
            session: Some(SESSION),
            call: Some(command),
            asked,
            ..Occasion::default()
        };
        self.store.insure(&self.impact(command), &occasion, &self.budget).unwrap().unwrap()
    }

    pub(crate) fn finish(&self, command: &str) -> Finished {
        self.store.finish(command, crate::Ending::default(), &self.budget).unwrap().unwrap()
    }

    /// A whole call, of a command that the gate can read.
    pub(crate) fn run(&self, command: &str) -> Finished {
        self.run_as(command, command)
    }

    /// A whole call, of a program that does what `script` does and that the gate cannot read.
    pub(crate) fn run_opaque(&self, script: &str) -> Finished {
        self.run_as("./opaque", script)
    }

    fn run_as(&self, command: &str, script: &str) -> Finished {
        self.insure(command);
        self.sh(script);
        self.finish(command)
    }

    pub(crate) fn plan(&self, backup: &Backup) -> Restore<'_> {
        self.store.plan_rollback(backup, &Selection::default()).unwrap()
    }

    /// Rolls back, and returns what was left alone.
    pub(crate) fn rollback(&self, backup: &Backup) -> Vec<(String, Obstacle)> {
        carry_out(self.plan(backup))
    }

    /// Rolls back over later work, and returns what was left alone even so.
    pub(crate) fn force(&self, backup: &Backup) -> Vec<(String, Obstacle)> {
        let forced = Selection { force: true, ..Selection::default() };
        carry_out(self.store.plan_rollback(backup, &forced).unwrap())
    }

    /// Undoes, and returns the command that was undone.
    pub(crate) fn undo(&self) -> Option<String> {
        self.undo_with(&Selection::default())
    }

    pub(crate) fn undo_with(&self, selection: &Selection) -> Option<String> {
        let (backup, restore) = self.store.plan_undo(selection).unwrap().next?;
        carry_out(restore);
        Some(backup.command)
    }

    /// Starts a program that goes on in the project, and waits for the first line that it prints.
    pub(crate) fn start(&self, script: &str) -> Running {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.project).env("HOME", &self.home);
        let mut child = bash.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut running = Running { child, output };
        running.read_line();
        running
    }

    /// A dev server's connection to `app.db`, in write-ahead mode, with the table `t`.
    pub(crate) fn start_database(&self) -> Running {
        let mut server = self
            .start("exec sqlite3 -batch -cmd 'pragma journal_mode=wal' -cmd '.shell true' app.db");
        server.query("create table if not exists t(x); select 1");
        server
    }

    pub(crate) fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.project).unwrap_or(path).display().to_string()
    }

    pub(crate) fn picture(&self) -> Picture {
        picture(&self.project)
    }
}

/// Applies a restore, which must go as planned, and returns what it left alone.
pub(crate) fn carry_out(restore: Restore<'_>) -> Vec<(String, Obstacle)> {
    let leftovers =
        restore.leftovers().iter().map(|left| (left.what.clone(), left.why.clone())).collect();
    if restore.is_empty() {
        restore.note_the_attempt().unwrap();
    } else {
        assert_eq!(restore.apply().unwrap().failures, []);
    }
    leftovers
}

/// A program that runs beside a test, and is killed when this is dropped.
pub(crate) struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    /// Sends SQL that prints one line, and returns that line.
    pub(crate) fn query(&mut self, sql: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{sql};").unwrap();
        self.read_line()
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.home).is_err() {
            Command::new("chmod").arg("-R").arg("u+rwx").arg(&self.home).status().unwrap();
        }
    }
}

/// Every path at and below `top`, less the inside of `.git`.
pub(crate) fn paths(top: &Path) -> Vec<PathBuf> {
    let mut all = vec![top.to_owned()];
    if top.symlink_metadata().unwrap().is_dir() && !top.ends_with(".git") {
        all.extend(fs::read_dir(top).unwrap().flat_map(|entry| paths(&entry.unwrap().path())));
    }
    all.sort();
    all
}

pub(crate) fn picture(top: &Path) -> Picture {
    let inside = |path: &Path| path.strip_prefix(top).unwrap().to_owned();
    let mut first_names = BTreeMap::new();
    let mut describe = |path: &Path| {
        let stat = path.symlink_metadata().unwrap();
        if stat.is_symlink() {
            return format!("link to {:?}", fs::read_link(path).unwrap());
        }
        let xattrs = sys::xattrs(&fs::File::open(path).unwrap());
        let common = format!("{:o} {xattrs:?}", stat.mode());
        if stat.is_dir() {
            return common;
        }
        let content = &blake3::hash(&fs::read(path).unwrap()).to_hex()[..8];
        let is_sparse = stat.blocks() * 512 < stat.len() / 2;
        let first = first_names.entry(stat.ino()).or_insert_with(|| inside(path));
        format!("{common} {content} sparse={is_sparse} as {first:?}")
    };
    paths(top).iter().map(|path| (inside(path), describe(path))).collect()
}

/// Bytes that neither compress nor repeat.
pub(crate) fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}
