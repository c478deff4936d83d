//! The agent's side of a supervised backup.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use termaxa_parse::{Content, Layout, Place};
use termaxa_preview::{Impact, Machine, Role};

use super::protocol::{Question, SeenEntry, SeenRepository, SupplyError, Wanted};
use crate::backup::{SavePlan, is_missing};
use crate::changes::authors::{self, Ledger};
use crate::committed::Committed;
use crate::stored::git::GitRecord;
use crate::stored::{FileType, Stat, Xattrs, format};
use crate::sys;
use crate::{database, git, part, ripcord, tree};

const PIECE_BYTES: u64 = 1 << 20;

/// Answers the questions of a store that is [`supplied_by`](crate::Store::supplied_by) this process.
pub struct Supplier {
    project: PathBuf,
    machine: Machine<'static>,
    deadline: Instant,
    impact: RefCell<Impact>,
    ledger: OnceCell<Ledger>,
    git: OnceCell<Option<Committed>>,
    open: RefCell<Option<File>>,
    /// Git's lost objects, which are handed over after the databases' dumps.
    packs: RefCell<Vec<(String, File)>>,
    /// What each repository of the project loses, by its location.
    repository_packs: RefCell<HashMap<OsString, File>>,
}

impl Supplier {
    /// A supplier for one call, which gives up on `git` and databases at `deadline`.
    pub fn new(layout: Layout, deadline: Instant) -> Self {
        Self {
            project: layout.project.clone().unwrap_or_default(),
            machine: Machine::new(layout),
            deadline,
            impact: RefCell::default(),
            ledger: OnceCell::new(),
            git: OnceCell::new(),
            open: RefCell::default(),
            packs: RefCell::default(),
            repository_packs: RefCell::default(),
        }
    }

    /// Sets what the call would destroy, which is what the store will be told to save.
    pub fn expect(&self, impact: Impact) {
        self.impact.replace(impact);
    }

    /// Like [`Store::authorship`](crate::Store::authorship), from the ledger that the store has lent.
    pub fn authorship(&self, path: &Path) -> Option<Content> {
        authors::content(self.ledger.get()?, &self.project, path)
    }

    /// The reply to one question.
    pub fn reply(&self, question: &[u8]) -> Vec<u8> {
        match format::decode(question) {
            Ok(Question::Ledger(bytes)) => encoded(self.keep_ledger(&bytes)),
            Ok(Question::Order) => encoded(Ok(self.wanted())),
            Ok(Question::Entry(path)) => encoded(self.entry(path.as_ref())),
            Ok(Question::List(path)) => encoded(self.list(path.as_ref())),
            Ok(Question::Open(path)) => encoded(self.open(path.as_ref())),
            Ok(Question::Read) => encoded(self.read()),
            Ok(Question::Attributes(path)) => {
                encoded(sys::open_file(path.as_ref()).map(|opened| sys::xattrs(&opened)))
            }
            Ok(Question::Address(path)) => encoded(tree::hash_of(path.as_ref())),
            Ok(Question::Born(path)) => {
                encoded(fs::symlink_metadata(path).and_then(|it| it.created()))
            }
            Ok(Question::InGit(content)) => {
                let git = self.git.get_or_init(|| Committed::open(&self.project));
                encoded(Ok(git.as_ref().is_some_and(|git| git.holds(&content))))
            }
            Ok(Question::GitStates { checkpoints, of_command }) => {
                let impact =
                    if of_command { self.impact.borrow().clone() } else { Impact::default() };
                encoded(self.git_states(&impact, &checkpoints))
            }
            Ok(Question::GitEnd(location, record)) => encoded(self.git_end(location, *record)),
            Ok(Question::GitPack(location)) => {
                self.open.replace(self.repository_packs.borrow_mut().remove(&location));
                encoded(Ok(self.open.borrow().is_some()))
            }
            Ok(Question::GitLosses) => encoded(self.git_losses().map_err(io::Error::other)),
            Ok(Question::Dump(nth)) => encoded(self.dump_or_pack(nth).map_err(io::Error::other)),
            Err(error) => encoded::<()>(Err(io::Error::other(error))),
        }
    }

