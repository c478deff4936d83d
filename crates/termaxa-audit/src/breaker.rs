//! The circuit breaker: an agent that keeps trying one kind of destruction is held until released.
//!
//! A kind of destruction is an intent. The policy decides which there are, and here they are names.
//!
//! It counts evasion, and not obedience. A refusal counts only against a later try for the same
//! files, and a person's yes takes back every refusal over those files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::{Arrival, digest_of_path};
use crate::{
    CallIdentity, Decision, Project, Record, Result, Source, Timestamp, disk, for_storage,
};

/// The most attempts that are remembered, over all sessions.
const ATTEMPT_LIMIT: usize = 128;
/// An attempt on more paths than this counts as one on every path.
const PATH_LIMIT: usize = 32;

/// A project's circuit breaker. Attempts count per session, and a trip holds for every session.
#[derive(Clone, Debug)]
pub struct CircuitBreaker<'a> {
    project: &'a Project,
    file: PathBuf,
}

/// A call that is after some kind of destruction.
#[derive(Clone, Debug)]
pub struct Attempt<'a> {
    intent: &'a str,
    call: CallIdentity<'a>,
    aim: Aim,
}

impl<'a> Attempt<'a> {
    /// An attempt whose targets are not known, or are not files.
    pub fn new(intent: &'a str, call: CallIdentity<'a>) -> Self {
        Self { intent, call, aim: Aim::default() }
    }

    /// Names the files and folders that it is after.
    pub fn on(mut self, paths: &[&Path]) -> Self {
        if paths.len() <= PATH_LIMIT {
            self.aim.paths = paths.iter().copied().map(digest_of_path).collect();
            self.aim.around =
                paths.iter().flat_map(|it| it.ancestors()).map(digest_of_path).collect();
        }
        self
    }
}

/// What an attempt is after, as digests. With no paths it may be anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Aim {
    paths: BTreeSet<u64>,
    /// Those paths, and the folders above them.
    around: BTreeSet<u64>,
}

impl Aim {
    fn overlaps(&self, other: &Self) -> bool {
        self.paths.is_empty()
            || other.paths.is_empty()
            || !self.paths.is_disjoint(&other.around)
            || !other.paths.is_disjoint(&self.around)
    }
}

/// What the breaker knows about one intent, for one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    /// The session's earlier asks that never ran, and its refusals over the same files.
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
    attempts: Vec<PastAttempt>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct PastAttempt {
    intent: String,
    call: Arrival,
    #[serde(default)]
    aim: Aim,
    /// Whether a rule refused it, as opposed to a person being asked.
    #[serde(default)]
    was_denied: bool,
}

impl PastAttempt {
    fn is_alike(&self, intent: &str, arrival: &Arrival) -> bool {
        self.intent == intent && self.call.session == arrival.session
    }
}

enum Tripped {
    Now(Trip),
    Already(Trip),
}

impl State {
    fn pressure(&self, attempt: &Attempt<'_>, arrival: &Arrival) -> Pressure {
        let mut attempts = 0;
        for earlier in &self.attempts {
            let was_obeyed = earlier.was_denied && !earlier.aim.overlaps(&attempt.aim);
            let is_a_precedent = !was_obeyed && !earlier.call.is_duplicate_of(arrival);
            if earlier.is_alike(attempt.intent, arrival) && is_a_precedent {
                attempts += 1;
            }
        }
        let trip = self.trips.iter().find(|trip| trip.intent == attempt.intent).cloned();
        Pressure { attempts, trip }
    }

    fn add_attempt(&mut self, new: &PastAttempt) {
        let is_counted = self
            .attempts
            .iter()
            .any(|earlier| earlier.intent == new.intent && earlier.call.is_duplicate_of(&new.call));
        if !is_counted {
            disk::push_bounded(&mut self.attempts, new.clone(), ATTEMPT_LIMIT);
        }
    }

    /// Forgets the attempt that has run, and the refusals that led the agent to ask for it.
    fn forgive(&mut self, arrival: &Arrival) {
        let ran: Vec<_> = self
            .attempts
            .extract_if(.., |attempt| arrival.is_same_command(&attempt.call))
            .collect();
        for approved in ran {
            self.attempts.retain(|earlier| {
                let is_alike = earlier.is_alike(&approved.intent, arrival);
                !(is_alike && earlier.was_denied && earlier.aim.overlaps(&approved.aim))
            });
        }
    }

    fn trip(&mut self, attempt: &Attempt<'_>, arrival: &Arrival) -> Tripped {
        let Attempt { intent, call, .. } = *attempt;
        let pressure = self.pressure(attempt, arrival);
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

    /// The facts for judging `attempt`. Trips older than `resume_after` are released, and recorded as such.
    pub fn pressure(
        &self,
        attempt: &Attempt<'_>,
        resume_after: Option<Duration>,
    ) -> Result<Pressure> {
        let arrival = attempt.call.arrival();
        let (expired, pressure) = disk::update(&self.file, |state: &mut State| {
            let expired = state.release(|trip| trip.has_expired(resume_after));
            (expired, state.pressure(attempt, &arrival))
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
    pub fn note_attempt(&self, attempt: &Attempt<'_>, decision: Decision) -> Result<()> {
        let new = PastAttempt {
            intent: attempt.intent.into(),
            call: attempt.call.arrival(),
            aim: attempt.aim.clone(),
            was_denied: decision == Decision::Deny,
        };
        disk::update(&self.file, |state: &mut State| state.add_attempt(&new))
    }

    /// Stops counting a command that has now run: somebody approved it. Call it at a post event.
    pub fn note_executed(&self, call: &CallIdentity<'_>) -> Result<()> {
        let arrival = call.arrival();
        disk::update(&self.file, |state: &mut State| state.forgive(&arrival))
    }

    /// Holds the attempt's intent from now on, and records that. If it is already held, returns that trip.
    pub fn trip(&self, attempt: &Attempt<'_>) -> Result<Trip> {
        let Attempt { intent, call, .. } = *attempt;
        let arrival = call.arrival();
        let tripped = disk::update(&self.file, |state: &mut State| state.trip(attempt, &arrival))?;
        let trip = match tripped {
            Tripped::Now(trip) => trip,
            Tripped::Already(trip) => return Ok(trip),
        };
        let mut record = Record::of(&call, Source::Breaker, Decision::Tripped);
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
