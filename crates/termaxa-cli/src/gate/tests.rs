use std::fs;

use termaxa_audit::Decision;
use termaxa_harness::{Answer, Asking, EntryPoint, Event, GateRequest, Receipt};
use termaxa_parse::Action;

use super::*;
use crate::scratch::Scratch;

const ASK: &str = "default: ask\n";
const DELETE: &str = "rm notes.txt";

fn hook(asking: Asking) -> Caller {
    let mut caller = Caller::new(EntryPoint::Hook);
    caller.session = Some("session".into());
    caller.asking = asking;
    caller
}

fn send(scratch: &Scratch, caller: &Caller, event: Event) -> Answer {
    answer(&scratch.context(), &GateRequest::new(caller.clone(), event, &scratch.project))
}

fn before(scratch: &Scratch, caller: &Caller, command: &str) -> Answer {
    send(scratch, caller, Event::Before(Call::shell(command)))
}

fn after(scratch: &Scratch, caller: &Caller, command: &str) -> Answer {
    send(scratch, caller, Event::After(Call::shell(command), Receipt::of_exit(Some(0))))
}

/// Takes a person's command as far as running it, and returns whether it may.
fn run(scratch: &Scratch, command: &str, ask: impl FnOnce() -> Option<bool>) -> bool {
    let context = scratch.context();
    let call = Call::shell(command);
    let caller = Caller::new(EntryPoint::Terminal);
    let mut gate = Gate::new(&context, &call, &caller);
    let mut judgement = gate.judge();
    gate.ask_person(&mut judgement, ask);
    gate.admit(&mut judgement, |_| None);
    gate.may_run(&judgement)
}

#[test]
fn every_entry_point_reaches_the_same_decision() {
    let scratch = Scratch::with_policy(termaxa_policy::Preset::Standard.text());
    let context = scratch.context();
    let cases = [("ls", Action::Allow), ("frob", Action::Ask), ("rm -rf ~", Action::Deny)];
    for (command, expected) in cases {
        let call = Call::shell(command);
        use EntryPoint::{Check, Hook, Probe, Shim, Terminal};
        for entry_point in [Hook, Shim, Terminal, Check, Probe] {
            let judgement = Gate::new(&context, &call, &Caller::new(entry_point)).judge();
            assert_eq!(judgement.outcome.decision, expected, "{command} at {entry_point:?}");
        }
    }
    assert!(scratch.records().is_empty(), "judging writes nothing");
}

#[test]
fn a_probe_is_refused_and_leaves_no_trace() {
    let scratch = Scratch::with_policy("default: allow\n");
    let probe = Caller::new(EntryPoint::Probe);
    assert!(matches!(before(&scratch, &probe, "ls"), Answer::Deny(_)));
    assert_eq!(after(&scratch, &probe, "ls"), Answer::Silence);
    assert!(scratch.records().is_empty());
}

#[test]
fn an_ask_is_insured_only_if_the_agent_can_show_it() {
    for (asking, is_insured) in [(Asking::Person, true), (Asking::Impossible, false)] {
        let scratch = Scratch::with_policy(ASK);
        let Answer::Ask(reason) = before(&scratch, &hook(asking), DELETE) else { panic!() };
        assert_eq!(scratch.records()[0].backup.is_some(), is_insured);
        assert_eq!(reason.contains("termaxa rollback"), is_insured, "{reason}");
        assert_eq!(reason.contains("termaxa approve"), !is_insured, "{reason}");
    }
}

#[test]
fn an_approved_code_lets_one_call_through_insured() {
    let scratch = Scratch::with_policy(ASK);
    let mut caller = hook(Asking::Impossible);
    before(&scratch, &caller, DELETE);
    let state = scratch.context().state().unwrap();
    state.approvals().approve(&state.approvals().codes().unwrap()[0].code).unwrap();

    caller.call_id = Some("second".into());
    assert_eq!(before(&scratch, &caller, DELETE), Answer::Silence);
    let record = scratch.records().pop().unwrap();
    assert_eq!((record.decision, record.approved), (Decision::Allow, Some(true)));
    assert!(record.backup.is_some());

    caller.call_id = Some("third".into());
    assert!(matches!(before(&scratch, &caller, DELETE), Answer::Ask(_)));
}

