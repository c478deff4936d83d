//! `termaxa breaker`

use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use termaxa_audit::{Timestamp, Trip};
use termaxa_cli::{Context, Failure};
use termaxa_policy::Intent;
use termaxa_preview::counted;

use crate::exit::Exit;
use crate::out::{BAD, GOOD, one_line, printable, say};

/// Show or release what the circuit breaker holds in this project
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  termaxa breaker status
  termaxa breaker resume --reason 'the clean-up was intended'")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show which kinds of destruction it holds, and what tripped it
    #[command(after_help = "Example:\n  termaxa breaker status")]
    Status,
    /// Release trips, and record who did and why
    #[command(
        after_help = "Example:\n  termaxa breaker resume --intent file-delete --reason 'reviewed'"
    )]
    Resume {
        /// Why, for the record
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        only: Only,
    },
    /// Release trips with no reason given, and forget the attempts counted so far
    #[command(after_help = "Example:\n  termaxa breaker reset")]
    Reset(Only),
}

#[derive(clap::Args)]
struct Only {
    /// Only this kind of destruction
    #[arg(long, value_parser = PossibleValuesParser::new(Intent::ALL.iter().map(|intent| intent.as_str())))]
    intent: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let context = Context::here()?;
        match self.action.unwrap_or(Action::Status) {
            Action::Status => status(&context),
            Action::Resume { reason, only } => release(&context, &only, Some(&reason)),
            Action::Reset(only) => release(&context, &only, None),
        }
    }
}

/// Resumes if there is a `reason`, and otherwise resets.
fn release(context: &Context, only: &Only, reason: Option<&str>) -> Exit {
    if reason.is_some_and(|reason| reason.trim().is_empty()) {
        return Err(Failure::usage(
            "--reason is empty",
            "Say why, or use `termaxa breaker reset`.",
        ));
    }
    let intent = only.intent.as_deref();
    let released = match (context.known_state()?, reason) {
        (Some(state), Some(reason)) => state.breaker().resume(intent, reason)?,
        (Some(state), None) => state.breaker().reset(intent)?,
        (None, _) => Vec::new(),
    };
    for trip in &released {
        say!("{GOOD}✓{GOOD:#} released {}", printable(&trip.intent));
    }
    if released.is_empty() {
        say!("The breaker was holding nothing of that kind.");
    }
    Ok(ExitCode::SUCCESS)
}

fn status(context: &Context) -> Exit {
    let settings = &context.policy.settings().circuit_breaker;
    let resume_after = context.breaker_resume_after();
    let trips = match context.known_state()? {
        Some(state) => state.breaker().trips(resume_after)?,
        None => Vec::new(),
    };
    for trip in &trips {
        show_trip(trip, resume_after);
    }
    if !settings.enabled {
        say!("The policy switches the breaker off, so it holds nothing.");
    } else if trips.is_empty() {
        let attempts = counted(settings.threshold.into(), "stopped attempt");
        say!(
            "{GOOD}✓{GOOD:#} nothing is held. It trips if an agent goes on after {attempts} at one kind of destruction."
        );
    } else {
        say!("`termaxa breaker resume --reason \"…\"` releases.");
    }
    Ok(ExitCode::SUCCESS)
}

fn show_trip(trip: &Trip, resume_after: Option<Duration>) {
    say!("{BAD}✗{BAD:#} {} is held since {}", printable(&trip.intent), trip.at.local());
    say!("  tripped by  {}", one_line(&trip.command));
    let session = printable(trip.session.as_deref().unwrap_or("none"));
    say!("  after       {} earlier attempts in session {session}", trip.attempts);
    if let Some(wait) = resume_after {
        let millis = wait.as_millis().try_into().unwrap_or(u64::MAX);
        say!("  until       {}", Timestamp(trip.at.0.saturating_add(millis)).local());
    }
}
