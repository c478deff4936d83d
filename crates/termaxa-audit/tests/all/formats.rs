//! State that was saved by the first release must go on opening.

use std::fs;

use termaxa_audit::{Error, ReportScope};

use crate::{Scratch, allowed, call, fixture};

fn with_saved(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.project.folder("record").unwrap();
    for name in names {
        fs::copy(fixture("formats/audit-v1").join(name), scratch.project.path().join(name))
            .unwrap();
    }
    scratch
}

#[test]
fn a_saved_record_verifies_reports_and_grows() {
    let scratch = with_saved(&["record/record.jsonl", "record/head"]);
    let log = scratch.project.log();
    let report = log.report(ReportScope::Latest, 30).unwrap();
    assert_eq!((report.totals.allow, report.totals.ask, report.totals.deny), (1, 1, 1));
    assert_eq!(report.asks.approved, 1);
    scratch.append(allowed("s", "new", "ls"));
    assert!(log.verify().unwrap().is_intact());
}

#[test]
fn a_saved_breaker_still_holds() {
    let scratch = with_saved(&["breaker.json"]);
    let pressure = scratch
        .project
        .breaker()
        .pressure(&termaxa_audit::Attempt::new("file-delete", call("s1", "9", "rm -r x")), None)
        .unwrap();
    assert_eq!((pressure.attempts, pressure.trip.unwrap().command.as_str()), (1, "rm -rf src"));
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let scratch = with_saved(&[]);
    for name in ["breaker.json", "record/head"] {
        fs::write(scratch.project.path().join(name), r#"{"version":2,"other":[]}"#).unwrap();
    }
    assert!(matches!(scratch.project.breaker().reset(None), Err(Error::Newer { version: 2, .. })));
    let appended = scratch.project.log().append(allowed("s", "1", "ls"));
    assert!(matches!(appended, Err(Error::Newer { version: 2, .. })));
}
