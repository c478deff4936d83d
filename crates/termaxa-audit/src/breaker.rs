//! The circuit breaker: an agent that keeps trying one kind of destruction is held until released.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::Mark;
use crate::{Call, Decision, Project, Record, Result, Source, Timestamp, disk, redact};

/// The kinds of destruction that the breaker counts.
pub const INTENTS: &[&str] =
    &["file-delete", "file-overwrite", "git-destructive", "db-destroy", "infra-destroy"];

const ATTEMPT_LIMIT: usize = 128;

/// A project's circuit breaker. Attempts count per session, and a trip holds for every session.
#[derive(Clone, Debug)]
pub struct Breaker<'a> {
    project: &'a Project,
    file: PathBuf,
}

/// What the breaker knows about one intent, for one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    /// The session's earlier attempts that were refused or never ran.
    pub attempts: u32,
    /// The trip that holds the intent.
    pub trip: Option<Trip>,
}

/// An intent that is being held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trip {
    /// One of [`INTENTS`].
    pub intent: String,
    /// Since when.
    pub at: Timestamp,
    /// The session that tripped it.
    pub session: Option<String>,
    /// The command that tripped it, redacted.
    pub command: String,
    /// How many attempts came before that command.
    pub attempts: u32,
}

impl Trip {
    fn has_expired(&self, resume_after: Option<Duration>) -> bool {
        resume_after.is_some_and(|span| Timestamp::now().since(self.at) >= span)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    trips: Vec<Trip>,
    attempts: Vec<Attempt>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Attempt {
    intent: String,
    call: Mark,
}

impl State {
    fn pressure(&self, intent: &str, call: &Mark) -> Pressure {
        let counts = |earlier: &&Attempt| {
            earlier.intent == intent
                && earlier.call.session == call.session
                && !earlier.call.echoes(call)
        };
        Pressure {
            attempts: self.attempts.iter().filter(counts).map(|_| 1).sum(),
            trip: self.trips.iter().find(|trip| trip.intent == intent).cloned(),
        }
    }

    /// Its attempts go with a trip, or the session's next one would trip it again at once.
    fn release(&mut self, chosen: impl Fn(&Trip) -> bool) -> Vec<Trip> {
        let released: Vec<_> = self.trips.extract_if(.., |trip| chosen(trip)).collect();
        self.attempts.retain(|attempt| released.iter().all(|trip| trip.intent != attempt.intent));
        released
    }
}

impl<'a> Breaker<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project, file: project.path.join("breaker.json") }
    }

    /// The facts for judging `call`. Trips older than `resume_after` are released, and recorded as such.
    pub fn pressure(
        &self,
        intent: &str,
        call: &Call<'_>,
        resume_after: Option<Duration>,
    ) -> Result<Pressure> {
        let mark = call.mark();
        let (expired, pressure) = disk::update(&self.file, |state: &mut State| {
            (state.release(|trip| trip.has_expired(resume_after)), state.pressure(intent, &mark))
        })?;
        self.record_release(&expired, "resume_after has passed", false)?;
        Ok(pressure)
    }

    /// Counts a call that was denied, or asked about and so has not run yet.
    pub fn note_attempt(&self, intent: &str, call: &Call<'_>) -> Result<()> {
        let call = call.mark();
        disk::update(&self.file, |state: &mut State| {
            if !state.attempts.iter().any(|seen| seen.intent == intent && seen.call.echoes(&call)) {
                let attempt = Attempt { intent: intent.into(), call };
                disk::push_bounded(&mut state.attempts, attempt, ATTEMPT_LIMIT);
            }
        })
    }

    /// Stops counting a command that has now run: somebody approved it. Call it at a post event.
    pub fn note_executed(&self, call: &Call<'_>) -> Result<()> {
        let call = call.mark();
        disk::update(&self.file, |state: &mut State| {
            state.attempts.retain(|attempt| !call.repeats(&attempt.call));
        })
    }

    /// Holds `intent` from now on, and records that. If it is already held, returns that trip.
    pub fn trip(&self, intent: &str, call: &Call<'_>) -> Result<Trip> {
        let mark = call.mark();
        let (trip, is_new) = disk::update(&self.file, |state: &mut State| {
            let Pressure { attempts, trip } = state.pressure(intent, &mark);
            trip.map(|standing| (standing, false)).unwrap_or_else(|| {
                let (session, command) = (call.session.map(redact), redact(call.command));
                let trip = Trip { intent: intent.into(), at: mark.at, session, command, attempts };
                state.trips.push(trip.clone());
                (trip, true)
            })
        })?;
        if is_new {
            let mut record = Record::of(call, Source::Breaker, Decision::Tripped);
            record.reason = format!("{} earlier {intent} attempts in this session", trip.attempts);
            record.matched_rule = Some("circuit-breaker".into());
            record.intent = Some(intent.into());
            self.project.log().append(record)?;
        }
        Ok(trip)
    }

    /// The trips that still hold. Writes nothing.
    pub fn trips(&self, resume_after: Option<Duration>) -> Result<Vec<Trip>> {
        let state: State = disk::load(&self.file)?.unwrap_or_default();
        Ok(state.trips.into_iter().filter(|trip| !trip.has_expired(resume_after)).collect())
    }

    /// Releases one intent or all, and records who did and why. Returns what was released.
    pub fn resume(&self, intent: Option<&str>, reason: &str) -> Result<Vec<Trip>> {
        let released = disk::update(&self.file, |state: &mut State| {
            state.release(|trip| intent.is_none_or(|intent| trip.intent == intent))
        })?;
        self.record_release(&released, reason, true)?;
        Ok(released)
    }

    /// Like [`resume`](Self::resume), and also forgets attempts that have tripped nothing yet.
    pub fn reset(&self, intent: Option<&str>) -> Result<Vec<Trip>> {
        disk::update(&self.file, |state: &mut State| {
            state.attempts.retain(|attempt| intent.is_some_and(|intent| attempt.intent != intent));
        })?;
        self.resume(intent, "reset")
    }

    fn record_release(&self, trips: &[Trip], reason: &str, by_user: bool) -> Result<()> {
        trips.iter().try_for_each(|trip| {
            let command = format!("breaker resume --intent {}", trip.intent);
            let mut record = self.project.event(Source::Breaker, Decision::Resumed, &command);
            record.by = record.by.filter(|_| by_user);
            record.reason = reason.into();
            record.intent = Some(trip.intent.clone());
            record.session.clone_from(&trip.session);
            self.project.log().append(record).map(drop)
        })
    }
}
