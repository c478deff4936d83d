use std::time::{Duration, Instant};

use termaxa_preview::{SpawnError, spawn};

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(30)
}

#[test]
fn more_than_a_pipe_holds_passes_both_ways() {
    let input = vec![b'x'; 1 << 20];
    assert_eq!(spawn("cat", &input, soon(), |_| {}).unwrap().stdout, input);
}

#[test]
fn a_program_is_stopped_at_the_deadline() {
    let started = Instant::now();
    let result = spawn("sleep", b"", started + Duration::from_millis(50), |command| {
        command.arg("60");
    });
    assert!(matches!(result, Err(SpawnError::TimedOut(_))));
    assert!(started.elapsed() < Duration::from_secs(30));
}

#[test]
fn a_missing_program_is_named() {
    let error = spawn("no-such-program", b"", soon(), |_| {}).unwrap_err();
    assert!(error.to_string().starts_with("`no-such-program` is not on PATH"));
}
