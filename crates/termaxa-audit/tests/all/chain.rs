//! The record under tampering, crashes and parallel writers.

use std::fs;

use termaxa_audit::{
    Attendance, Change, Decision, Fault, Presence, Record, ReportScope, Source, Timestamp,
};

use crate::{Scratch, allowed, executed};

fn with_steps(count: usize) -> Scratch {
    let scratch = Scratch::new();
    for step in 0..count {
        scratch.append(allowed("s", &format!("c{step}"), &format!("echo step-{step}")));
    }
    scratch
}

fn rewrite(scratch: &Scratch, tamper: impl Fn(&mut Vec<String>)) {
    let file = scratch.project.log().file();
    let text = fs::read_to_string(&file).unwrap();
    let mut lines = text.split_inclusive('\n').map(String::from).collect();
    tamper(&mut lines);
    fs::write(file, lines.concat()).unwrap();
}

/// The faults of a tampered record. Every reader must see them, and an append must not heal them.
fn faults_after(tamper: impl Fn(&mut Vec<String>)) -> Vec<Fault> {
    let scratch = with_steps(8);
    let log = scratch.project.log();
    assert!(log.verify().unwrap().is_intact());
    rewrite(&scratch, tamper);
    let faults = log.verify().unwrap().faults;
    assert_eq!(log.tail(20, |_| true).unwrap().integrity.faults, faults);
    assert_eq!(log.session("s").unwrap().integrity.faults, faults);
    scratch.append(allowed("s", "later", "ls"));
    assert!(!log.verify().unwrap().is_intact());
    faults
}

fn without_hashes(line: &str) -> String {
    let (fields, _) = line.split_once(",\"prev\"").unwrap();
    format!("{fields}}}\n")
}

#[test]
fn every_kind_of_tampering_is_named() {
    assert_eq!(
        faults_after(|lines| lines[3] = lines[3].replace("step-3", "step-X")),
        [Fault::Edited(4)]
    );
    assert_eq!(faults_after(|lines| drop(lines.remove(3))), [Fault::Gap(4)]);
    assert_eq!(faults_after(|lines| lines[7] = without_hashes(&lines[7])), [Fault::Unsigned(8)]);
    assert_eq!(faults_after(|lines| lines.insert(2, "{}\n".into())), [Fault::Unsigned(3)]);
    assert_eq!(faults_after(|lines| lines[3] = "garbage\n".into()), [Fault::Gap(5)]);
    assert_eq!(faults_after(|lines| drop(lines.drain(..3))), [Fault::StartCut]);
    assert_eq!(faults_after(|lines| lines.truncate(5)), [Fault::EndCut]);
    assert_eq!(faults_after(Vec::clear), [Fault::EndCut]);
    assert_eq!(faults_after(|lines| lines.swap(6, 7)), [Fault::Gap(7), Fault::Gap(8)]);
}

#[test]
fn removing_the_head_does_not_hide_a_cut() {
    let scratch = with_steps(4);
    let log = scratch.project.log();
    rewrite(&scratch, |lines| lines.truncate(2));
    fs::remove_file(log.folder().join("head")).unwrap();
    assert_eq!(log.verify().unwrap().faults, [Fault::HeadMissing]);
    scratch.append(allowed("s", "later", "ls"));
    assert!(matches!(log.verify().unwrap().faults[..], [Fault::HeadRebuilt(_)]));
}

#[test]
fn a_writer_killed_at_any_byte_loses_only_its_own_line() {
    let scratch = with_steps(2);
    let log = scratch.project.log();
    let head = fs::read(log.folder().join("head")).unwrap();
    let before = fs::read(log.file()).unwrap().len();
    scratch.append(allowed("s", "dying", "echo dying"));
    let whole = fs::read(log.file()).unwrap();
    for end in before..=whole.len() {
        fs::write(log.folder().join("head"), &head).unwrap();
        fs::write(log.file(), &whole[..end]).unwrap();
        assert!(log.verify().unwrap().is_intact(), "cut at {end}");
        scratch.append(allowed("s", "after", "echo after"));
        assert!(log.verify().unwrap().is_intact(), "cut at {end}");
        // The dying writer's line survives if it lacks no more than its newline.
        let survivors = if end >= whole.len() - 1 { 4 } else { 3 };
        assert_eq!(scratch.records().len(), survivors, "cut at {end}");
    }
}

