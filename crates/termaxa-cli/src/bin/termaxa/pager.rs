//! Long output goes through the user's pager, as git's does.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use anstream::AutoStream;

use crate::out::{colour_choice, say};

/// Shows lines that are already styled and escaped.
pub(crate) fn show(lines: &[String]) {
    let Some(mut pager) = start() else {
        for line in lines {
            say!("{line}");
        }
        return;
    };
    if let Some(input) = pager.stdin.take() {
        let input: Box<dyn Write> = Box::new(input);
        // Writing fails when the reader quits before the end, which is no error.
        _ = writeln!(AutoStream::new(input, colour_choice(&io::stdout())), "{}", lines.join("\n"));
    }
    _ = pager.wait();
}

fn start() -> Option<Child> {
    if !io::stdout().is_terminal() {
        return None;
    }
    let setting = env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let mut words = setting.split_whitespace();
    let mut command = Command::new(which::which_global(words.next()?).ok()?);
    if env::var_os("LESS").is_none() {
        // Quit if it fits on one screen, show colour, and leave the text on the screen.
        command.env("LESS", "FRX");
    }
    command.args(words).stdin(Stdio::piped()).spawn().ok()
}
