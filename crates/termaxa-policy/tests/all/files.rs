//! Policy files as people save and mistype them.

use termaxa_policy::{PolicyFile, Preset};

use crate::shop;

fn parse(bytes: &[u8]) -> Result<PolicyFile, String> {
    PolicyFile::parse(bytes, "policy.yaml".as_ref()).map_err(|error| error.to_string())
}

#[test]
fn every_encoding_reads_like_the_clean_file() {
    let clean = Preset::Standard.text();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 4] = [
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for bytes in saved {
        assert_eq!(
            parse(&bytes).unwrap().fingerprint(),
            parse(clean.as_bytes()).unwrap().fingerprint()
        );
    }
}

#[test]
fn empty_keys_mean_the_defaults() {
    for text in ["", "# nothing\n", "rules:\n", "circuit_breaker:\nretention:\nnotify:\n"] {
        assert_eq!(parse(text.as_bytes()).map(|file| file.rules().len()), Ok(0), "{text:?}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_spelling() {
    let mistakes = [
        "version: 1\ndefualt: deny\n",
        "rules:\n  - match: 'rm*'\n    action: deny\n    flor: true\n",
        "circuit_breaker:\n  treshold: 5\n",
        "rules:\n  - match: ls\n    action: block\n",
        "rules:\n  - action: deny\n    effect: [read, delte]\n",
        "rules:\n  - match: ls\n    action: allow\n  - action: deny\n",
        "rules:\n  - match: ls\n",
        "budget:\n  size: lots\n",
        "default: ask\n<<<<<<< HEAD\nmode: observe\n=======\n",
        "rules: [\n  - {match:\n",
        "version: 2\nnovelty: true\n",
    ];
    let messages = mistakes.map(|text| parse(text.as_bytes()).unwrap_err());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn the_presets_have_no_dead_rule() {
    for preset in Preset::ALL {
        assert_eq!(preset.parse().unwrap().problems(shop::PROJECT.as_ref(), &shop::world()), []);
    }
}

#[test]
fn checking_a_policy_finds_wrong_examples_and_dead_rules() {
    let file = parse(
        b"rules:
- {match: 'git *', action: allow, examples: [git status, ls], counterexamples: git log}
- {match: 'git push*', action: ask}
- {match_path: secrets/key, action: deny}
- {match: 'make && make install', action: allow}
- {effect: [read, nothing], action: allow}
- {effect: read, place: home, action: deny}
- {match: 'cat *', action: ask}
- {match_path: './keys/*', action: deny, examples: rm keys/a, counterexamples: rm src/keys/a}",
    );
    let problems = file.unwrap().problems(shop::PROJECT.as_ref(), &shop::world());
    insta::assert_snapshot!(
        problems.iter().map(|problem| format!("{problem}\n")).collect::<String>()
    );
}

#[test]
fn an_example_may_have_options_that_its_rule_does_not_name() {
    let file =
        parse(b"rules: [{match: 'frob a -x b*', action: deny, examples: frob -q a -v -x b}]");
    assert_eq!(file.unwrap().problems(shop::PROJECT.as_ref(), &shop::world()), []);
}

#[test]
fn a_dead_rule_is_found_among_thousands() {
    let mut text = "extends: standard\nrules:\n".to_owned();
    for number in 0..5_000 {
        text += &format!("- {{match: 'Tool{number}  run*', action: deny}}\n");
    }
    text += "- {match: 'tool77 run --now', action: allow}\n";
    let file = parse(text.as_bytes()).unwrap();
    let problems = file.problems(shop::PROJECT.as_ref(), &shop::world());
    assert_eq!(problems.iter().map(|problem| problem.position).collect::<Vec<_>>(), [5_001]);
}
