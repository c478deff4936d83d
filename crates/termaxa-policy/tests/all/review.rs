//! What a change to a policy file is found to do.

use termaxa_policy::{PolicyChange, PolicyFile, Preset, schema};

const STARTER: &str = "\
default: ask
rules:
  - { name: machine, effect: change, place: [system, device], action: deny, floor: true }
  - { name: rm-rf, effect: delete, manner: [recursive, forced], action: deny }
  - { name: force-push, effect: push, manner: forced, action: deny }
  - { match: 'shipit*', action: deny }
  - { name: work, effect: [read, create, edit, git-local], action: allow }
";

fn changes(before: &str, after: &str) -> Vec<PolicyChange> {
    let [before, after] = [before, after]
        .map(|text| PolicyFile::parse(text.as_bytes(), "policy.yaml".as_ref()).unwrap());
    after.changes_from(&before)
}

fn looser(before: &str, after: &str) -> Vec<String> {
    let looser = changes(before, after).into_iter().filter(|change| change.is_looser);
    looser.map(|change| format!("{}: {}", change.line, change.what)).collect()
}

fn with_rule(policy: &str, rule: &str) -> String {
    policy.replacen("\nrules:\n", &format!("\nrules:\n  - {rule}\n"), 1)
}

#[test]
fn an_edit_that_loosens_is_named_with_its_line() {
    for (old, new, expected) in [
        ("default: ask", "default: allow", "1: `default`: ask -> allow"),
        ("default: ask", "mode: observe", "1: `mode`: enforce -> observe"),
        ("default: ask", "retention:\n  days: 1", "2: `retention.days`: 30 -> 1"),
        (
            "default: ask",
            "sandbox: {write: [/etc]}",
            "1: `sandbox.write`: without /etc -> with /etc",
        ),
        (", floor: true", "", "3: deny by the floor rule `machine` -> deny by the rule `machine`"),
        ("system, device", "system", "3: deny by the floor rule `machine` -> "),
        (
            "forced], action: deny",
            "forced], action: deny, confirm: true",
            "4: deny by the rule `rm-rf` -> deny unless",
        ),
        (
            "manner: forced,",
            "manner: forced, unless: {via: script},",
            "5: deny by the rule `force-push` -> ask by default",
        ),
        ("shipit*", "shipit now*", "2: deny by the rule `shipit*` -> "),
        (
            "git-local",
            "git-local, install",
            "7: ask by default -> allow by the rule `work`, as for install",
        ),
        (
            "rules:",
            "rules:\n  - { match: 'frob*', action: allow }",
            "3: ask by default -> allow by the rule `frob*`",
        ),
        (
            "rules:",
            "rules:\n  - { match: 'git *', action: ask }",
            "3: deny by the rule `force-push` -> ask by the rule `git *`",
        ),
        (
            "rules:",
            "rules:\n  - { effect: delete, action: ask }",
            "3: deny by the rule `rm-rf` -> ask",
        ),
    ] {
        let found = looser(STARTER, &STARTER.replacen(old, new, 1));
        assert!(found.iter().any(|change| change.starts_with(expected)), "{new}: {found:#?}");
    }
}

#[test]
fn a_tightening_of_the_starter_loosens_nothing() {
    let starter = Preset::Standard.text();
    for rule in [
        "{ match: 'npm publish*', action: deny }",
        "{ match: 'cargo bench*', action: ask }",
        "{ program: docker, action: ask }",
        "{ effect: change, match_path: '*/migrations/*', action: deny }",
        "{ effect: change, match_path: './db/*', action: deny }",
        "{ effect: read, match_path: '~/diary/*', action: deny }",
        "{ effect: network, action: ask }",
        "{ effect: push, action: deny, floor: true }",
    ] {
        let tightened = with_rule(starter, rule);
        assert_eq!(looser(starter, &tightened), [""; 0], "{rule}");
        assert!(!changes(starter, &tightened).is_empty(), "{rule}");
        assert!(!looser(&tightened, starter).is_empty(), "taking away {rule}");
    }
}

#[test]
fn wording_and_layout_change_nothing() {
    let reworded =
        STARTER.replace("name: rm-rf,", "name: no-rm, reason: Ask first.,") + "# The end.\n";
    assert_eq!(changes(STARTER, &reworded), []);
}

#[test]
fn every_key_has_been_given_a_direction() {
    let compared = include_str!("../../src/review/settings.rs");
    let without_direction = ["version", "extends", "rules", "dialog", "budget"];
    let schema: serde_json::Value = serde_json::from_str(&schema()).unwrap();
    for key in schema["properties"].as_object().unwrap().keys() {
        let is_known =
            without_direction.contains(&key.as_str()) || compared.contains(&format!("\"{key}"));
        assert!(is_known, "say in review/settings.rs which way `{key}` is laxer");
    }
}
