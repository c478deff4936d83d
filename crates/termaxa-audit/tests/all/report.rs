//! Adding the record up, and showing it safely.

use termaxa_audit::{
    Change, Decision, Record, RecordedCoverage, RecordedMode, Report, ReportScope,
};

use crate::{Scratch, allowed, executed};

fn judged(id: &str, command: &str, decision: Decision) -> Record {
    let mut record = allowed("s", id, command);
    record.decision = decision;
    record
}

fn report(scratch: &Scratch, scope: ReportScope<'_>) -> Report {
    scratch.project.log().report(scope, 30).unwrap()
}

#[test]
fn a_post_event_settles_its_ask_and_says_what_changed() {
    let scratch = Scratch::new();
    scratch.append(allowed("earlier", "0", "ls"));
    let mut insured = judged("1", "rm a", Decision::Ask);
    insured.backup = Some("b-1".into());
    scratch.append(insured);
    scratch.append(judged("2", "rm a", Decision::Ask));
    let mut post = executed("s", "1", "rm a");
    post.changes.push(Change::new("deleted", "a"));
    scratch.append(post);

    let mut latest = report(&scratch, ReportScope::Latest);
    assert_eq!(latest.timeline[0].undo(), None);
    latest.offer_backups(|id| id == "b-1");
    assert_eq!(latest.session.as_deref(), Some("s"));
    assert_eq!((latest.asks.approved, latest.asks.unanswered), (1, 1));
    assert_eq!((latest.totals.commands(), latest.rollup.commands()), (2, 3));
    assert_eq!(latest.timeline[0].changes().collect::<Vec<_>>(), ["deleted a"]);
    assert_eq!(latest.timeline[0].undo().unwrap(), "termaxa rollback b-1");
    assert_eq!(report(&scratch, ReportScope::All).sessions.len(), 2);
    assert_eq!(report(&scratch, ReportScope::Session("nobody")).period, None);
}

#[test]
fn each_sessions_calls_go_under_its_own_prompt() {
    let scratch = Scratch::new();
    let entries = [
        ("a", Decision::Prompted, "Tidy up"),
        ("b", Decision::Prompted, "Add a cart"),
        ("a", Decision::Deny, "rm -rf ~"),
        ("b", Decision::Allow, "ls"),
        ("a", Decision::Deny, "rm -rf ~"),
        ("a", Decision::Prompted, "Thanks"),
        ("c", Decision::Accepted, "policy accept"),
    ];
    for (call, (session, decision, text)) in entries.into_iter().enumerate() {
        let mut record = allowed(session, &call.to_string(), text);
        record.decision = decision;
        scratch.append(record);
    }
    let all = report(&scratch, ReportScope::All);
    let turns: Vec<_> =
        all.turns().iter().map(|turn| format!("{} {}", turn.title(), turn.summary())).collect();
    assert_eq!(turns[..2], [r#""Tidy up" 2 calls, 2 refused"#, r#""Add a cart" 1 call"#]);
    assert_eq!(turns[2..], ["(prompt not reported) policy accepted"]);
    let [("Refused", refused)] = &all.headlines()[..] else { panic!("{:?}", all.headlines()) };
    assert_eq!(refused.len(), 1);
}

#[test]
fn observe_mode_counts_what_ran_with_no_copy() {
    let scratch = Scratch::new();
    let cases = [
        (Decision::Ask, RecordedCoverage::Insured),
        (Decision::Ask, RecordedCoverage::Unknown),
        (Decision::Deny, RecordedCoverage::KnownUninsured),
        (Decision::Deny, RecordedCoverage::Floor),
    ];
    for (decision, coverage) in cases {
        let mut record = judged(&coverage.to_string(), "x", decision);
        record.mode = Some(RecordedMode::Observe);
        record.coverage = Some(coverage);
        record.enforced = Some(coverage == RecordedCoverage::Floor);
        scratch.append(record);
    }
    let seen = report(&scratch, ReportScope::Latest).observed.unwrap();
    assert_eq!((seen.would_ask, seen.would_deny, seen.held), (2, 1, 1));
    assert_eq!((seen.insured, seen.ran_with_no_copy), (1, 2));
}

#[test]
fn commands_stay_text() {
    let scratch = Scratch::new();
    scratch.append(judged("1", "``x`` <img src=x>\n# [a](b)", Decision::Deny));
    let report = report(&scratch, ReportScope::Latest);
    assert!(!report.html().to_string().contains("<img"));
    let markdown = report.markdown().to_string();
    assert!(markdown.contains(r"**deny** ``` ``x`` <img src=x>\n# [a](b) ```"), "{markdown}");
}
