//! Which shells a command line is read in, when nobody says which one will run it.
//!
//! It is read in each shell that it could be run by, and the plan holds what any of them would do.
//! So the worst reading decides the verdict, and the targets of all of them are insured.

mod merge;

pub(crate) use merge::{add_reading, is_recognised};

use super::bash::{self, Dialect, syntax};
use super::{powershell, windows};
use crate::{Cause, Layout, Shell};

/// One shell in which a text is read, and how much of that reading counts.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) shell: Shell,
    pub(crate) fit: Fit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// The text may well be written for this shell.
    Plausible,
    /// The text is written for another. This shell would still run some of it, so the effects that
    /// are recognised count, but what makes no sense here is no reason to ask.
    Foreign,
}

impl Candidate {
    pub(crate) fn plausible(shell: Shell) -> Self {
        Self { shell, fit: Fit::Plausible }
    }
}

/// The shells to read `text` in. The likeliest comes first.
pub(crate) fn candidates(text: &str, layout: &Layout) -> Vec<Candidate> {
    let detected = windows::detect(text);
    let has_powershell = layout.shells.contains(&Shell::PowerShell);
    if detected != Shell::Bash {
        return vec![Candidate::plausible(detected)];
    }
    let in_bash = syntax::parse(text, Dialect::Bash);
    let is_bash = !is_invalid(&in_bash);

    // Text that bash rejects shows by that alone that it may be meant for another shell.
    let may_be_zsh = layout.shells.contains(&Shell::Zsh) && !bash::is_portable(&in_bash.list);
    let is_zsh = (may_be_zsh || !is_bash) && !is_invalid(&syntax::parse(text, Dialect::Zsh));
    let shows_powershell = ((has_powershell || !is_bash) && windows::shows_powershell(text))
        || (has_powershell && powershell::has_own_command(text));
    let is_powershell = (has_powershell || shows_powershell) && powershell::is_valid(text);
    let fit = if is_powershell && shows_powershell { Fit::Foreign } else { Fit::Plausible };

    let mut candidates = Vec::new();
    let shows_bash =
        is_powershell && is_bash && !shows_powershell && powershell::has_bash_command(text);
    if is_powershell && !shows_bash {
        candidates.push(Candidate::plausible(Shell::PowerShell));
    }
    if is_bash {
        candidates.push(Candidate { shell: Shell::Bash, fit });
    }
    if is_zsh {
        candidates.push(Candidate { shell: Shell::Zsh, fit });
    }
    if shows_bash {
        candidates.push(Candidate { shell: Shell::PowerShell, fit: Fit::Foreign });
    }
    if is_only_for_cmd(text) {
        candidates.push(Candidate::plausible(Shell::Cmd));
    }
    if candidates.is_empty() {
        // Its reading reports the error.
        candidates.push(Candidate::plausible(Shell::Bash));
    } else if !is_bash && text.contains('\n') {
        // Bash runs the lines that come before a syntax error.
        candidates.push(Candidate { shell: Shell::Bash, fit: Fit::Foreign });
    }
    candidates
}

/// Whether a text has cmd's own syntax, and bash rejects it. On Windows, cmd is the shell of npm's
/// scripts and of `os.system`.
pub(crate) fn is_only_for_cmd(text: &str) -> bool {
    windows::shows_cmd(text) && is_invalid(&syntax::parse(text, Dialect::Bash))
}

fn is_invalid(parsed: &syntax::Parsed) -> bool {
    matches!(parsed.error, Some(Cause::Syntax(_)))
}