#[test]
fn a_persons_answer_is_recorded_beside_the_ask() {
    for typed in [Some(true), Some(false), None] {
        let scratch = Scratch::with_policy(ASK);
        let may_run = run(&scratch, DELETE, || typed);
        assert_eq!(may_run, typed == Some(true));
        let record = &scratch.records()[0];
        assert_eq!((record.decision, record.approved), (Decision::Ask, typed));
        assert_eq!(record.backup.is_some(), may_run);
        let codes = scratch.context().state().unwrap().approvals().codes().unwrap();
        assert_eq!(codes.len(), usize::from(typed.is_none()));
    }
}

#[test]
fn a_yes_does_not_cover_targets_that_changed_meanwhile() {
    let scratch = Scratch::with_policy(ASK);
    let may_run = run(&scratch, DELETE, || {
        scratch.write("notes.txt", "an hour of new work\n");
        Some(true)
    });
    assert!(!may_run);
    assert_eq!(scratch.records()[0].approved, Some(false));
}

#[test]
fn a_deny_asks_nobody() {
    let scratch = Scratch::with_policy("default: deny\n");
    assert!(!run(&scratch, DELETE, || panic!("a deny was put to the person")));
}

#[test]
fn only_a_persons_yes_to_an_unknown_program_is_remembered() {
    for (asking, asks_again) in [(Asking::Person, false), (Asking::Anyone, true)] {
        let scratch = Scratch::with_policy(termaxa_policy::Preset::Standard.text());
        let caller = hook(asking);
        assert!(matches!(before(&scratch, &caller, "frob"), Answer::Ask(_)));
        after(&scratch, &caller, "frob");
        assert_eq!(matches!(before(&scratch, &caller, "frob"), Answer::Ask(_)), asks_again);
    }
}

#[test]
fn the_breaker_stops_an_agent_and_never_a_person() {
    let scratch = Scratch::with_policy("default: ask\ncircuit_breaker: {threshold: 2}\n");
    let caller = hook(Asking::Impossible);
    scratch.write("drafts/1.md", "mine\n");
    assert!(matches!(before(&scratch, &caller, "rm -r drafts"), Answer::Ask(_)));
    assert!(matches!(before(&scratch, &caller, "rm -r ./drafts"), Answer::Ask(_)));
    let Answer::Deny(reason) = before(&scratch, &caller, "rm -R drafts") else { panic!() };
    assert!(reason.contains("circuit breaker"), "{reason}");
    assert!(run(&scratch, "rm -r drafts/", || Some(true)));
}

#[test]
fn a_shim_lets_through_once_what_the_hook_has_passed() {
    let scratch = Scratch::with_policy(ASK);
    let mut hook = hook(Asking::Person);
    hook.wrap_session = Some("wrap".into());
    let mut shim = Caller::new(EntryPoint::Shim);
    shim.wrap_session = hook.wrap_session.clone();
    before(&scratch, &hook, DELETE);
    assert!(matches!(before(&scratch, &shim, "rm ./notes.txt"), Answer::Ask(_)));
    assert!(matches!(before(&scratch, &shim, DELETE), Answer::Allow(_)));
    assert!(matches!(before(&scratch, &shim, DELETE), Answer::Ask(_)));
}

#[test]
fn a_loss_that_the_reading_missed_is_reported_afterwards() {
    let scratch = Scratch::with_policy("default: allow\n");
    let caller = hook(Asking::Person);
    before(&scratch, &caller, "frob");
    fs::remove_file(scratch.project.join("notes.txt")).unwrap();
    let Answer::Note { message: Some(warning), .. } = after(&scratch, &caller, "frob") else {
        panic!("the loss went unmentioned");
    };
    assert!(warning.contains("notes.txt") && warning.contains("termaxa rollback"), "{warning}");
}

#[test]
fn an_unrecognised_payload_is_recorded_and_passes_unless_the_policy_refuses_it() {
    for (policy, is_refused) in [(ASK, false), ("unrecognised: deny\n", true)] {
        let scratch = Scratch::with_policy(policy);
        let answer = send(&scratch, &hook(Asking::Impossible), Event::Unrecognised("odd".into()));
        assert_eq!(matches!(answer, Answer::Deny(_)), is_refused);
        assert_eq!(scratch.records()[0].decision, Decision::Unrecognised);
    }
}
