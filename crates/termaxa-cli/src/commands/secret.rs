//! `termaxa secret`

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use termaxa_audit::Home;
use termaxa_insure::Vault;

use crate::failure::{Exit, Failure};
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
            Action::Set { name } => {
                vault.set(&name, &read_value()?)?;
                say!("{GOOD}✓{GOOD:#} stored. A policy refers to it as `secret:{name}`.");
            }
            Action::List if vault.names()?.is_empty() => {
                crate::out::note!("There are no secrets. `termaxa secret set NAME` stores one.")
            }
            Action::List => vault.names()?.iter().for_each(|name| say!("{}", printable(name))),
            Action::Rm { name } if vault.remove(&name)? => say!("{GOOD}✓{GOOD:#} removed {name}"),
            Action::Rm { name } => {
                return Err(Failure::new(format!(
                    "there is no secret `{name}`. `termaxa secret list` has the names."
                )));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn read_value() -> Result<String, Failure> {
    let mut value = String::new();
    if io::stdin().is_terminal() {
        note!("Type or paste the value, then press Enter.");
        unechoed(|| io::stdin().read_line(&mut value))?;
    } else {
        io::stdin().take(MAX_BYTES + 1).read_to_string(&mut value)?;
    }
    match value.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
        "" => Err(Failure::new("the value is empty. Type it, or pipe it in.")),
        _ if value.len() as u64 > MAX_BYTES => {
            Err(Failure::new("the value is over 64 kB. Store a shorter one."))
        }
        value => Ok(value.to_owned()),
    }
}

#[cfg(unix)]
fn unechoed<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

    let usual = tcgetattr(io::stdin())?;
    let mut silent = usual.clone();
    silent.local_modes.remove(LocalModes::ECHO);
    tcsetattr(io::stdin(), OptionalActions::Now, &silent)?;
    let result = read();
    tcsetattr(io::stdin(), OptionalActions::Now, &usual)?;
    result
}

#[cfg(not(unix))]
fn unechoed<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    read()
}
