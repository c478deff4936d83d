//! `termaxa completions`

use std::process::ExitCode;

use crate::exit::Exit;
use crate::out::say;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa completions bash > ~/.local/share/bash-completion/completions/termaxa
  termaxa completions fish > ~/.config/fish/completions/termaxa.fish")]
pub(crate) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(crate) fn run(self, mut termaxa: clap::Command) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut termaxa, "termaxa", &mut script);
        say!("{}", String::from_utf8_lossy(&script).trim_end());
        Ok(ExitCode::SUCCESS)
    }
}
