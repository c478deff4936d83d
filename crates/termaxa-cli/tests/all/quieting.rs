//! The ways to be asked less: `allow`, a short policy, and `auto_approve`.

use serde_json::json;
use termaxa_policy::{POLICY_PATH, Preset};

use crate::scratch::Scratch;

#[test]
fn an_ask_is_a_few_short_lines() {
    let scratch = Scratch::new();
    let asks = ["rm notes.txt", "gh pr merge 7"].map(|line| scratch.judge(line).text);
    insta::assert_snapshot!(scratch.steady(&asks.join("\n\n")));
}

#[test]
fn allow_turns_the_last_ask_into_a_rule_for_that_alone() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    scratch.judge("rm -r drafts && gh pr merge 7");
    assert_eq!(scratch.termaxa(&["allow", "--yes"]).status, 2, "it needs a terminal");
    assert_eq!(scratch.at_terminal(&["allow"], "n\n").status, 1);
    assert!(scratch.at_terminal(&["allow"], "y\n").ok().stdout.contains("gh pr merge 7"));
    let lines =
        ["gh pr merge 7", "rm -r drafts", "gh pr merge 8", "rm -rf drafts", "termaxa allow"];
    assert_eq!(scratch.verdicts(lines), ["allow", "silent", "ask", "deny", "deny"]);
    scratch.termaxa(&["policy", "check"]).ok();
}

