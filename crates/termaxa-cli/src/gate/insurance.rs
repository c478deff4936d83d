//! The gate's side of insurance.

use std::path::{Path, PathBuf};

use termaxa_audit::{Project, Record};
use termaxa_parse::Content;
use termaxa_policy::Insurability;
use termaxa_preview::{Impact, Recoverability};

use super::{Gate, Judgement};
use crate::failure::Failure;
use crate::site::Site;

/// Where a project's backups are.
pub(crate) fn store_path(state: &Project) -> PathBuf {
    state.path().join("store")
}

/// What insurance should be able to do.
pub(super) fn foreseen(impact: &Impact) -> Insurability {
    match impact.recoverability() {
        Recoverability::NothingToLose => Insurability::NothingToLose,
        Recoverability::Insurable => Insurability::Insurable,
        Recoverability::Unknown => Insurability::Unknown,
        Recoverability::Uninsurable => Insurability::Never,
        Recoverability::OverBudget => Insurability::PastBudget,
    }
}

pub(super) fn end_session(
    _site: &Site,
    _state: &Project,
    _session: Option<&str>,
) -> Result<(), Failure> {
    Ok(())
}

impl Gate<'_> {
    pub(super) fn authorship(&self) -> impl Fn(&Path) -> Option<Content> {
        |_| None
    }

    pub(super) fn insure(&self, _judgement: &mut Judgement) {}

    pub(super) fn finish(
        &self,
        _state: &Project,
        _record: &mut Record,
        _background: bool,
    ) -> Result<Option<String>, Failure> {
        Ok(None)
    }

    pub(super) fn hold_ripcord(
        &self,
        _state: &Project,
        _session: &str,
        _judgement: &Judgement,
        _may_run: bool,
    ) {
    }
}
