//! `termaxa notify`

use std::process::ExitCode;

use termaxa_audit::{Decision, Record, Source, Webhook};

use crate::failure::{Exit, Failure};
use crate::out::{BAD, GOOD, note, say};
use crate::site::Site;

/// Test the policy's webhook. Exits 0 if the message was delivered, and 1 otherwise
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termaxa notify --test", arg_required_else_help = true)]
pub(crate) struct Args {
    /// Post a test message
    #[arg(long)]
    test: bool,
    /// Post the message on stdin. The gate starts this, so that no verdict waits for a server
    #[arg(long, hide = true, conflicts_with = "test")]
    deliver: bool,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let sent = if self.deliver {
            Webhook::deliver(std::io::stdin().lock()).map_err(Failure::from)
        } else {
            test()
        };
        match sent {
            Ok(()) => say!("{GOOD}✓{GOOD:#} delivered"),
            Err(failure) => {
                note!("{BAD}✗{BAD:#} {failure}");
                return Ok(ExitCode::FAILURE);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn test() -> Result<(), Failure> {
    let site = Site::here()?;
    site.valid_policy()?;
    let url = site.webhook_url()?.ok_or_else(|| {
        Failure::new(if site.strangers.is_empty() {
            "the policy has no webhook. Add `notify: {webhook: URL}` to it."
        } else {
            "no accepted policy has a webhook. If this project's is yours, run `termaxa policy accept`."
        })
    })?;
    let mut record =
        Record::new(Source::Check, Decision::Allow, "termaxa notify --test", &site.cwd);
    record.reason = "This is a test. The webhook works.".into();
    Ok(Webhook::new(url).send(&record)?)
}
