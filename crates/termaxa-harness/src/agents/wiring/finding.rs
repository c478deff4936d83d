//! What a checkup reports.

use serde::Serialize;

/// One thing that a check found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// What was found.
    pub text: String,
    /// What to do about it.
    pub fix: Option<String>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// It works.
    Ok,
    /// It is worth knowing.
    Note,
    /// It may leave a gap.
    Warning,
    /// It is broken.
    Problem,
}

impl Finding {
    /// Something that works.
    pub fn ok(text: impl Into<String>) -> Self {
        Self { level: Level::Ok, text: text.into(), fix: None }
    }

    /// Something that is worth knowing.
    pub fn note(text: impl Into<String>) -> Self {
        Self { level: Level::Note, text: text.into(), fix: None }
    }

    /// Something that may leave a gap, and how to close it.
    pub fn warning(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, text: text.into(), fix: Some(fix.into()) }
    }

    /// Something that is broken, and how to mend it.
    pub fn problem(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, text: text.into(), fix: Some(fix.into()) }
    }

    pub(super) fn at_most(self, level: Level) -> Self {
        Self { level: self.level.min(level), ..self }
    }
}
