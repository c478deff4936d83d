//! The circuit breaker: an agent that keeps trying one kind of destruction is held until released.
//!
//! A kind of destruction is an intent. The policy decides which there are, and here they are names.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::Arrival;
use crate::{
    CallIdentity, Decision, Project, Record, Result, Source, Timestamp, disk, for_storage,
};

/// The most attempts that are remembered, over all sessions.
const ATTEMPT_LIMIT: usize = 128;

/// A project's circuit breaker. Attempts count per session, and a trip holds for every session.
#[derive(Clone, Debug)]
pub struct CircuitBreaker<'a> {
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
    /// Its name, such as `file-delete`.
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

/// What `breaker.json` holds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    trips: Vec<Trip>,
    attempts: Vec<Attempt>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Attempt {
    intent: String,
    call: Arrival,
}

enum Tripped {
    Now(Trip),
    Already(Trip),
}

impl State {
    fn pressure(&self, intent: &str, arrival: &Arrival) -> Pressure {
        let mut attempts = 0;
        for earlier in &self.attempts {
            let is_alike = earlier.intent == intent && earlier.call.session == arrival.session;
            if is_alike && !earlier.call.is_duplicate_of(arrival) {
                attempts += 1;
            }
        }
        let trip = self.trips.iter().find(|trip| trip.intent == intent).cloned();
        Pressure { attempts, trip }
    }

    fn add_attempt(&mut self, intent: &str, arrival: Arrival) {
        let is_counted = self
            .attempts
            .iter()
            .any(|earlier| earlier.intent == intent && earlier.call.is_duplicate_of(&arrival));
        if !is_counted {
            let attempt = Attempt { intent: intent.into(), call: arrival };
            disk::push_bounded(&mut self.attempts, attempt, ATTEMPT_LIMIT);
        }
    }

    fn trip(&mut self, intent: &str, call: &CallIdentity<'_>, arrival: &Arrival) -> Tripped {
        let pressure = self.pressure(intent, arrival);
        if let Some(standing) = pressure.trip {
            return Tripped::Already(standing);
        }
        let trip = Trip {
            intent: intent.into(),
            at: arrival.at,
            session: call.session.map(for_storage),
            command: for_storage(call.command),
            attempts: pressure.attempts,
        };
        self.trips.push(trip.clone());
        Tripped::Now(trip)
    }

    /// Removes the `chosen` trips and returns them. Their attempts go too, or the session's next
    /// attempt would trip the breaker again at once.
    fn release(&mut self, chosen: impl Fn(&Trip) -> bool) -> Vec<Trip> {
        let released: Vec<_> = self.trips.extract_if(.., |trip| chosen(trip)).collect();
        self.attempts.retain(|attempt| released.iter().all(|trip| trip.intent != attempt.intent));
        released
    }
}

impl<'a> CircuitBreaker<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project, file: project.path.join("breaker.json") }
    }

    /// The facts for judging `call`. Trips older than `resume_after` are released, and recorded as such.
    pub fn pressure(
        &self,
        intent: &str,
        call: &CallIdentity<'_>,
        resume_after: Option<Duration>,
    ) -> Result<Pressure> {
        let arrival = call.arrival();
        let (expired, pressure) = disk::update(&self.file, |state: &mut State| {
            let expired = state.release(|trip| trip.has_expired(resume_after));
            (expired, state.pressure(intent, &arrival))
        })?;
        for trip in &expired {
            let mut record = self.release_record(trip, "resume_after has passed");
            // Time released it, and no user did.
            record.by = None;
            self.project.log().append(record)?;
        }
        Ok(pressure)
    }

    /// Counts a call that was denied, or asked about and so has not run yet.
    pub fn note_attempt(&self, intent: &str, call: &CallIdentity<'_>) -> Result<()> {
        let arrival = call.arrival();
        disk::update(&self.file, |state: &mut State| state.add_attempt(intent, arrival))
    }

    /// Stops counting a command that has now run: somebody approved it. Call it at a post event.
    pub fn note_executed(&self, call: &CallIdentity<'_>) -> Result<()> {
        let arrival = call.arrival();
        disk::update(&self.file, |state: &mut State| {
            state.attempts.retain(|attempt| !arrival.is_same_command(&attempt.call));
        })
    }

    /// Holds `intent` from now on, and records that. If it is already held, returns that trip.
    pub fn trip(&self, intent: &str, call: &CallIdentity<'_>) -> Result<Trip> {
        let arrival = call.arrival();
        let tripped =
            disk::update(&self.file, |state: &mut State| state.trip(intent, call, &arrival))?;
        let trip = match tripped {
            Tripped::Now(trip) => trip,
            Tripped::Already(trip) => return Ok(trip),
        };
        let mut record = Record::of(call, Source::Breaker, Decision::Tripped);
        record.reason = format!("{} earlier {intent} attempts in this session", trip.attempts);
        record.matched_rule = Some("circuit-breaker".into());
        record.intent = Some(intent.into());
        self.project.log().append(record)?;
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
        for trip in &released {
            self.project.log().append(self.release_record(trip, reason))?;
        }
        Ok(released)
    }

    /// Like [`resume`](Self::resume), and also forgets attempts that have tripped nothing yet.
    pub fn reset(&self, intent: Option<&str>) -> Result<Vec<Trip>> {
        disk::update(&self.file, |state: &mut State| match intent {
            Some(intent) => state.attempts.retain(|attempt| attempt.intent != intent),
            None => state.attempts.clear(),
        })?;
        self.resume(intent, "reset")
    }

    fn release_record(&self, trip: &Trip, reason: &str) -> Record {
        let command = format!("breaker resume --intent {}", trip.intent);
        let mut record = self.project.event(Source::Breaker, Decision::Resumed, &command);
        record.reason = reason.into();
        record.intent = Some(trip.intent.clone());
        record.session.clone_from(&trip.session);
        record
    }
}
