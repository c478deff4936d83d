//! The terminal: writing, colour and questions.

use std::fmt;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
pub(crate) use termaxa_audit::printable;
use termaxa_parse::Action;

use crate::failure::Failure;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARN: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

static STDOUT_CLOSED: AtomicBool = AtomicBool::new(false);

/// Writes a line to stdout. Pass commands and paths through [`printable`] first.
macro_rules! say {
    () => { $crate::out::to_stdout(format_args!("")) };
    ($($format:tt)+) => { $crate::out::to_stdout(format_args!($($format)+)) };
}

/// Writes a line to stderr.
macro_rules! note {
    ($($format:tt)+) => { $crate::out::to_stderr(format_args!($($format)+)) };
}
pub(crate) use {note, say};

/// A reader that has gone away, as `head` does, changes no result and no exit status.
pub(crate) fn to_stdout(line: fmt::Arguments<'_>) {
    let choice = colour(io::stdout().is_terminal());
    let written =
        AutoStream::new(io::stdout().lock(), choice).write_all(format!("{line}\n").as_bytes());
    STDOUT_CLOSED.fetch_or(written.is_err(), Ordering::Relaxed);
}

/// Whether a write to stdout has failed, for what would otherwise print for ever.
pub(crate) fn is_stdout_closed() -> bool {
    STDOUT_CLOSED.load(Ordering::Relaxed)
}

pub(crate) fn to_stderr(line: fmt::Arguments<'_>) {
    let choice = colour(io::stderr().is_terminal());
    _ = AutoStream::new(io::stderr().lock(), choice).write_all(format!("{line}\n").as_bytes());
}

fn colour(is_terminal: bool) -> ColorChoice {
    let is_set = |name| std::env::var_os(name).is_some();
    let is_forced = std::env::var_os("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    let is_wanted =
        !is_set("NO_COLOR") && !is_set("TERMAXA_NO_COLOR") && (is_forced || is_terminal);
    if is_wanted { ColorChoice::Always } else { ColorChoice::Never }
}

pub(crate) fn style_of(action: Action) -> Style {
    match action {
        Action::Allow => GOOD,
        Action::Ask => WARN,
        Action::Deny => BAD,
    }
}

/// Like [`printable`], for text of ours that has several lines.
pub(crate) fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// At most `chars` characters of `text`, escaped to fill one line.
pub(crate) fn shortened(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into(),
    }
}

/// Asks on stderr, and takes `y` or `yes` from stdin. A caller that needs a person checks for a terminal first.
pub(crate) fn confirm(question: &str) -> bool {
    _ = write!(io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    let is_yes =
        |answer: &str| ["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes));
    io::stdin().lock().read_line(&mut answer).is_ok() && is_yes(&answer)
}

/// Fails unless a person can be typing, for what an agent or a script must not do.
pub(crate) fn require_terminal(subcommand: &str) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    Err(Failure::new(format!(
        "`termaxa {subcommand}` is for a person to type. Run it in a terminal."
    )))
}
