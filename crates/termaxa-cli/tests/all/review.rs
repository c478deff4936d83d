//! The review of a change to the policy, and the action that runs it.

use serde_json::json;

use crate::scratch::{Ran, Scratch};

const SCRIPT: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../.github/actions/review-policy/review.sh");
const POLICY: &str = ".termaxa/policy.yaml";
const BASELINE: &str = "\
rules:
  - { name: machine, effect: change, place: system, action: deny, floor: true }
  - { name: pushes, effect: push, action: deny }
  - { name: reads, effect: [nothing, read], action: allow }
";

fn with_committed_policy() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(POLICY, BASELINE);
    scratch.sh("git add .termaxa && git commit -qm policy").ok();
    scratch
}

fn run_action(scratch: &Scratch, transcripts: &str) -> Ran {
    let mut command = scratch.command("bash");
    command.arg(SCRIPT).envs([("BASE", "HEAD"), ("TRANSCRIPTS", transcripts)]);
    command.envs([("GITHUB_STEP_SUMMARY", "summary.md"), ("JUNIT", "out.xml")]);
    scratch.run(&mut command, b"")
}

#[test]
fn the_action_fails_only_a_loosening() {
    let scratch = with_committed_policy();
    run_action(&scratch, "").ok();

    scratch.write(POLICY, &BASELINE.replace("effect: push", "effect: [push, network]"));
    assert!(
        run_action(&scratch, "")
            .ok()
            .stdout
            .contains("\n::notice file=.termaxa/policy.yaml,line=3,")
    );

    scratch.write(POLICY, &BASELINE.replace(", floor: true", ""));
    let ran = run_action(&scratch, "");
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(ran.stdout.contains("\n::error file=.termaxa/policy.yaml,line=2,"), "{ran:?}");
    assert!(scratch.read("summary.md").unwrap().contains("**looser**"));
    assert!(scratch.read("out.xml").unwrap().contains("<failure message=\"deny by the floor rule"));
}

#[test]
fn the_action_reviews_a_policy_that_is_removed_wrong_or_repaired() {
    let scratch = with_committed_policy();
    scratch.sh("rm -r .termaxa").ok();
    assert_eq!(run_action(&scratch, "").status, 1, "the starter only asks about a push");
    scratch.write(POLICY, &BASELINE.replace("name: pushes,", "name: pushes, examples: [ls],"));
    assert_eq!(run_action(&scratch, "").status, 1, "the example is wrong");

    scratch.write(POLICY, "default: dney\n");
    assert_eq!(run_action(&scratch, "").status, 2);
    scratch.sh("git commit -qam broken").ok();
    scratch.write(POLICY, BASELINE);
    assert!(run_action(&scratch, "").ok().stdout.contains("::warning "));
}

#[test]
fn a_moved_step_is_shown_as_redacted_text() {
    let scratch = with_committed_policy();
    let step = "TOKEN=Zq81xK4m git push '<img src=x>|[a](b) @all\n::error::forged'";
    let command = format!("{}{step}", "echo building the thing && ".repeat(20));
    scratch.write("calls.jsonl", &json!({ "command": command }).to_string());
    scratch.write(POLICY, &BASELINE.replace("push, action: deny", "push, action: allow"));

    let log = run_action(&scratch, "calls.jsonl").text();
    let summary = scratch.read("summary.md").unwrap();
    let xml = scratch.read("out.xml").unwrap();
    assert!(
        log.contains(
            "allow by the rule `pushes`, for 1 replayed call such as: TOKEN=[redacted] git push"
        ),
        "{log}"
    );
    assert!(!log.contains("\n::error::forged"), "{log}");
    for page in [&summary, &xml] {
        assert!(page.contains("git push") && !page.contains("<img"), "{page}");
    }
    assert!(!summary.contains("](") && !summary.contains('@'), "{summary}");
    assert!(!format!("{log}{summary}{xml}").contains("Zq81"));
}

#[test]
fn a_transcript_with_nothing_readable_fails_by_name() {
    let scratch = with_committed_policy();
    scratch.write("calls/cut.jsonl", "{\"command\": \"ls\"}\n{\"comm");
    run_action(&scratch, "calls").ok();
    scratch.write("calls/pointer.jsonl", "version lfs-pointer\noid sha256:abc\nsize 123\n");
    let ran = run_action(&scratch, "calls");
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.contains("every transcript can be read: calls/pointer.jsonl\n"), "{ran:?}");
}

#[test]
fn an_export_replays_alike_and_holds_nothing_private() {
    let scratch = Scratch::new();
    let project = scratch.project.to_str().unwrap();
    let uses = [
        ("Bash", json!({"command": format!("TOKEN=Zq81xK4m rm -rf {project}/src")})),
        ("Bash", json!({"command": "ls /Users/ann/Documents"})),
        ("Bash", json!({"command": "ls /Users/ann/Documents"})),
        ("Write", json!({"file_path": "/etc/hosts", "content": "private text"})),
    ];
    let mut rows = format!(
        "{}\n",
        json!({"type": "user", "cwd": project, "message": {"content": "private prompt"}})
    );
    for (name, input) in uses {
        let block = json!({"type": "tool_use", "name": name, "input": input});
        rows += &format!(
            "{}\n",
            json!({"type": "assistant", "cwd": project, "message": {"content": [block]}})
        );
    }
    scratch.write("../.claude/projects/proj/s1.jsonl", &rows);

    scratch.termaxa(&["replay", "--export", "calls.jsonl"]).ok();
    let export = scratch.read("calls.jsonl").unwrap();
    for private in ["Zq81", "private", "ann", scratch.home.to_str().unwrap()] {
        assert!(!export.contains(private), "{export}");
    }
    let json = scratch.termaxa(&["replay", "calls.jsonl", "--json"]).ok().json();
    assert_eq!(
        [&json["calls"], &json["allow"], &json["deny"], &json["tools"]["deny"]],
        [2, 1, 1, 1],
        "{export}"
    );

    let over_a_transcript =
        scratch.termaxa(&["replay", "--export", "../.claude/projects/proj/s1.jsonl"]);
    assert_eq!(over_a_transcript.status, 2);
}
