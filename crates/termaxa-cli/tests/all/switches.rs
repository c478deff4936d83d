//! The everyday switches that need no YAML, and overlays.

use serde_json::json;

use crate::init::POLICY;
use crate::scratch::Scratch;

const ASKED: &str = "rm notes.txt";

#[test]
fn the_mode_goes_into_the_policy_until_that_is_the_teams() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--observe", "--claude-code"]).ok();
    let observing = scratch.read(POLICY).unwrap();
    scratch.termaxa(&["mode", "enforce"]).ok();
    assert_eq!(scratch.read(POLICY).unwrap(), observing.replace("mode: observe", "mode: enforce"));
    assert_eq!(scratch.judge(ASKED).verdict, "ask");

    scratch.sh("git add .termaxa && git commit -qm gate && termaxa mode observe && git diff --exit-code").ok();
    assert_eq!(scratch.verdicts([ASKED, "rm -rf ~"]), ["silent", "deny"]);
    assert!(scratch.termaxa(&["doctor"]).ok().stdout.contains("observe mode, by your own choice"));

    scratch.termaxa(&["mode", "observe", "--team"]).ok();
    assert_eq!(scratch.read(POLICY).unwrap(), observing);
    scratch.sh("git checkout .termaxa && termaxa init --claude-code").ok();
    assert_eq!(scratch.judge(ASKED).verdict, "ask", "a choice outlived the team's change");
}

#[test]
fn switching_the_mode_accepts_nothing_else() {
    let scratch = Scratch::with_policy("extends: standard\n");
    scratch.write(POLICY, "default: allow\n");
    scratch.termaxa(&["mode", "enforce"]).ok();
    assert_eq!(scratch.termaxa(&["mode", "enforce", "--team"]).status, 2);
    assert_eq!(scratch.judge(ASKED).verdict, "ask");
}

#[test]
fn an_agent_may_look_at_the_switches_and_not_touch_them() {
    let scratch = Scratch::new();
    let commands = [
        "termaxa mode",
        "termaxa mode observe",
        "termaxa wrap --preset unattended -- claude",
        "TERMAXA_MODE=observe claude -p x",
        "env -u TERMAXA_POLICY_OVERLAY claude -p x",
    ];
    assert_eq!(scratch.verdicts(commands), ["silent", "deny", "deny", "ask", "ask"]);
}

#[test]
fn observing_everywhere_leaves_a_policy_its_say() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--global", "--observe", "--claude-code"]).ok();
    assert_eq!(scratch.verdicts([ASKED, "rm -rf ~"]), ["silent", "deny"]);
    scratch.write(POLICY, "extends: standard\n");
    assert_eq!(scratch.judge(ASKED).verdict, "ask");
    scratch.sh("rm -r .termaxa && termaxa mode enforce --global").ok();
    assert_eq!(scratch.judge(ASKED).verdict, "ask");
}

#[test]
fn a_preset_holds_for_one_run_under_the_projects_own_rules() {
    let rules = "rules:\n- { match: 'rm drafts/1.md', action: deny }\n- { match: 'touch *', action: allow }\n";
    let scratch = Scratch::with_policy(&format!("extends: standard\nmode: observe\n{rules}"));
    for (preset, command, passes) in [
        ("unattended", ASKED, true),
        ("unattended", "rm drafts/1.md", false),
        ("unattended", "gh pr merge 1", false),
        ("read-only", "touch new", false),
    ] {
        let payload = scratch.payload("Bash", json!({ "command": command })).to_string();
        let mut wrap = scratch.command("termaxa");
        wrap.args(["wrap", "--preset", preset, "--", "termaxa", "hook"]);
        let ran = scratch.run(&mut wrap, payload.as_bytes());
        assert!(
            (ran.status == 0) == passes && !ran.stdout.contains("\"ask\""),
            "{command}: {ran:?}"
        );
    }
    assert_eq!(scratch.judge("rm drafts/1.md").verdict, "silent");
}

fn with_overlay(policy: &str, overlay: &str) -> Scratch {
    let mut scratch = Scratch::with_policy(policy);
    scratch.write("company.yaml", overlay);
    let path = scratch.project.join("company.yaml").display().to_string();
    scratch.env.push(("TERMAXA_POLICY_OVERLAY".into(), path));
    scratch
}

#[test]
fn an_overlay_only_tightens() {
    let overlay = "default: allow\nmode: observe\nrules:\n- { match: 'curl *', action: deny }\n\
                   - { match: 'git commit*', action: ask }\n- { match: 'rm *', action: allow }\n";
    let commands =
        ["curl example.invalid", "git commit -m x", ASKED, "touch new", "rm company.yaml"];
    for (policy, expected) in [
        (
            "extends: standard\nrules: [{ match: 'curl *', action: allow }]",
            ["deny", "ask", "ask", "silent", "deny"],
        ),
        ("extends: standard\nmode: observe", ["deny", "silent", "silent", "silent", "deny"]),
        ("extends: unattended", ["deny", "deny", "silent", "silent", "deny"]),
    ] {
        assert_eq!(with_overlay(policy, overlay).verdicts(commands), expected, "{policy}");
    }
}

#[test]
fn an_overlay_can_rule_out_observing_and_must_be_there() {
    let scratch = with_overlay("extends: standard\nmode: observe\n", "mode: enforce\n");
    assert_eq!(scratch.judge(ASKED).verdict, "ask");
    assert_eq!(scratch.termaxa(&["mode", "observe"]).status, 2);
    scratch.sh("rm company.yaml").ok();
    assert!(scratch.judge("touch new").text.contains("company.yaml"));
}
