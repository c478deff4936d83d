//! `termaxa breaker`

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use termaxa_audit::{INTENTS, Timestamp, Trip};
use termaxa_policy::Breaker;

use crate::failure::{Exit, Failure};
use crate::figures::one_line;
use crate::out::{BAD, GOOD, printable, say};
use crate::site::Site;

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
    /// Show the standing trips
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
    /// Only this intent
    #[arg(long, value_parser = PossibleValuesParser::new(INTENTS))]
    intent: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> Exit {
        let site = Site::here()?;
        let state = site.known_state()?;
        let breaker = state.as_ref().map(|state| state.breaker());
        let released = match self.action.unwrap_or(Action::Status) {
            Action::Status => {
                let settings = &site.policy.settings().circuit_breaker;
                let trips =
                    breaker.map(|breaker| breaker.trips(settings.resume_after.map(|span| span.0)));
                show(&trips.transpose()?.unwrap_or_default(), settings);
                return Ok(ExitCode::SUCCESS);
            }
            Action::Resume { reason, .. } if reason.trim().is_empty() => {
                return Err(Failure::new(
                    "--reason is empty. Say why, or use `termaxa breaker reset`.",
                ));
            }
            Action::Resume { reason, only } => {
                breaker.map(|breaker| breaker.resume(only.intent.as_deref(), &reason))
            }
            Action::Reset(only) => breaker.map(|breaker| breaker.reset(only.intent.as_deref())),
        };
        let released = released.transpose()?.unwrap_or_default();
        for trip in &released {
            say!("{GOOD}✓{GOOD:#} released {}", printable(&trip.intent));
        }
        if released.is_empty() {
            say!("No such trip was holding.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show(trips: &[Trip], settings: &Breaker) {
    for trip in trips {
        say!("{BAD}✗{BAD:#} {} is held since {}", printable(&trip.intent), trip.at);
        say!("  tripped by  {}", one_line(&trip.command));
        let session = printable(trip.session.as_deref().unwrap_or("none"));
        say!("  after       {} earlier attempts in session {session}", trip.attempts);
        if let Some(span) = settings.resume_after {
            let millis = span.0.as_millis().try_into().unwrap_or(u64::MAX);
            say!("  until       {}", Timestamp(trip.at.0.saturating_add(millis)));
        }
    }
    if !settings.enabled {
        say!("The policy switches the breaker off, so it holds nothing.");
    } else if trips.is_empty() {
        say!("{GOOD}✓{GOOD:#} nothing is held. The threshold is {}.", settings.threshold);
    } else {
        say!("`termaxa breaker resume --reason \"…\"` releases.");
    }
}
