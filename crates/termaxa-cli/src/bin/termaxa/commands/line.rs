//! What `check` and `explain` share: a command line to judge.

use std::ffi::{OsStr, OsString};

use termaxa_cli::Context;
use termaxa_parse::{Call, Shell};

use crate::out::{WARN, note, printable};

/// A command line, quoted whole or given as words.
#[derive(clap::Args)]
pub(super) struct Line {
    /// The command's language. By default it is read in each shell that could run it
    #[arg(long, value_enum, ignore_case = true)]
    shell: Option<Language>,
    /// The command, quoted or as words
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    #[value(alias = "sh")]
    Bash,
    Zsh,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

impl Line {
    pub(super) fn call(&self) -> Call {
        let shell = self.shell.map(|language| match language {
            Language::Bash => Shell::Bash,
            Language::Zsh => Shell::Zsh,
            Language::Powershell => Shell::PowerShell,
            Language::Cmd => Shell::Cmd,
        });
        let command = match self.words.as_slice() {
            [whole_line] => whole_line.to_string_lossy().into_owned(),
            words => words.iter().map(|word| requote(word)).collect::<Vec<_>>().join(" "),
        };
        Call::Shell { command, shell }
    }

    /// Removes `flag` if it follows one quoted line, where it cannot belong to the command. Returns
    /// whether it did.
    pub(super) fn take_trailing_flag(&mut self, flag: &str) -> bool {
        let [line, last] = self.words.as_slice() else { return false };
        let is_ours = last == flag && line.to_string_lossy().contains(' ');
        if is_ours {
            self.words.pop();
        }
        is_ours
    }
}

/// The user's shell has taken the quotes off a phrase, which must stay one word.
fn requote(word: &OsStr) -> String {
    let text = word.to_string_lossy();
    if text.contains(char::is_whitespace) {
        Call::argv(&[word]).to_string()
    } else {
        text.into_owned()
    }
}

/// Says why a policy file's allows had no say in the verdict.
pub(super) fn note_untrusted_policies(context: &Context) {
    for waiting in &context.waiting {
        note!("{WARN}note:{WARN:#} {}", printable(&waiting.to_string()));
    }
}