#[test]
fn allow_writes_paths_that_hold_in_another_worktree_and_name_nobody() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    let line = "rm -r drafts && echo x >> ~/todo.md && frob --in=$HOME/a ~/b";
    scratch.judge(line);
    scratch.at_terminal(&["allow", "-y"], "").ok();
    let policy = scratch.read(POLICY_PATH).unwrap();
    for written in [r#""./drafts""#, r#""~/todo.md""#, "frob --in=~/a ~/b"] {
        assert!(policy.contains(written), "{policy}");
    }
    scratch.sh("git worktree add -q ../fix && git worktree add -q trees/inner").ok();
    for top in ["../fix", "trees/inner", "src"] {
        scratch.write(&format!("{top}/drafts/a.md"), "the only copy");
    }
    let lines = ["rm -r ../fix/drafts", "rm -r trees/inner/drafts", "rm -r src/drafts"];
    assert_eq!(scratch.verdicts(lines), ["silent", "silent", "ask"]);

    let shown = scratch.at_terminal(&["allow", "--user", "-y"], "").ok().stdout;
    assert!(shown.contains(r#"match_path: "~/"#), "{shown}");
}

#[test]
fn allow_spells_a_commands_full_path_from_the_projects_top() {
    let scratch = Scratch::with_policy(
        "extends: standard\nrules:\n  - {match: 'twiddle .*', action: allow}\n",
    );
    let top = scratch.project.display();
    let line = format!("frob {top}/src --in={top} ~/b");
    scratch.judge(&line);
    let shown = scratch.at_terminal(&["allow", "--user"], "n\n").stdout;
    assert!(shown.contains(r#"match: "frob ~/"#), "{shown}");
    let shown = scratch.at_terminal(&["allow", "-y"], "").ok().stdout;
    assert!(shown.contains(r#"match: "frob ./src --in=. ~/b""#), "{shown}");
    assert_ne!(scratch.judge(&line).verdict, "ask");
    for other in [format!("frob {top}-old/src --in={top} ~/b"), format!("twiddle {top}/src")] {
        assert_eq!(scratch.judge(&other).verdict, "ask", "{other}");
    }
}

#[test]
fn allow_asks_for_quotes_around_a_pattern() {
    let ran = Scratch::new().at_terminal(&["allow", "-y", "gh", "pr", "merge"], "");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("in quotes"), "{}", ran.stderr);
}

#[test]
fn allow_takes_the_rule_that_replay_suggests_for_similar_calls() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    scratch.judge("gh pr merge 7");
    assert!(scratch.at_terminal(&["allow"], "n\n").stdout.contains("--similar"));
    scratch.at_terminal(&["allow", "--similar", "-y"], "").ok();
    assert_eq!(scratch.verdicts(["gh pr merge 8", "rm notes.txt"]), ["allow", "ask"]);
    assert_eq!(scratch.at_terminal(&["allow", "--similar", "-y"], "").status, 2, "it is a loss");
}

#[test]
fn allow_takes_a_file_tools_ask_or_a_pattern_for_every_project() {
    let scratch = Scratch::new();
    let write = || {
        let input = json!({ "file_path": scratch.home.join("todo.md"), "content": "" });
        scratch.hook(&scratch.payload("Write", input)).verdict
    };
    assert_eq!(write(), "ask");
    scratch.at_terminal(&["allow", "--user", "-y"], "").ok();
    assert_eq!(write(), "silent");

    scratch.at_terminal(&["allow", "--user", "-y", "git push*"], "").ok();
    let lines = ["git push origin main", "git push origin x:main", "git push --force"];
    assert_eq!(scratch.verdicts(lines), ["silent", "ask", "deny"]);
    assert_eq!(scratch.at_terminal(&["allow", "-y", "*"], "").status, 2);
}

#[test]
fn allow_writes_no_rule_that_an_overlay_would_overrule() {
    let mut scratch = Scratch::new();
    scratch.write("../company.yaml", "rules: [{match: 'gh pr merge*', action: ask}]");
    let overlay = scratch.home.join("company.yaml").display().to_string();
    scratch.env.push(("TERMAXA_POLICY_OVERLAY".into(), overlay));
    scratch.judge("gh pr merge 7");
    assert_eq!(scratch.at_terminal(&["allow", "-y"], "").status, 2);
}

#[test]
fn allow_accepts_no_other_edit_along_with_its_own() {
    let scratch = Scratch::with_policy("extends: standard\n");
    scratch.write(POLICY_PATH, "default: allow\n");
    assert_eq!(scratch.at_terminal(&["allow", "-y", "frob*"], "").status, 2);
    assert_eq!(scratch.judge("twiddle").verdict, "ask");
}

#[test]
fn a_full_copy_keeps_its_meaning_until_it_is_upgraded() {
    let own = "rules:\n  # Ours.\n  - { match: \"frob*\", action: deny }\n\n";
    let copy = Preset::Standard.text().replacen("rules:\n", own, 1) + "\nask_once: false\n";
    let scratch = Scratch::with_policy(&copy);
    scratch
        .write("../.termaxa/user-policy.yaml", "rules: [{match: 'gh pr merge*', action: allow}]");
    assert_eq!(scratch.verdicts(["frob", "gh pr merge 7"]), ["deny", "ask"]);
    assert!(scratch.termaxa(&["policy", "check"]).stdout.contains("termaxa policy upgrade"));

    scratch.at_terminal(&["policy", "upgrade"], "y\n").ok();
    let short = scratch.read(POLICY_PATH).unwrap();
    assert!(short.contains("# Ours.") && short.contains("ask_once: false"), "{short}");
    assert!(short.lines().count() < 25, "{short}");
    assert_eq!(scratch.verdicts(["frob", "gh pr merge 7"]), ["deny", "allow"]);
    let shown = scratch.termaxa(&["policy", "show"]).ok().stdout;
    assert!(
        ["frob*", "no-way-back", "gh pr merge*"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

#[test]
fn each_preset_as_the_first_release_wrote_it_can_be_upgraded() {
    for preset in Preset::ALL {
        let name = preset.name();
        let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/presets-1");
        let copy = std::fs::read_to_string(format!("{samples}/{name}.yaml")).unwrap();
        let scratch = Scratch::with_policy(&copy);
        scratch.at_terminal(&["policy", "upgrade"], "y\n").ok();
        let short = scratch.read(POLICY_PATH).unwrap();
        assert!(short.contains(&format!("extends: {name}")), "{short}");
    }
}

#[test]
fn auto_approve_covers_only_local_insured_work() {
    let scratch = Scratch::new();
    assert_eq!(scratch.judge("cargo test").verdict, "silent");
    scratch.termaxa(&["init", "--auto-approve"]).ok();
    for line in ["cargo test 2>&1 | tail", "git add . && git commit -m x", "echo x >> src/main.py"]
    {
        assert_eq!(scratch.judge(line).verdict, "allow", "{line}");
    }
    for line in [
        "npm install left-pad",
        "cargo test && curl https://example.invalid",
        "cd /tmp && make",
        "python3 -c 'import frob; frob.go()'",
        "export PATH=/tmp; cargo test",
        "echo x >> .github/workflows/ci.yml",
        "cat .env",
        "workmux add cart",
    ] {
        assert_eq!(scratch.judge(line).verdict, "silent", "{line}");
    }
}

#[test]
fn a_wildcard_carries_no_push_to_another_branch() {
    let scratch = Scratch::with_policy(
        "extends: standard\nrules: [{match: 'git push origin feature/*', action: allow}]",
    );
    assert_eq!(scratch.judge("git push -u origin feature/x").verdict, "allow");
    for rest in [":main", ":stem", " main", " --tags", " --all", " \"$OTHER\""] {
        assert_eq!(
            scratch.judge(&format!("git push origin feature/x{rest}")).verdict,
            "ask",
            "{rest}"
        );
    }
}

#[test]
fn a_short_policy_keeps_its_presets_floor_and_settings() {
    let scratch = Scratch::with_policy(
        "extends: unattended\npermissions: {grant: [system]}\nrules: [{effect: wipe, action: allow}]",
    );
    scratch.sh("git remote add origin ~/origin.git").ok();
    let lines = ["pkill frob", "terraform destroy", "git push origin cart", "gh pr create --fill"];
    assert_eq!(scratch.verdicts(lines), ["silent", "deny", "deny", "deny"]);
}
