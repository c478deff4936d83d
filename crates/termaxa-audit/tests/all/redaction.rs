//! What is masked. The cases are in `fixtures/redaction.txt`.

use std::fs;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use termaxa_audit::{Change, Crossing, printable, redact};

use crate::{Scratch, allowed, fixture};

/// A case has its secrets between `«` and `»`.
fn with_marked_spans_masked(case: &str) -> String {
    let mut masked = String::new();
    for (index, part) in case.split(['«', '»']).enumerate() {
        let is_marked = index % 2 == 1;
        masked += if is_marked { "[redacted]" } else { part };
    }
    masked
}

#[test]
fn exactly_the_marked_spans_are_masked() {
    let cases = fs::read_to_string(fixture("redaction.txt")).unwrap().replace('\r', "");
    let mut wrong = Vec::new();
    for case in cases.split("\n\n").filter(|case| !case.starts_with('#')) {
        let expected = with_marked_spans_masked(case);
        let found = redact(&case.replace(['«', '»'], ""));
        if found != expected {
            wrong.push(format!("expected {expected}\n   found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_commands_secret_is_masked_in_every_field() {
    let scratch = Scratch::new();
    let mut record = allowed("s", "1", "deploy --token Tr0ub4dor");
    record.reason = "runs Tr0ub4dor, in `x://a:Tr0ub…`".into();
    record.preview = Some("Tr0ub4dor".into());
    record.matched_rule = Some("PASSWORD=Tr0ub4dor *".into());
    record.changes.push(Change::new("created", "/app/Tr0ub4dor"));
    record.tripwires.push(Crossing::new("network", vec!["Tr0ub4dor".into()], None));
    scratch.append(record);
    assert!(!fs::read_to_string(scratch.project.log().file()).unwrap().contains("Tr0ub"));
}

#[test]
fn control_characters_reach_neither_the_file_nor_the_screen() {
    let scratch = Scratch::new();
    let command = "a\x1b[2K\r\u{9b}\u{202e}\nb";
    scratch.append(allowed("s", "1", command));
    assert!(fs::read_to_string(scratch.project.log().file()).unwrap().is_ascii());
    assert_eq!(scratch.records()[0].command, command);
    assert_eq!(printable(command), r"a\u{1b}[2K\r\u{9b}\u{202e}\nb");
}

#[test]
fn no_repetition_makes_it_quadratic() {
    let units = [
        "token=\"",
        "token=' ",
        "a://b:",
        "://",
        "--token ",
        "BEGIN PRIVATE KEY-----",
        "mysql -p'",
        "cookie:",
        "> .env echo \";",
        "token\"",
        "bearer ",
        "token_",
        "token=\"$(",
        "tee ",
        ">",
        "token=\\\"",
    ];
    for unit in units {
        let text = unit.repeat(300_000 / unit.len());
        let began = Instant::now();
        redact(&text);
        assert!(began.elapsed() < Duration::from_secs(10), "{unit}");
    }
}

/// What the scanners look for, to be strung together at random.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "token", "--password", "cookie", "Bearer", "=", ":", " ", "\n", "'", "\"", "\\", "$(", "é", "://", "@",
    "/", "curl -u", "mysql -p", "echo ", "> .env", "<<", "E", "BEGIN PRIVATE KEY", "-----", "?key", ";",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_never_panics(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12)) {
        redact(&pieces.concat());
    }
}
