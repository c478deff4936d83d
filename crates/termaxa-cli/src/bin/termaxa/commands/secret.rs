//! `termaxa secret`

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use termaxa_audit::Home;
use termaxa_cli::Failure;
use termaxa_insure::Vault;

use crate::exit::Exit;
use crate::out::{GOOD, note, printable, say};

const MAX_BYTES: u64 = 64 << 10;

/// Keep the gate's own secrets, such as a webhook URL, encrypted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa secret set slack
  termaxa secret list
  termaxa secret rm slack

A policy refers to one by name, as `webhook: secret:slack`.")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store a secret. It is read from stdin, so that it stays out of the shell's history
    #[command(
        after_help = "Examples:\n  termaxa secret set slack\n  pass show slack-hook | termaxa secret set slack"
    )]
    Set {
        /// Letters, digits, `_`, `-` and `.`
        name: String,
    },
    /// List the names. A value is never shown
    #[command(after_help = "Example:\n  termaxa secret list")]
    List,
    /// Forget a secret
    #[command(after_help = "Example:\n  termaxa secret rm slack")]
    Rm {
        /// Its name
        name: String,
    },
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let vault = Vault::open(Home::locate()?.path());
        match self.action {
            Action::Set { name } => set(&vault, &name),
            Action::List => list(&vault),
            Action::Rm { name } => remove(&vault, &name),
        }
    }
}

fn set(vault: &Vault, name: &str) -> Exit {
    let input = read_input()?;
    // A file's byte order mark and last line ending are not part of the secret.
    let value = input.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    if value.is_empty() {
        return Err(Failure::usage("the value is empty", "Type it, or pipe it in."));
    }
    if input.len() as u64 > MAX_BYTES {
        return Err(Failure::usage("the value is over 64 kB", "Store a shorter one."));
    }
    vault.set(name, value)?;
    say!("{GOOD}✓{GOOD:#} stored. A policy refers to it as `secret:{name}`.");
    Ok(ExitCode::SUCCESS)
}

fn list(vault: &Vault) -> Exit {
    let names = vault.names()?;
    if names.is_empty() {
        note!("There are no secrets. `termaxa secret set NAME` stores one.");
    }
    for name in &names {
        say!("{}", printable(name));
    }
    Ok(ExitCode::SUCCESS)
}

fn remove(vault: &Vault, name: &str) -> Exit {
    let existed = vault.remove(name)?;
    if !existed {
        let cause = format!("there is no secret `{name}`");
        return Err(Failure::usage(cause, "`termaxa secret list` has the names."));
    }
    say!("{GOOD}✓{GOOD:#} removed {name}");
    Ok(ExitCode::SUCCESS)
}

/// A line that is typed and not shown, or else all that is piped in, up to just past the limit.
fn read_input() -> io::Result<String> {
    if io::stdin().is_terminal() {
        note!("Type or paste the value, then press Enter.");
        return read_unechoed();
    }
    io::read_to_string(io::stdin().take(MAX_BYTES + 1))
}

fn read_unechoed() -> io::Result<String> {
    // Read the terminal that is on stdin, which need not be this process's controlling one.
    let terminal = if cfg!(windows) { "CONIN$" } else { "/dev/stdin" };
    let config = rpassword::ConfigBuilder::new().input_file_path(terminal).output_discard();
    rpassword::read_password_with_config(config.build())
}
