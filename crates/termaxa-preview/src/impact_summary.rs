//! The few facts about an impact on which the gate decides.

use std::fmt;

use serde::{Deserialize, Serialize};
use termaxa_parse::{FileOp, Place};

use crate::{GitLoss, Impact, Recoverability, Role};

/// What the gate needs to know of an [`Impact`] in order to decide. It is all that a supervisor
/// learns of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImpactSummary {
    /// The impact in a line, if there is anything to say.
    pub text: Option<String>,
    /// Whether there is a way back.
    pub recoverability: Recoverability,
    /// Whether there is nothing to save.
    pub is_empty: bool,
    /// Whether something is known to be lost, as opposed to merely checkpointed.
    pub destroys: bool,
    /// Whether git would delete one of the gate's own files, which the command does not name.
    pub deletes_gate_files: bool,
    /// Whether it names what a remote would lose, so that a backup can take a push back.
    pub covers_a_remote: bool,
    /// Whether it runs code that may change more than can be named.
    pub runs_opaque_code: bool,
    /// Why no checkpoint covers some of where that code works, if none does.
    pub left_out: Option<String>,
}

impl ImpactSummary {
    /// Sums up `impact`.
    pub fn of(impact: &Impact) -> Self {
        let recoverability = impact.recoverability();
        let changed: Vec<_> =
            impact.paths.iter().filter(|path| path.role == Role::Changed).collect();
        let destroys_files = changed.iter().any(|path| {
            matches!(path.op, FileOp::Delete | FileOp::Replace) && path.tally.files > 0
        });
        let loses_other_data = !impact.git.is_empty() || !impact.sql.is_empty();
        let destroys_other_data =
            changed.is_empty() && loses_other_data && recoverability == Recoverability::Insurable;
        let destroys_a_database =
            impact.databases.iter().any(|it| it.is_destroyed && it.gap.is_none());
        let deletes_gate_files = impact.paths.iter().any(|path| {
            let is_chosen_by_git = path.written.is_none();
            path.op == FileOp::Delete && path.place == Place::Gate && is_chosen_by_git
        });
        let covers_a_remote =
            impact.git.iter().any(|git| matches!(git.loss, GitLoss::Remote { .. }));
        Self {
            text: impact.summary(),
            recoverability,
            is_empty: impact.is_empty(),
            destroys: destroys_files || destroys_other_data || destroys_a_database,
            deletes_gate_files,
            covers_a_remote,
            runs_opaque_code: impact.runs_opaque_code(),
            left_out: impact.left_out.first().cloned(),
        }
    }

    /// The cautious summary of a call that could not be previewed, for this reason.
    pub fn unknown(reason: impl fmt::Display) -> Self {
        Self {
            text: Some(reason.to_string()),
            recoverability: Recoverability::Unknown,
            is_empty: false,
            destroys: true,
            deletes_gate_files: false,
            covers_a_remote: false,
            runs_opaque_code: false,
            left_out: None,
        }
    }
}
