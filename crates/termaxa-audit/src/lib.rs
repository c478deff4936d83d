//! The gate's state folder, its hash-chained record, and the facts that it keeps between calls.
//!
//! A hook starts afresh for every call, so nothing here reads the whole record to add to it or to
//! answer the gate. The [`CircuitBreaker`], the [`Approvals`] and a session's [`Memory`] are small files
//! of their own, and a call that needs none of them opens none of them. So a hook costs the same on
//! the first day as after a million calls.
//!
//! [`Home`] is the state folder, and leads to each [`Project`]'s state. Its [`Log`] is the record.
//! Whatever is written there goes through [`redact`] first, so a caller cannot forget to.
//!
//! ```
//! use termaxa_audit::{Attempt, CallIdentity, Decision, Home, Record, Source};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let state = scratch.path().join("state");
//! # let root = scratch.path();
//! let project = Home::at(state).open(Some(root))?;
//! let call = CallIdentity::new("TOKEN=hunter2 rm -r src", root).in_session(Some("s1"));
//!
//! // Before the verdict: is this intent held?
//! let attempt = Attempt::new("file-delete", call);
//! let pressure = project.breaker().pressure(&attempt, None)?;
//! assert!(pressure.trip.is_none() && pressure.attempts == 0);
//!
//! // After an ask or a deny. At the post event, `note_executed` takes the attempt back.
//! project.breaker().note_attempt(&attempt, Decision::Ask)?;
//! let mut record = Record::of(&call, Source::Hook, Decision::Ask);
//! record.reason = "deletes project files".into();
//! project.log().append(record)?;
//!
//! assert_eq!(project.log().tail(1, |_| true)?.entries[0].record.command, "TOKEN=[redacted] rm -r src");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod approvals;
mod breaker;
mod call;
mod clock;
mod disk;
mod elsewhere;
mod error;
mod first_answer;
mod home;
mod identity;
mod labels;
mod log;
mod memory;
mod mode_choice;
mod project;
mod record;
mod registry;
mod remotes;
mod report;
mod roster;
mod text;
#[cfg(feature = "webhook")]
mod webhook;

pub use approvals::{Approvals, Approved, Code};
pub use breaker::{Attempt, CircuitBreaker, Pressure, Trip};
pub use call::CallIdentity;
pub use clock::Timestamp;
pub use elsewhere::BackupElsewhere;
pub use error::{Error, Result};
pub use first_answer::AnswerSlot;
pub use home::Home;
pub use labels::{Decision, RecordedCoverage, RecordedMode, Source};
pub use log::{
    Attendance, Excerpt, Fault, Follower, Integrity, Log, LogEntry, Presence, VerdictCounts,
};
pub use memory::Memory;
pub use mode_choice::ModeChoice;
pub use project::{Accepted, Links, Project};
pub use record::{Change, Crossing, Record};
pub use remotes::RemoteOrigins;
pub use report::{
    Asks, Headline, Moment, Observed, Report, ReportRow, ReportScope, ReportSection, ReportTurn,
};
pub use roster::Roster;
pub use termaxa_parse::redact;
pub use text::{for_storage, printable};
#[cfg(feature = "webhook")]
pub use webhook::Webhook;
