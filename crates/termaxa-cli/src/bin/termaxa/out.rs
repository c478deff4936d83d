//! The terminal: writing, colour, fitting text to a line, and questions.

use std::ffi::OsStr;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fmt};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
pub(crate) use termaxa_audit::printable;
use termaxa_cli::Failure;
use termaxa_parse::{Action, Call};

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARN: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// The most of a command or a reason that a list shows.
const LINE_CHARS: usize = 160;
/// The most of a command that is shown when it is the subject.
const COMMAND_CHARS: usize = 400;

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

/// Unlike `println!`, this does not panic when the reader has gone away, as `head` does. The
/// subcommand carries on, and its result and exit status stay the same.
pub(crate) fn to_stdout(line: fmt::Arguments<'_>) {
    let mut stdout = AutoStream::new(io::stdout().lock(), colour_choice(&io::stdout()));
    let written = stdout.write_all(format!("{line}\n").as_bytes());
    if written.is_err() {
        STDOUT_CLOSED.store(true, Ordering::Relaxed);
    }
}

/// Whether a write to stdout has failed, for what would otherwise print for ever.
pub(crate) fn is_stdout_closed() -> bool {
    STDOUT_CLOSED.load(Ordering::Relaxed)
}

pub(crate) fn to_stderr(line: fmt::Arguments<'_>) {
    let mut stderr = AutoStream::new(io::stderr().lock(), colour_choice(&io::stderr()));
    _ = stderr.write_all(format!("{line}\n").as_bytes());
}

/// Writes a warning to stderr, escaped.
pub(crate) fn warn(text: &str) {
    note!("{WARN}warning:{WARN:#} {}", printable(text));
}

pub(crate) fn colour_choice(stream: &impl IsTerminal) -> ColorChoice {
    if env::var_os("NO_COLOR").is_some() || env::var_os("TERMAXA_NO_COLOR").is_some() {
        return ColorChoice::Never;
    }
    let is_forced = env::var_os("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    if is_forced || stream.is_terminal() { ColorChoice::Always } else { ColorChoice::Never }
}

pub(crate) fn style_of(action: Action) -> Style {
    match action {
        Action::Allow => GOOD,
        Action::Ask => WARN,
        Action::Deny => BAD,
    }
}

/// At most `chars` characters of `text`, escaped to fill one line.
pub(crate) fn shortened(text: &str, chars: usize) -> String {
    let kept = first_chars(text, chars);
    let ellipsis = if kept.len() < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", printable(kept))
}

/// A line of a file, escaped but for its tabs.
pub(crate) fn printable_with_tabs(line: &str) -> String {
    line.split('\t').map(printable).collect::<Vec<_>>().join("\t")
}

/// The beginning of a command or a reason, escaped, for a line of a list.
pub(crate) fn one_line(text: &str) -> String {
    shortened(text, LINE_CHARS)
}

/// A command, escaped. If it is very long, this is its beginning and how much is left out.
pub(crate) fn display_command(command: &str) -> String {
    let shown = shortened(command, COMMAND_CHARS);
    match command.len() - first_chars(command, COMMAND_CHARS).len() {
        0 => shown,
        left_out => format!("{shown} ({left_out} more bytes)"),
    }
}

/// A word as it must be typed, for a command that is offered to the user.
pub(crate) fn quoted(word: &OsStr) -> String {
    let text = word.to_string_lossy();
    // What cannot be shown as it is must be spelled so that the shell turns it back.
    if printable(&text) != text {
        return format!("$'{}'", word.as_encoded_bytes().escape_ascii());
    }
    Call::argv(&[word]).to_string()
}

fn first_chars(text: &str, chars: usize) -> &str {
    match text.char_indices().nth(chars) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}

/// Asks on stderr, and takes `y` or `yes` from stdin. Where only a person may answer, check for a
/// terminal first.
pub(crate) fn confirm(question: &str) -> bool {
    _ = write!(io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    let Ok(_) = io::stdin().lock().read_line(&mut answer) else { return false };
    matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes")
}

/// Fails unless a person can be typing, for what an agent or a script must not do.
pub(crate) fn require_terminal(subcommand: &str) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    let cause = format!("`termaxa {subcommand}` is for a person to type");
    Err(Failure::usage(cause, "Run it in a terminal."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_escaped() {
        assert_eq!(shortened("héllo", 5), "héllo");
        assert_eq!(shortened("hé\nllo", 3), "hé\\n…");
        assert!(display_command(&"é".repeat(403)).ends_with("é… (6 more bytes)"));
    }
}
