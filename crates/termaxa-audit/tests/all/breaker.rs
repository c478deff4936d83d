//! Counting attempts, tripping and releasing.

use std::time::Duration;

use termaxa_audit::{Attempt, Decision};

use crate::{Scratch, call};

const DELETE: &str = "file-delete";

#[test]
fn only_this_sessions_unexecuted_attempts_count() {
    let scratch = Scratch::new();
    let breaker = scratch.project.breaker();
    let attempts = |session, id, command| {
        breaker.pressure(&Attempt::new(DELETE, call(session, id, command)), None).unwrap().attempts
    };
    for (id, command) in [("1", "rm -r a"), ("1", "rm -r a"), ("2", "del /s b"), ("3", "rm -r c")] {
        breaker.note_attempt(&Attempt::new(DELETE, call("s", id, command)), Decision::Ask).unwrap();
    }
    breaker
        .note_attempt(&Attempt::new("db-destroy", call("s", "4", "dropdb x")), Decision::Ask)
        .unwrap();
    breaker.note_executed(&call("s", "3", "rm -r c")).unwrap();
    assert_eq!(attempts("s", "5", "rm -r a"), 2);
    assert_eq!(attempts("s", "2", "del /s b"), 1, "a second arrival is not its own precedent");
    assert_eq!(attempts("other", "5", "rm -r a"), 0);
}

#[test]
fn a_trip_holds_every_session_until_it_is_resumed() {
    let scratch = Scratch::new();
    let breaker = scratch.project.breaker();
    let pressure = |session| {
        breaker.pressure(&Attempt::new(DELETE, call(session, "9", "rm -r z")), None).unwrap()
    };
    breaker.note_attempt(&Attempt::new(DELETE, call("s", "1", "rm -r a")), Decision::Ask).unwrap();
    let trip =
        breaker.trip(&Attempt::new(DELETE, call("s", "2", "TOKEN=hunter2 rm -r b"))).unwrap();
    assert_eq!((trip.attempts, trip.command.as_str()), (1, "TOKEN=[redacted] rm -r b"));
    assert_eq!(breaker.trip(&Attempt::new(DELETE, call("new", "3", "rm -r c"))).unwrap(), trip);
    assert_eq!(pressure("new").trip, Some(trip));

    assert!(breaker.resume(Some("db-destroy"), "wrong one").unwrap().is_empty());
    assert_eq!(breaker.resume(None, "it was a clean-up").unwrap().len(), 1);
    assert_eq!(pressure("s"), Default::default());
    let records = scratch.records();
    let events: Vec<_> = records.iter().map(|record| record.decision).collect();
    assert_eq!(events, [Decision::Tripped, Decision::Resumed]);
    assert_eq!(records[1].reason, "it was a clean-up");
}

#[test]
fn resume_after_releases_a_trip_and_records_that() {
    let scratch = Scratch::new();
    let breaker = scratch.project.breaker();
    let call = call("s", "1", "rm -r a");
    breaker.trip(&Attempt::new(DELETE, call)).unwrap();
    assert!(
        breaker
            .pressure(&Attempt::new(DELETE, call), Some(Duration::from_secs(60)))
            .unwrap()
            .trip
            .is_some()
    );
    assert!(breaker.trips(Some(Duration::ZERO)).unwrap().is_empty());
    assert!(
        breaker.pressure(&Attempt::new(DELETE, call), Some(Duration::ZERO)).unwrap().trip.is_none()
    );
    assert_eq!(scratch.records()[1].reason, "resume_after has passed");
}

#[test]
fn a_reset_forgets_attempts() {
    let scratch = Scratch::new();
    let breaker = scratch.project.breaker();
    breaker.note_attempt(&Attempt::new(DELETE, call("s", "1", "rm -r a")), Decision::Ask).unwrap();
    breaker.reset(None).unwrap();
    assert_eq!(
        breaker.pressure(&Attempt::new(DELETE, call("s", "2", "rm -r a")), None).unwrap().attempts,
        0
    );
}
