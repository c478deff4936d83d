//! `termaxa notify`

use std::process::ExitCode;

use termaxa_audit::{Decision, Record, Source, Webhook};
use termaxa_cli::{Context, Failure};

use crate::exit::Exit;
use crate::out::{BAD, GOOD, note, say};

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
        let sent = if self.deliver { deliver_from_stdin() } else { send_test() };
        if let Err(failure) = sent {
            note!("{BAD}✗{BAD:#} {failure}");
            return Ok(ExitCode::FAILURE);
        }
        say!("{GOOD}✓{GOOD:#} delivered");
        Ok(ExitCode::SUCCESS)
    }
}

fn deliver_from_stdin() -> Result<(), Failure> {
    Ok(Webhook::deliver(std::io::stdin().lock())?)
}

fn send_test() -> Result<(), Failure> {
    let context = Context::here()?;
    context.valid_policy()?;
    let Some(url) = context.webhook_url()? else { return Err(no_webhook(&context)) };
    let mut record =
        Record::new(Source::Check, Decision::Allow, "termaxa notify --test", &context.cwd);
    record.reason = "This is a test. The webhook works.".into();
    let webhook = Webhook::new(url);
    webhook.send(&record)?;
    if webhook.only_queues() {
        note!("Teams answers before its workflow runs, so look for the message in the channel.");
    }
    Ok(())
}

fn no_webhook(context: &Context) -> Failure {
    if context.waiting.is_empty() {
        Failure::usage("the policy has no webhook", "Add `notify: {webhook: URL}` to it.")
    } else {
        Failure::usage(
            "no accepted policy has a webhook",
            "If this project's is yours, run `termaxa policy accept`.",
        )
    }
}
