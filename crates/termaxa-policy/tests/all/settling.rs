//! The facts of the moment against a verdict, and properties that every verdict has.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use termaxa_policy::{Action, Call, Facts, Insurability, Mode, Outcome, Policy, Preset, read};

use crate::layers::file;
use crate::shop;

fn settle(policy: &Policy, command: &str, set: impl FnOnce(&mut Facts)) -> Outcome {
    let mut facts = Facts::default();
    set(&mut facts);
    policy.settle(
        &policy.judge(&read(&Call::shell(command), shop::PROJECT.as_ref(), &shop::world())),
        &facts,
    )
}

#[test]
fn facts_move_a_verdict_only_as_far_as_they_should() {
    use Action::{Allow, Ask, Deny};
    type Case = (&'static str, fn(&mut Facts), Action);
    let cases: [Case; 9] = [
        ("rm todo.txt", |facts| facts.approved = true, Allow),
        ("rm -rf src", |facts| facts.approved = true, Deny),
        ("rm -r src", |facts| facts.breaker_holds = true, Deny),
        ("rm -r node_modules", |facts| facts.breaker_holds = true, Allow),
        ("sed -i s/a/b/ todo.txt", |facts| facts.insurability = Insurability::PastBudget, Ask),
        ("rm -rf src", |facts| facts.mode = Some(Mode::Observe), Allow),
        ("rm -rf ~", |facts| facts.mode = Some(Mode::Observe), Deny),
        ("termaxa uninstall", |facts| facts.mode = Some(Mode::Observe), Deny),
        (
            "rm -r src",
            |facts| {
                (facts.mode, facts.insurability) = (Some(Mode::Observe), Insurability::PastBudget)
            },
            Deny,
        ),
    ];
    for (command, set, action) in cases {
        assert_eq!(settle(&Policy::starter().unwrap(), command, set).action(), action, "{command}");
    }
}

#[test]
fn an_approved_program_does_not_carry_an_uninsurable_loss_with_it() {
    let starter = Policy::starter().unwrap();
    let action = |insurability| {
        let set = |facts: &mut Facts| {
            (facts.programs_approved, facts.insurability) = (true, insurability)
        };
        settle(&starter, "frob; sed -i s/a/b/ todo.txt", set).action()
    };
    assert_eq!(action(Insurability::Unknown), Action::Allow);
    assert_eq!(action(Insurability::PastBudget), Action::Ask);
}

#[test]
fn a_policy_with_no_floor_is_enforced() {
    assert_eq!(settle(&Policy::new(file("mode: observe")), "ls", |_| {}).action(), Action::Ask);
}

#[test]
fn only_a_plain_look_under_an_accepted_policy_is_explicit() {
    let accepted = Policy::starter().unwrap().accepted();
    for command in ["git status", "git log -3 | cat", "cd src && ls", "pwd"] {
        assert!(settle(&accepted, command, |_| {}).explicit, "{command}");
    }
    for command in ["export PATH=.", "PROMPT_COMMAND=x", "read PATH < todo.txt", "env", "cd /etc"] {
        assert!(!settle(&accepted, command, |_| {}).explicit, "{command}");
    }
    let commands = [
        "grep -n x src/main.py | head",
        "cat ~/.bashrc",
        "cat .env",
        "cargo test",
        "echo $TOKEN",
        "touch x",
    ];
    assert_eq!(
        commands.map(|command| settle(&accepted, command, |_| {}).explicit),
        [true, false, false, false, false, false]
    );
    assert!(!settle(&Policy::starter().unwrap(), "ls", |_| {}).explicit);
}

#[test]
fn an_unknown_option_withholds_the_explicit_allow() {
    let accepted = Policy::starter().unwrap().accepted();
    for command in [
        "git log --oneline --graph -n 5 --format=%h",
        "git --no-pager diff --stat -U3 main",
        "git status -sb -uall",
        "git branch -a",
        "ls -la src | head -20",
        "grep -rniE -A2 --include=*.py shop src",
        "find src -maxdepth 2 -name '*.py' -mtime -1",
        "sed -n 1,5p README.md",
    ] {
        assert!(settle(&accepted, command, |_| {}).explicit, "{command}");
    }
    for command in [
        "git log --brand-new todo.txt",
        "git --brand-new status",
        "git diff --ext-diff",
        "ls --brand-new=x",
        "cat -Y README.md",
        "find src -brandnew todo.txt",
        "sort --rev README.md",
    ] {
        let outcome = settle(&accepted, command, |_| {});
        assert_eq!((outcome.action(), outcome.explicit), (Action::Allow, false), "{command}");
    }
}

const STEPS: &[&str] = &[
    "ls",
    "cargo test",
    "touch new.txt",
    "git status",
    "echo 'a; b'",
    "frob",
    "rm todo.txt",
    "git reset --hard",
    "git push",
    "rm -rf src",
    "git push -f",
    "rm -rf ~",
    "terraform destroy",
    "cat ~/.ssh/id_ed25519",
    "tee .env",
    "kill 1",
];
const JOINS: &[&str] = &["; ", " && ", " || ", " | ", " & ", "\n"];
const WRAPS: &[&str] = &[
    "( {} )",
    "{ {}; }",
    "echo $( {} )",
    "cat <( {} )",
    "if true; then {}; fi",
    "for i in 1; do {}; done",
    "f() { {}; }; f",
    "bash -c {q}",
    "eval {q}",
    "sudo sh -c {q}",
    "timeout 5 bash -lc {q}",
    "env A=1 nohup sh -c {q}",
    "( trap {q} EXIT )",
];

fn action(command: &str) -> Action {
    settle(&Policy::new(Preset::Standard.parse().unwrap()), command, |_| {}).decision
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn adding_a_step_never_softens_a_verdict(
        first in prop::sample::select(STEPS), join in prop::sample::select(JOINS), second in prop::sample::select(STEPS),
    ) {
        let line = format!("{first}{join}{second}");
        prop_assert!(action(&line) >= action(first).max(action(second)), "{}", line);
    }

    #[test]
    fn wrapping_a_command_never_softens_it(
        step in prop::sample::select(STEPS), wraps in prop::collection::vec(prop::sample::select(WRAPS), 1..4),
    ) {
        let wrap = |inner: String, wrap: &&str| wrap.replace("{}", &inner).replace("{q}", &Call::argv(&[&inner]).to_string());
        let line = wraps.iter().fold(step.to_owned(), wrap);
        prop_assert!(action(&line) >= action(step), "{}", line);
    }
}
