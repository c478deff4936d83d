//! The agent's side of a supervised backup.

use std::cell::{OnceCell, RefCell};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use termaxa_parse::{Content, Layout, Place};
use termaxa_preview::repo::PINS;
use termaxa_preview::{Impact, Machine};

use super::{Question, Seen, SupplyError, Wanted, spelt};
use crate::backup::{SavePlan, is_missing};
use crate::changes::authors::{self, Ledger};
use crate::committed::Committed;
use crate::git::GitBackup;
use crate::stored::{FileType, Stat, Xattrs, format};
use crate::sys;
use crate::{BackupId, database, part, ripcord, tree};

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
            Ok(Question::Ledger(bytes)) => pack(
                format::decode(&bytes).map(|it| _ = self.ledger.set(it)).map_err(io::Error::other),
            ),
            Ok(Question::Order) => pack(Ok(self.wanted())),
            Ok(Question::Entry(path)) => pack(self.entry(path.as_ref())),
            Ok(Question::List(path)) => pack(self.list(path.as_ref())),
            Ok(Question::Open(path)) => pack(self.open(path.as_ref())),
            Ok(Question::Read) => pack(self.read()),
            Ok(Question::Attributes(path)) => {
                pack(sys::open_file(path.as_ref()).map(|opened| sys::xattrs(&opened)))
            }
            Ok(Question::Address(path)) => pack(tree::address_of(path.as_ref())),
            Ok(Question::Born(path)) => {
                pack(fs::symlink_metadata(path).and_then(|it| it.created()))
            }
            Ok(Question::InGit(content)) => {
                let git = self.git.get_or_init(|| Committed::open(&self.project));
                pack(Ok(git.as_ref().is_some_and(|git| git.holds(&content))))
            }
            Ok(Question::Pin(id)) => pack(self.pin(id).map_err(io::Error::other)),
            Ok(Question::Dump(nth)) => pack(self.dump(nth).map_err(io::Error::other)),
            Err(error) => pack::<()>(Err(io::Error::other(error))),
        }
    }

    fn wanted(&self) -> Wanted {
        let impact = self.impact.borrow();
        let mut order = SavePlan::of(&impact);
        // The store names what it will not take outside the project. These are not worth a warning.
        let is_temp =
            |path| impact.paths.iter().any(|it| it.path == path && it.place == Place::Temp);
        order.targets.retain(|(path, ..)| {
            path.starts_with(&self.project) || !(is_temp(*path) || is_missing(path))
        });
        let targets = order.targets.iter();
        Wanted {
            targets: targets.map(|&(path, reach, intent)| (path.into(), reach, intent)).collect(),
            checkpoints: spelt(order.checkpoints),
            refused: spelt(order.refused),
            has_parts: part::is_called_for(&impact),
            irreversible: ripcord::irreversible(&impact),
        }
    }

    fn entry(&self, path: &Path) -> io::Result<Seen> {
        let stat = sys::stat(path)?;
        let link =
            (stat.file_type == FileType::Symlink).then(|| fs::read_link(path)).transpose()?;
        let is_rebuildable = stat.is_directory() && self.machine.is_rebuildable(path);
        Ok(Seen { stat, link: link.map(Into::into), is_rebuildable })
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<(std::ffi::OsString, Seen)>> {
        let seen = |name| match self.entry(&directory.join(&name)) {
            Err(error) if tree::is_absence(&error) => None,
            seen => Some(seen.map(|seen| (name, seen))),
        };
        sys::Dir::open(directory)?.names()?.into_iter().filter_map(seen).collect()
    }

    fn open(&self, path: &Path) -> io::Result<(Stat, Xattrs)> {
        let file = sys::open_file(path)?;
        let found = (sys::stat_file(&file)?, sys::xattrs(&file));
        self.open.replace(Some(file));
        let is_file = found.0.file_type == FileType::File;
        is_file.then_some(found).ok_or(io::ErrorKind::InvalidInput.into())
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let (open, mut piece) = (self.open.borrow(), Vec::new());
        open.as_ref()
            .ok_or(io::ErrorKind::InvalidInput)?
            .take(PIECE_BYTES)
            .read_to_end(&mut piece)?;
        Ok(piece)
    }

    fn pin(&self, id: BackupId) -> crate::Result<Vec<String>> {
        let (impact, mut notes) = (self.impact.borrow(), Vec::new());
        for root in impact.repositories() {
            if impact.git.iter().any(|loss| loss.root == root)
                && let Some(backup) =
                    GitBackup::take(root, &id.to_string(), &impact.git, self.deadline)?
            {
                let pins = format!("what git lost is pinned in the repository, under {PINS}{id}");
                notes.push(
                    backup.note().into_iter().fold(pins, |all, note| format!("{all}; {note}")),
                );
            }
        }
        Ok(notes)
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

fn pack<T: Serialize>(result: io::Result<T>) -> Vec<u8> {
    let trouble = |error| match tree::is_absence(&error) {
        true => SupplyError::Absent,
        false => SupplyError::Other(error.to_string()),
    };
    // An empty reply is one that the store cannot read, which it reports.
    format::encode(&result.map_err(trouble)).unwrap_or_default()
}
