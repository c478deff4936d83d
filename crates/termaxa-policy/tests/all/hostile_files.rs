//! No policy file makes reading panic or run long, and what pasting leaves in one is named.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use termaxa_policy::{Call, Policy, PolicyError, PolicyFile, read};

use crate::shop;

const SAMPLE: &str = include_str!("../../../../fixtures/policies/text-patterns.yaml");

fn parse(text: &str) -> Result<PolicyFile, PolicyError> {
    PolicyFile::parse(text.as_bytes(), "policy.yaml".as_ref())
}

#[test]
fn what_pasting_leaves_is_named_with_its_line() {
    for (text, named) in [
        ("```yaml\ndefault: ask\n```\n", ":1: this is a Markdown fence"),
        ("rules:\n  - match: ls\n\taction: allow\n", ":3: this line is indented with a tab"),
        ("version:\u{a0}1\ndefault: ask\n", ":1: this line has a non-breaking"),
        ("budget:\n\u{a0}\u{a0}files: 5\n", ":2: this line has a non-breaking"),
        ("version: '1'\n", "expected a whole number, with no quotes"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(named), "{message}");
    }
    let curly = parse("rules:\n  - match: “git push*”\n    action: deny\n").unwrap();
    let problems = curly.problems(shop::PROJECT.as_ref(), &shop::world());
    assert!(problems[0].to_string().contains("typographic quotes"), "{problems:?}");
}

#[test]
fn deep_brackets_and_runaway_aliases_are_refused_and_plain_ones_are_not() {
    let aliased = |times: usize| {
        let rule = format!("{{match: x, action: deny, reason: {}}}", "x".repeat(10_000));
        format!("rules:\n- &rule {rule}\n{}", "- *rule\n".repeat(times))
    };
    for text in ["[".repeat(300_000), "{a: ".repeat(99_000), "[']',".repeat(99_000), aliased(9_000)]
    {
        assert!(matches!(parse(&text), Err(PolicyError::TooIntricate { .. })), "{}", &text[..20]);
    }
    assert_eq!(parse(&aliased(20)).unwrap().rules().len(), 21);
    let long = "- {match: '[ -f ${x} ]*', action: deny} # it's [fine]\n".repeat(1_000);
    assert_eq!(parse(&format!("rules:\n{long}")).unwrap().rules().len(), 1_000);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_damage_panics(
        edits in prop::collection::vec((0..SAMPLE.len(), "[-:*&!\\[{\"'#\t\n é0-9]{1,3}|9{20}"), 1..3),
    ) {
        let mut text = SAMPLE.to_owned();
        for (at, stray) in edits {
            text.insert_str(text.floor_char_boundary(at), &stray);
        }
        let plan = read(&Call::shell("rm -rf é .env"), shop::PROJECT.as_ref(), &shop::world());
        match parse(&text) {
            Ok(file) => prop_assert!(!Policy::new(file).judge(&plan).rulings().is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("policy.yaml:")),
        }
    }
}
