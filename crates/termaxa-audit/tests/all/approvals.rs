//! Codes that allow a command once, and programs that ask once.

use std::fs;

use termaxa_audit::{CallIdentity, Error};

use crate::{Scratch, call};

#[test]
fn a_code_lets_one_exact_call_through_once() {
    let scratch = Scratch::new();
    let approvals = scratch.project.approvals();
    let consume = |id, command| approvals.consume(&call("s", id, command)).unwrap();
    let code = approvals.issue(&call("s", "1", "TOKEN=a rm x"), "deletes x").unwrap();
    assert_eq!(approvals.issue(&call("s", "2", "TOKEN=a rm x"), "deletes x").unwrap(), code);
    assert!(!consume("3", "TOKEN=a rm x"), "not approved yet");

    assert_eq!(approvals.approve(&code.to_uppercase()).unwrap().command, "TOKEN=[redacted] rm x");
    assert!(!consume("4", "TOKEN=b rm x"));
    assert!(!approvals.consume(&CallIdentity::new("TOKEN=a rm x", "/elsewhere".as_ref())).unwrap());
    assert!(consume("6", "TOKEN=a rm x"));
    assert!(consume("6", "TOKEN=a rm x"), "the same call, through a second config");
    assert!(!consume("7", "TOKEN=a rm x"));
    assert!(matches!(approvals.approve(&code), Err(Error::UnknownCode(_))));
}

#[test]
fn one_of_several_racing_calls_gets_the_grant() {
    let scratch = Scratch::new();
    let approvals = &scratch.project.approvals();
    approvals.approve(&approvals.issue(&call("s", "0", "rm x"), "").unwrap()).unwrap();
    let wins = std::thread::scope(|scope| {
        let race = |id| scope.spawn(move || approvals.consume(&call("s", id, "rm x")).unwrap());
        ["1", "2", "3", "4", "5", "6"].map(race).map(|racer| racer.join().unwrap())
    });
    assert_eq!(wins.iter().filter(|won| **won).count(), 1);
}

#[test]
fn a_code_expires_whichever_way_the_clock_moves() {
    for hours in [-2, 2] {
        let scratch = Scratch::new();
        let approvals = scratch.project.approvals();
        let code = approvals.issue(&call("s", "1", "rm x"), "").unwrap();
        let at = approvals.approve(&code).unwrap().at.0;
        let file = scratch.project.path().join("codes.json");
        let moved = at.saturating_add_signed(hours * 3_600_000).to_string();
        fs::write(&file, fs::read_to_string(&file).unwrap().replace(&at.to_string(), &moved))
            .unwrap();
        assert!(!approvals.consume(&call("s", "2", "rm x")).unwrap());
    }
}

#[test]
fn a_program_is_learned_from_the_very_call_that_was_asked_about() {
    let scratch = Scratch::new();
    let approvals = scratch.project.approvals();
    let programs = ["frob build".to_owned(), "frob test".to_owned(), "zap".to_owned()];
    approvals.note_ask(&call("s", "1", "make-it"), &programs).unwrap();
    assert!(approvals.confirm(&call("s", "2", "make-it")).unwrap().is_empty());
    assert!(approvals.confirm(&call("other", "1", "make-it")).unwrap().is_empty());
    assert_eq!(approvals.confirm(&call("s", "1", "make-it")).unwrap(), programs);

    assert_eq!(approvals.revoke(Some("frob")).unwrap(), programs[..2]);
    assert_eq!(approvals.programs().unwrap()[0].program, "zap");
    assert_eq!(approvals.revoke(None).unwrap(), ["zap"]);
}

#[test]
fn a_code_is_revoked_in_capitals_too() {
    let scratch = Scratch::new();
    let approvals = scratch.project.approvals();
    let code = approvals.issue(&call("s", "1", "rm x"), "deletes x").unwrap();
    assert_eq!(approvals.revoke(Some(&code.to_uppercase())).unwrap(), ["rm x"]);
}
