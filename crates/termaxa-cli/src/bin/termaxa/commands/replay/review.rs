//! A policy held against its baseline: what the two files show, and what the transcripts add.

use std::path::Path;

use termaxa_cli::Failure;
use termaxa_harness::replay::{Check, Summary};
use termaxa_policy::{Policy, PolicyChange, PolicyError, PolicyFile, Preset};

/// What `--baseline` names.
pub(super) enum Baseline {
    None,
    Valid(Box<Policy>),
    /// It has this mistake. The change that repairs it must be able to pass, so nothing is compared.
    Invalid(String),
}

/// One thing that the change does, for a reviewer.
pub(super) struct Finding {
    pub(super) is_looser: bool,
    pub(super) what: String,
    /// The line of the policy that is responsible.
    pub(super) line: usize,
}

impl Baseline {
    pub(super) fn load(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self::None) };
        match load_policy(path) {
            Ok(policy) => Ok(Self::Valid(Box::new(policy))),
            // Neither is a mistake in the file, and passing would hide that nothing was compared.
            Err(error @ (PolicyError::Unreadable { .. } | PolicyError::Newer { .. })) => {
                Err(error.into())
            }
            Err(error) => Ok(Self::Invalid(termaxa_parse::redact(&error.to_string()))),
        }
    }

    pub(super) fn policy(&self) -> Option<&Policy> {
        match self {
            Self::Valid(policy) => Some(policy),
            Self::None | Self::Invalid(_) => None,
        }
    }

    /// Why nothing was compared, if the baseline is invalid.
    pub(super) fn notice(&self) -> Option<String> {
        let Self::Invalid(mistake) = self else { return None };
        Some(format!(
            "The baseline is invalid, so nothing was compared: read the whole policy. {mistake}"
        ))
    }
}

/// A file that the user names, which needs no accepting, or a preset such as `preset:standard`.
pub(super) fn load_policy(path: &Path) -> Result<Policy, PolicyError> {
    let preset = path.to_str().and_then(|text| Preset::named(text.strip_prefix("preset:")?));
    let file = match preset {
        Some(preset) => preset.parse()?,
        None => PolicyFile::load(path)?,
    };
    Ok(Policy::new(file))
}

/// The changes to the file and the moved verdicts, with what is looser first.
pub(super) fn findings(
    changes: &[PolicyChange],
    summary: &Summary,
    file: &PolicyFile,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for PolicyChange { is_looser, what, line, .. } in changes {
        findings.push(Finding { is_looser: *is_looser, what: what.clone(), line: *line });
    }
    for group in summary.moves.groups() {
        let shift = &group.first.shift;
        let calls = termaxa_preview::counted(group.count, "replayed call");
        findings.push(Finding {
            is_looser: shift.is_looser(),
            what: format!("{shift}, for {calls} such as: {}", group.first.step),
            line: file.line_of_rule(shift.to_rule.as_deref().or(shift.from_rule.as_deref())),
        });
    }
    findings.sort_by_key(|finding| !finding.is_looser);
    findings
}

/// The check behind `--fail-on loosened`.
pub(super) fn check_nothing_is_looser(changes: &[PolicyChange], summary: &Summary) -> Check {
    let in_file = changes.iter().filter(|change| change.is_looser).count();
    let replayed = summary.moves.loosened();
    let mut failure = None;
    if in_file > 0 || replayed > 0 {
        failure =
            Some(format!("looser rules and settings: {in_file}, looser verdicts: {replayed}"));
    }
    Check::new("--fail-on loosened", failure)
}

impl Finding {
    pub(super) fn direction(&self) -> &'static str {
        if self.is_looser { "looser" } else { "stricter" }
    }
}