    fn wanted(&self) -> Wanted {
        let impact = self.impact.borrow();
        let mut plan = SavePlan::of(&impact);
        // The store names what it will not take outside the project. These are not worth a warning.
        let is_minor = |path: &Path| {
            let mut impacts = impact.paths.iter().filter(|it| it.path == path);
            is_missing(path)
                || impacts.any(|it| it.place == Place::Temp || it.role != Role::Changed)
        };
        plan.targets.retain(|(path, ..)| path.starts_with(&self.project) || !is_minor(path));
        let targets = plan.targets.iter();
        Wanted {
            targets: targets.map(|&(path, reach, intent)| (path.into(), reach, intent)).collect(),
            checkpoints: plan.checkpoints.into_iter().map(OsString::from).collect(),
            refused: plan.refused.into_iter().map(OsString::from).collect(),
            has_parts: part::is_called_for(&impact),
            irreversible: ripcord::irreversible(&impact),
        }
    }

    fn keep_ledger(&self, bytes: &[u8]) -> io::Result<()> {
        let ledger = format::decode(bytes).map_err(io::Error::other)?;
        self.ledger.get_or_init(|| ledger);
        Ok(())
    }

    fn entry(&self, path: &Path) -> io::Result<SeenEntry> {
        let stat = sys::stat(path)?;
        let mut link = None;
        if stat.file_type == FileType::Symlink {
            link = Some(fs::read_link(path)?.into());
        }
        let is_rebuildable = stat.is_directory() && self.machine.is_rebuildable(path);
        Ok(SeenEntry { stat, link, is_rebuildable })
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<(OsString, SeenEntry)>> {
        let mut entries = Vec::new();
        for name in sys::Dir::open(directory)?.names()? {
            match self.entry(&directory.join(&name)) {
                Ok(seen) => entries.push((name, seen)),
                Err(error) if tree::is_absence(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<(Stat, Xattrs)> {
        let file = sys::open_file(path)?;
        let stat = sys::stat_file(&file)?;
        if stat.file_type != FileType::File {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let xattrs = sys::xattrs(&file);
        self.open.replace(Some(file));
        Ok((stat, xattrs))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let open = self.open.borrow();
        let file = open.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
        let mut piece = Vec::new();
        file.take(PIECE_BYTES).read_to_end(&mut piece)?;
        Ok(piece)
    }

    fn dump_or_pack(&self, nth: usize) -> crate::Result<Option<String>> {
        if let Some(name) = self.dump(nth)? {
            return Ok(Some(name));
        }
        let Some((name, file)) = self.packs.borrow_mut().pop() else { return Ok(None) };
        self.open.replace(Some(file));
        Ok(Some(name))
    }

    fn git_states(
        &self,
        impact: &Impact,
        checkpoints: &[OsString],
    ) -> io::Result<(Vec<SeenRepository>, Vec<String>)> {
        let checkpoints: Vec<_> = checkpoints.iter().map(Path::new).collect();
        let plain = git::PlainIndexes::default();
        let (readings, notes) =
            git::read(impact, &checkpoints, &plain, &self.project, self.deadline)
                .map_err(io::Error::other)?;
        let mut seen = Vec::new();
        for git::Reading { location, record, targeted, incomplete, pack, .. } in readings {
            let location = OsString::from(location);
            self.keep_pack(location.clone(), pack);
            seen.push(SeenRepository { location, record, targeted, incomplete });
        }
        Ok((seen, notes))
    }

    fn git_end(&self, location: OsString, mut record: GitRecord) -> io::Result<GitRecord> {
        let pack = git::end_for_supervisor(location.as_ref(), &mut record, self.deadline);
        self.keep_pack(location, pack.map_err(io::Error::other)?);
        Ok(record)
    }

    fn keep_pack(&self, location: OsString, pack: Option<File>) {
        if let Some(pack) = pack {
            self.repository_packs.borrow_mut().insert(location, pack);
        }
    }

    fn git_losses(&self) -> crate::Result<Vec<String>> {
        let losses =
            git::losses_for_supervisor(&self.impact.borrow(), &self.project, self.deadline)?;
        self.packs.replace(losses.packs);
        Ok(losses.notes)
    }

    fn dump(&self, nth: usize) -> crate::Result<Option<String>> {
        let impact = self.impact.borrow();
        let Some(dump) = impact.dumps.get(nth) else { return Ok(None) };
        let Some((name, file)) = database::copy(dump, &self.project, self.deadline)? else {
            return Ok(None);
        };
        self.open.replace(Some(file));
        Ok(Some(name))
    }
}

fn encoded<T: Serialize>(result: io::Result<T>) -> Vec<u8> {
    let reply = match result {
        Ok(value) => Ok(value),
        Err(error) if tree::is_absence(&error) => Err(SupplyError::Absent),
        Err(error) => Err(SupplyError::Other(error.to_string())),
    };
    // An empty reply is one that the store cannot read, which it reports.
    format::encode(&reply).unwrap_or_default()
}