#[test]
fn parallel_writers_keep_one_chain() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let scratch = &scratch;
            scope.spawn(move || {
                for step in 0..25 {
                    scratch.append(allowed(&format!("s{writer}"), &format!("c{step}"), "ls"));
                    assert!(scratch.project.log().tail(3, |_| true).unwrap().integrity.is_intact());
                }
            });
        }
    });
    let integrity = scratch.project.log().verify().unwrap();
    assert_eq!((integrity.entries, integrity.faults), (200, vec![]));
    assert_eq!(scratch.project.log().session("s3").unwrap().entries.len(), 25);
}

#[test]
fn one_call_through_two_configs_is_recorded_once() {
    // Some agents give their calls no id.
    for (id, next_id) in [("call", "next"), ("", "")] {
        let scratch = Scratch::new();
        assert!(scratch.append(allowed("s", id, "ls")));
        assert!(scratch.append(allowed("other", id, "ls")));
        assert!(!scratch.append(allowed("s", id, "ls")));
        assert!(scratch.append(executed("s", id, "ls")));
        assert!(!scratch.append(executed("s", id, "ls")));
        assert!(scratch.append(allowed("s", next_id, "ls")));
    }
}

#[test]
fn order_survives_a_clock_that_jumps_back() {
    let scratch = with_steps(1);
    let mut earlier = allowed("s", "then", "echo earlier");
    earlier.at = Timestamp(1000);
    scratch.append(earlier);
    scratch.append(allowed("s", "now", "echo now"));
    let commands: Vec<_> = scratch.records().into_iter().map(|record| record.command).collect();
    assert_eq!(commands, ["echo step-0", "echo earlier", "echo now"]);
    assert!(scratch.project.log().verify().unwrap().is_intact());
    assert_eq!(scratch.project.log().report(ReportScope::All, 30).unwrap().rollup.allow, 2);
}

#[test]
fn a_tail_filters_and_crosses_long_lines() {
    let scratch = with_steps(100);
    let mut huge = allowed("s", "huge", &format!("echo {}; rm -rf ~", "é".repeat(500_000)));
    huge.changes = (0..150).map(|n| Change::new("deleted", format!("{n:0>500}"))).collect();
    scratch.append(huge);
    let wanted = |record: &Record| !record.command.ends_with('9');
    let entries = scratch.project.log().tail(2, wanted).unwrap().entries;
    assert_eq!(entries[0].record.command, "echo step-98");
    let huge = &entries[1].record;
    assert!(huge.command.len() < 9000 && huge.command.ends_with("; rm -rf ~"));
    assert_eq!((huge.changes.len(), huge.more_changes), (100, Some(50)));
}

#[test]
fn a_follower_sees_each_new_entry_once() {
    let scratch = Scratch::new();
    let log = scratch.project.log();
    let mut follower = log.follow(&log.tail(5, |_| true).unwrap());
    assert!(!log.folder().exists());
    scratch.append(allowed("s", "1", "ls"));
    assert_eq!(follower.poll().unwrap().len(), 1);
    assert_eq!(follower.poll().unwrap().len(), 0);
}

#[test]
fn a_repeat_in_another_delivery_is_another_call() {
    let scratch = Scratch::new();
    let arrive = |delivery| {
        let call = crate::call("s", "", "rm -r x").delivered_as(Some(delivery));
        scratch.append(Record::of(&call, Source::Hook, Decision::Deny))
    };
    assert_eq!(["100", "100", "101"].map(arrive), [true, false, true]);
}

#[test]
fn attendance_tells_a_lost_line_from_a_hook_that_never_fired() {
    let scratch = with_steps(3);
    scratch.append(allowed("s", "", "TOKEN=x ls"));
    rewrite(&scratch, |lines| drop(lines.remove(1)));
    let mut attendance = Attendance::of("s", &[scratch.project.log()]).unwrap();
    assert_eq!(attendance.claim(Some("c0"), "rewritten by the agent"), Presence::Judged);
    assert_eq!(attendance.claim(Some("c1"), "echo step-1"), Presence::Unrecorded);
    assert_eq!(attendance.claim(Some("c9"), "echo step-2"), Presence::NeverFired);
    assert_eq!(attendance.claim(Some("own id"), "TOKEN=x ls"), Presence::Judged);
    assert_eq!(attendance.claim(Some("again"), "TOKEN=x ls"), Presence::NeverFired);
}
