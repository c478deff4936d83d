//! Why a statement or a database is not fully insured.

use crate::Recoverability;

pub(super) struct Gap {
    pub(super) recoverability: Recoverability,
    pub(super) reason: String,
    /// Whether the only reason is that the server was not asked.
    pub(super) is_unasked: bool,
}

impl Gap {
    pub(super) fn unknown(reason: impl ToString) -> Self {
        Self::new(Recoverability::Unknown, reason)
    }

    pub(super) fn uninsurable(reason: impl ToString) -> Self {
        Self::new(Recoverability::Uninsurable, reason)
    }

    pub(super) fn over_budget(reason: impl ToString) -> Self {
        Self::new(Recoverability::OverBudget, reason)
    }

    pub(super) fn not_asked() -> Self {
        let reason = "the server is not asked about a command that is refused";
        Self { is_unasked: true, ..Self::unknown(reason) }
    }

    fn new(recoverability: Recoverability, reason: impl ToString) -> Self {
        Self { recoverability, reason: reason.to_string(), is_unasked: false }
    }
}
