//! Backups for a supervisor, which must not open an agent's paths with its own authority.
//!
//! The store stays with the supervisor, and asks a [`Supplier`] on the agent's side for every stat and
//! every byte. What comes back is the agent's word. It is kept only for paths in the project, and no
//! program is ever run on it: see `scan`, `git::confined` and [`Part::Supplied`](crate::stored::Part::Supplied).

mod protocol;
mod remote;
mod repositories;
mod scan;
mod supplier;

use std::io;
use std::path::{Component, Path};
use std::time::SystemTime;

use protocol::{Question, SeenEntry, Wanted};
pub(crate) use remote::Remote;
pub use supplier::Supplier;
use termaxa_preview::{Budget, Impact};

use crate::backup::SavePlan;
use crate::backup::is_missing;
use crate::error::Result;
use crate::stored::{Reach, format};
use crate::sys;
use crate::tree::hash_of;
use crate::{Backup, Occasion, Origin, Store, disk};

impl Store {
    /// Has the store learn of the project's files only through `exchange`, which carries a question
    /// to [`Supplier::reply`] and brings the reply back. Such a store saves, and does not restore.
    #[doc(hidden)] // not part of the API, like `Supplier`
    #[must_use]
    pub fn supplied_by(
        self,
        exchange: impl Fn(&[u8]) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self { remote: Some(Remote::new(exchange)), ..self }
    }

    /// Tells the supplier which files are the session's own, for [`Supplier::authorship`].
    #[doc(hidden)] // not part of the API, like `Supplier`
    pub fn lend_authorship(&self, session: &str) -> Result<()> {
        let Some(remote) = &self.remote else { return Ok(()) };
        let ledger = format::load::<crate::changes::authors::Ledger>(&self.ledger_file(session))?;
        let Some(ledger) = ledger else { return Ok(()) };
        remote.need(&Question::Ledger(format::encode(&ledger)?))
    }

    pub(crate) fn take_supplied(
        &self,
        remote: &Remote,
        occasion: &Occasion<'_>,
        budget: &Budget,
    ) -> Result<(Result<()>, Option<Backup>)> {
        let wanted: Wanted = remote.need(&Question::Order)?;
        let point = self.before_change(occasion.session, wanted.irreversible, budget);
        let mut plan = SavePlan { has_parts: wanted.has_parts, ..SavePlan::default() };
        plan.checkpoints = wanted.checkpoints.iter().map(Path::new).collect();
        plan.checkpoints.retain(|path| self.confines(path));
        plan.refused = wanted.refused.iter().map(Path::new).collect();
        for (path, reach, intent) in &wanted.targets {
            if matches!(reach, Reach::History(_)) {
                continue;
            }
            let path = Path::new(path);
            if self.confines(path) {
                plan.targets.push((path, *reach, *intent));
            } else {
                plan.refused.push(path);
            }
        }
        let impact = Impact::default();
        Ok((point, self.take(&plan, &impact, Origin::Command, occasion, budget, &|_| {})?))
    }

    /// Whether a path may be saved. The operator will restore it, so a supplier's must be the project's.
    pub(crate) fn confines(&self, path: &Path) -> bool {
        if self.remote.is_none() {
            return true;
        }
        let Ok(below) = path.strip_prefix(&self.project) else { return false };
        let stays_below = below.components().all(|name| matches!(name, Component::Normal(_)));
        stays_below && !path.starts_with(&self.state_root)
    }

    /// Names a call's or a session's file. A supplier never gets at those of the operator's own agents.
    pub(crate) fn name_for(&self, key: &str) -> String {
        disk::name_for(key) + if self.remote.is_some() { SUPPLIED } else { "" }
    }

    pub(crate) fn is_missing(&self, path: &Path) -> bool {
        let Some(remote) = &self.remote else { return is_missing(path) };
        let found = remote.ask::<SeenEntry>(&Question::Entry(path.into()));
        self.confines(path) && found.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    pub(crate) fn has_entry(&self, path: &Path) -> bool {
        match &self.remote {
            Some(remote) => {
                self.confines(path)
                    && remote.ask::<SeenEntry>(&Question::Entry(path.into())).is_ok()
            }
            None => sys::stat(path).is_ok(),
        }
    }

    pub(crate) fn address_of(&self, path: &Path) -> io::Result<[u8; 32]> {
        match &self.remote {
            Some(remote) => remote.ask(&Question::Address(path.into())),
            None => hash_of(path),
        }
    }

    pub(crate) fn birth_of(&self, path: &Path) -> io::Result<SystemTime> {
        match &self.remote {
            Some(remote) => remote.ask(&Question::Born(path.into())),
            None => path.symlink_metadata()?.created(),
        }
    }
}

/// Ends the names of [`Store::name_for`].
pub(crate) const SUPPLIED: &str = "-supplied";
