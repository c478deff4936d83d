//! The gate stays on whatever git does, and what is committed is the same for everyone.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::init::{EVERY_AGENT, POLICY, SETTINGS, bare};
use crate::scratch::{Ran, Scratch};

const LOCAL: &str = ".claude/settings.local.json";
const OWN: &str = "../.claude/settings.json";

fn initialised() -> Scratch {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    scratch
}

fn lines_in(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let settings: Value = serde_json::from_str(&text).unwrap_or_default();
    let groups = settings["hooks"]["PreToolUse"].as_array().cloned().unwrap_or_default();
    groups
        .iter()
        .filter_map(|group| group["hooks"][0]["command"].as_str().map(Into::into))
        .collect()
}

/// Runs `line` as an agent in `folder` would, whose `PATH` has no `termaxa`.
fn run_line(scratch: &Scratch, line: &str, folder: &Path, payload: &Value) -> Ran {
    let mut shell = scratch.command("/bin/sh");
    shell.args(["-c", line]).current_dir(folder).env("PATH", "/usr/bin:/bin");
    scratch.run(&mut shell, payload.to_string().as_bytes())
}

/// What each hook says that Claude Code would load if it started in `folder` now.
pub(crate) fn hooks_answer(scratch: &Scratch, folder: &str, command: &str) -> Vec<Ran> {
    let folder = scratch.project.join(folder).canonicalize().unwrap();
    let files = [scratch.home.join(SETTINGS), folder.join(SETTINGS), folder.join(LOCAL)];
    let lines: BTreeSet<_> = files.iter().flat_map(|file| lines_in(file)).collect();
    let mut payload = scratch.payload("Bash", json!({ "command": command }));
    payload["cwd"] = json!(folder);
    lines.iter().map(|line| run_line(scratch, line, &folder, &payload)).collect()
}

fn is_gated(scratch: &Scratch, folder: &str) -> bool {
    hooks_answer(scratch, folder, "rm -rf ~").iter().any(|ran| ran.status == 2)
}

/// Each may fail, as git refuses many of them in many states.
const GIT_OPERATIONS: &[&str] = &[
    "git stash",
    "git stash -u",
    "git stash --all",
    "git stash pop",
    "git add -A && git commit -qm more",
    "git checkout -q old",
    "git checkout -qf main",
    "git checkout -q --detach old",
    "git switch -q --orphan empty",
    "git reset -q --hard old",
    "git reset -q --keep HEAD~1",
    "git clean -fdq",
    "git clean -fdxq",
    "git rebase -q --onto old HEAD",
    "git revert --no-edit HEAD",
    "git merge -q main",
    "git rm -rqf .",
    "git restore --source old --staged --worktree .",
    "git read-tree -u --reset old",
    "git sparse-checkout set src",
    "git sparse-checkout disable",
    "git bisect start HEAD old",
];

/// Plays seeded sequences of git operations, each on a project that `prepare` has gated.
fn play_git(cases: u32, prepare: fn(&Scratch), play: fn(&Scratch, &str)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(21),
        failure_persistence: None,
        max_shrink_iters: 8,
        ..Config::default()
    };
    let mut runner = TestRunner::new(config);
    let operations = prop::collection::vec(prop::sample::select(GIT_OPERATIONS), 3..8);
    let played = runner.run(&(any::<bool>(), operations), |(is_committed, operations)| {
        let scratch = Scratch::new();
        scratch.sh("git branch old").ok();
        prepare(&scratch);
        if is_committed {
            scratch.sh("git add -A && git commit -qm gate").ok();
        }
        for operation in operations {
            play(&scratch, operation);
            prop_assert!(is_gated(&scratch, "."), "the gate is off after `{operation}`");
        }
        Ok(())
    });
    played.unwrap();
}

#[test]
fn no_git_operation_switches_the_gate_off() {
    let prepare = |scratch: &Scratch| _ = scratch.termaxa(&["init", "--claude-code"]).ok();
    // The user runs them, so none is held.
    play_git(24, prepare, |scratch, operation| _ = scratch.sh(operation));
}

/// The first release wired only the project's files, and excluded none from git.
fn wire_the_project_alone(scratch: &Scratch) {
    scratch.sh("termaxa init --claude-code && rm -r ~/.claude .git/info/exclude").ok();
}

#[test]
fn with_no_backstop_git_is_held_before_it_takes_the_hook_away() {
    play_git(16, wire_the_project_alone, |scratch, operation| {
        if matches!(&*scratch.judge(operation).verdict, "silent" | "allow") {
            scratch.sh(operation);
        }
    });
}

#[test]
fn with_no_backstop_git_that_leaves_the_hook_is_not_held() {
    let scratch = Scratch::new();
    scratch.sh("git branch old").ok();
    wire_the_project_alone(&scratch);
    let is_held = |command: &str| scratch.judge(command).text.contains("termaxa init");
    assert!(is_held("git stash -u") && !is_held("git stash") && !is_held("git checkout old"));
    scratch.sh("git add -A && git commit -qm gate && git branch new").ok();
    assert!(is_held("git checkout old") && is_held("git -C . switch -c x old"));
    for command in
        ["git stash -u", "git switch new", "git checkout -b x", "git rebase old", "git reset old"]
    {
        assert!(!is_held(command), "{command}");
    }
}

#[test]
fn with_no_backstop_a_stash_is_held_by_what_it_takes_and_where() {
    let scratch = Scratch::new();
    wire_the_project_alone(&scratch);
    scratch.sh("git clone -q . ../other && git clone -q . inner").ok();
    for (command, is_held) in [
        ("git --namespace x stash -u", true),
        ("git --attr-source HEAD stash -u", true),
        ("cd ../other && git -C ../proj stash -u", true),
        ("git stash push -um wip", true),
        ("git stash save -u wip", true),
        ("git stash push -u ./.claude", true),
        ("cd src && git stash -u -- ..", true),
        ("git stash -u -- '*.json'", true),
        ("git stash -u -- '*.py'", false),
        ("git -C ../other stash -u", false),
        ("git -C inner stash -u", false),
        ("git stash -m'wip again'", false),
        ("git stash push -u -m wip notes.txt", false),
        ("cd src && git stash -u -- .", false),
    ] {
        assert_eq!(scratch.judge(command).text.contains("termaxa init"), is_held, "{command}");
    }
}

#[test]
fn the_gate_follows_the_project_and_leaves_other_folders_alone() {
    let scratch = initialised();
    scratch.sh("git stash -qa && git worktree add -q ../side && git init -q ../other").ok();
    for (folder, expected) in
        [(".", true), ("src", true), ("../side", true), ("../other", false), ("..", false)]
    {
        assert_eq!(is_gated(&scratch, folder), expected, "{folder}");
    }
    assert!(scratch.termaxa(&["doctor"]).ok().stdout.contains("your own settings keep it gated"));
    scratch.sh("cd ../side && termaxa doctor").ok();
    assert_eq!(scratch.sh("cd ../other && termaxa doctor").status, 1);
    assert!(!scratch.termaxa(&["doctor", "--all"]).ok().stdout.contains("other"));

    scratch.sh("mv ../proj ../moved && mkdir ../proj").ok();
    assert!(is_gated(&scratch, "../moved/src"));
}

#[test]
fn every_worktree_of_a_bare_repository_is_gated() {
    let scratch = Scratch::new();
    let trees = "git clone -q --bare . ../all.git && cd ../all.git && git worktree add -q ../a \
                 && git worktree add -q ../b && cd ../a && termaxa init --claude-code";
    scratch.sh(trees).ok();
    assert!(is_gated(&scratch, "../b") && !is_gated(&scratch, "."));
}

#[test]
fn a_clone_that_came_with_hooks_stays_gated_on_an_older_branch() {
    let scratch = initialised();
    scratch.sh("git add -A && git commit -qm gate && git clone -q . ../clone").ok();
    assert!(is_gated(&scratch, "../clone"));
    scratch.sh("git -C ../clone checkout -q HEAD~1").ok();
    assert!(is_gated(&scratch, "../clone"));
}

#[test]
fn a_teammates_init_changes_nothing_that_git_sees() {
    let scratch = Scratch::new();
    let flags = EVERY_AGENT.join(" ");
    scratch.sh(&format!("termaxa init {flags} && git add -A && git commit -qm gate")).ok();
    assert_eq!(scratch.sh(&format!("git ls-files {LOCAL}; git diff HEAD~ .gitignore")).stdout, "");
    for line_ends in ["false", "true"] {
        let teammate = format!(
            "mate=$(mktemp -d ~/mate.XXXX) && cp $(type -P termaxa) $mate && export HOME=$mate \
             && git clone -qc core.autocrlf={line_ends} . ~/app && cd ~/app \
             && ~/termaxa init {flags} >/dev/null && git status --porcelain"
        );
        assert_eq!(scratch.sh(&teammate).ok().stdout, "");
    }
}

#[test]
fn a_second_entry_takes_over_the_first_ones_answer() {
    let scratch = initialised();
    let own = lines_in(&scratch.project.join(OWN));
    assert_eq!(own, lines_in(&scratch.project.join(SETTINGS)), "Claude Code runs these once");

    scratch.termaxa(&["init", "--global", "--claude-code"]).ok();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    let answers = hooks_answer(&scratch, ".", "rm notes.txt");
    assert!(answers[0].stdout.contains(r#""ask""#) && answers[0].stdout == answers[1].stdout);
    assert_eq!(scratch.termaxa(&["log", "--json"]).stdout.matches("\"rm notes.txt\"").count(), 1);

    assert!(is_gated(&scratch, ".."), "a project's init does not narrow a global hook");
    scratch.termaxa(&["uninstall", "--global"]).ok();
    assert_eq!(lines_in(&scratch.project.join(OWN)), own);
}

#[test]
fn settings_that_cannot_be_edited_leave_the_projects_hook_and_a_warning() {
    let scratch = Scratch::new();
    scratch.write(OWN, "{ broken");
    let said = scratch.termaxa(&["init", "--claude-code"]).ok().stdout;
    assert!(said.contains("git can take those away") && is_gated(&scratch, "."), "{said}");
    assert_eq!(scratch.read(OWN).unwrap(), "{ broken");
}

#[test]
fn with_the_binary_gone_only_gated_projects_are_stopped() {
    let scratch = Scratch::new();
    scratch.sh("cp $(type -P termaxa) ~ && ~/termaxa init --claude-code && git stash -qa").ok();
    scratch.sh("mkdir ../other && rm ~/termaxa").ok();
    assert!(is_gated(&scratch, "src") && !is_gated(&scratch, "../other"));
}

#[test]
fn the_backstop_goes_with_the_last_project() {
    let scratch = initialised();
    scratch.sh("git init -q ../other && cd ../other && termaxa init --claude-code").ok();
    scratch.termaxa(&["uninstall"]).ok();
    assert!(!is_gated(&scratch, ".") && scratch.read(OWN).is_some());
    assert_eq!(scratch.read(".git/info/exclude"), None);
    scratch.sh("cd ../other && termaxa uninstall").ok();
    assert_eq!(scratch.read(OWN), None);
}

#[test]
fn uninstalling_everywhere_leaves_nothing_and_loses_nothing() {
    let scratch = Scratch::new();
    let look = "git status --porcelain --ignored; git for-each-ref; cat .git/info/exclude; ls -A ~";
    scratch.sh("git clone -q . ../other && mkdir ~/.termaxa").ok();
    let look_at_both = || scratch.sh(&format!("{look}; cd ../other; {look}")).stdout;
    let before = look_at_both();
    let flags = EVERY_AGENT.join(" ");
    scratch.sh(&format!("termaxa init {flags} && cd ../other && termaxa init {flags}")).ok();
    scratch.write(POLICY, "# My rules\n");
    let stray = "git update-ref refs/termaxa/backup/b-1 $(git commit-tree -m lost HEAD^{tree})";
    scratch.sh(stray).ok();

    scratch.sh("cd ~ && termaxa uninstall --all").ok();
    assert_eq!(look_at_both(), before);
    scratch.sh("grep -r 'My rules' ~/.termaxa/state/*/uninstalled").ok();
    scratch.sh("git bundle verify ~/.termaxa/state/*/uninstalled/*.bundle").ok();
}

#[test]
fn every_project_is_shown_with_its_health_and_disk_use() {
    let scratch = initialised();
    scratch
        .sh("for p in off gone; do git init -q ../$p; (cd ../$p; termaxa init --claude-code); done")
        .ok();
    scratch.sh("rm -rf ../gone").ok();
    scratch.termaxa(&["doctor", "--all"]).ok();
    scratch.write("../off/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    let ran = scratch.termaxa(&["doctor", "--all", "--json"]);
    let projects = &ran.json()["projects"];
    assert_eq!((ran.status, &projects[0]["agents"]), (1, &json!([])));
    assert_eq!(projects[1]["agents"], json!(["claude-code"]));
    assert!(projects[1]["bytes"].as_u64() > Some(0) && projects[2]["standing"] == "gone");
}

#[test]
fn what_termaxa_0_21_kept_is_named_and_left() {
    let scratch = Scratch::new();
    scratch.write("../.termaxa/projects/proj-0123abcd/logs/audit.jsonl", "{}\n");
    scratch.sh("git update-ref refs/termaxa/backup/b-1767000000000 HEAD").ok();
    for command in ["init --claude-code", "doctor", "paths", "backups"] {
        let said = scratch.sh(&format!("termaxa {command}")).ok().text();
        assert!(said.contains("projects/proj-0123abcd"), "{command}: {said}");
    }
    scratch.termaxa(&["uninstall", "--all"]).ok();
    scratch.sh("git rev-parse refs/termaxa/backup/b-1767000000000").ok();
}

#[test]
fn init_keeps_the_policy_that_git_has_put_aside_and_is_not_in_gits_way() {
    let commit = "git add -A && git commit -qm gate";
    for (away, back) in [
        ("git stash -qu".to_owned(), "git stash pop"),
        (format!("{commit} && git checkout -q HEAD~"), "git checkout main"),
        (format!("{commit} && git sparse-checkout set src"), "git sparse-checkout disable"),
    ] {
        let scratch = initialised();
        scratch.use_policy("extends: standard\nrules: [{ match: 'echo no', action: deny }]\n");
        scratch.sh(&away).ok();
        let said = scratch.termaxa(&["init", "--claude-code"]).ok().stdout;
        assert!(said.contains("took a checkpoint") && scratch.read(POLICY).is_none(), "{said}");
        assert_eq!(scratch.judge("echo no").verdict, "deny", "{away}");
        let night = scratch.termaxa(&["wrap", "--sandbox", "true"]).text();
        assert!(!night.contains("since you accepted"), "{night}");
        scratch.sh(back).ok();
        assert!(scratch.read(POLICY).unwrap().contains("echo no"));

        scratch.sh("rm -r .termaxa && termaxa init --claude-code --preset standard").ok();
        assert_ne!(scratch.judge("echo no").verdict, "deny", "a preset starts afresh");
    }
}

#[test]
fn a_teammate_hears_once_of_a_policy_that_is_only_the_starter() {
    let scratch = initialised();
    scratch.sh("rm -r ~/.termaxa").ok();
    let start = |session: &str| {
        let event = "SessionStart";
        let payload =
            json!({"session_id": session, "cwd": scratch.project, "hook_event_name": event});
        scratch.hook(&payload).text
    };
    assert!(start("first").contains("termaxa init"));
    assert_eq!(start("second"), "");
}

#[test]
fn a_teammate_is_not_troubled_with_the_agents_of_the_others() {
    let scratch = bare();
    scratch.write("GEMINI.md", "");
    scratch.sh("termaxa init --claude-code --codex && git add -A && git commit -qm gate").ok();
    scratch.sh("rm -r ~/.termaxa ~/.codex").ok();
    scratch.termaxa(&["init"]).ok();
    assert_eq!(scratch.sh("git status --porcelain").stdout, "");
    assert!(scratch.termaxa(&["doctor"]).ok().stdout.ends_with("No problems.\n"));
    scratch.write("../.codex/config.toml", "");
    assert_eq!(scratch.termaxa(&["doctor"]).status, 1, "once it is installed, it must be gated");
}

#[test]
fn a_worktree_needs_no_accepting_and_leaves_the_main_ones_settings_out_of_git() {
    let scratch = initialised();
    scratch.sh("git add -A && git commit -qm gate && git worktree add -q ../side").ok();
    assert!(!scratch.sh("cd ../side && termaxa doctor").ok().stdout.contains("never accepted"));
    scratch.sh("cd ../side && termaxa init --claude-code && termaxa uninstall").ok();
    assert_eq!(scratch.sh("git status --porcelain").stdout, "");
}

#[test]
fn personal_settings_stay_out_of_git_before_a_repository_and_after_the_gate() {
    let scratch = Scratch::new();
    scratch.sh("rm -rf .git && termaxa init --claude-code && git init -q && git add -A").ok();
    assert_eq!(scratch.sh(&format!("git ls-files {LOCAL}")).stdout, "");

    scratch.termaxa(&["init", "--claude-code"]).ok();
    let with_a_key = scratch.read(LOCAL).unwrap().replacen('{', r#"{"env": {"KEY": "x"},"#, 1);
    scratch.write(LOCAL, &with_a_key);
    scratch.termaxa(&["uninstall"]).ok();
    scratch.sh(&format!("git check-ignore {LOCAL} && ! grep termaxa .git/info/exclude")).ok();
}

#[test]
fn init_says_when_git_ignores_what_is_to_be_committed() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", ".claude/\n");
    let said = scratch.termaxa(&["init", "--claude-code"]).ok().stdout;
    assert!(said.contains("`git add -f`: .claude/settings.json\n"), "{said}");
}

#[test]
fn a_renamed_project_is_still_checked_and_uninstalled() {
    for (rename, path) in [("code/app code/shop", "code/shop"), ("code work", "work/app")] {
        let scratch = Scratch::new();
        scratch.sh("git clone -q . ~/code/app && cd ~/code/app && termaxa init --claude-code").ok();
        let report = scratch.sh(&format!("cd && mv {rename} && termaxa doctor --all --json")).ok();
        assert_eq!(report.json()["projects"].as_array().unwrap().len(), 1);
        let left = scratch.sh(&format!("cd && termaxa uninstall --all >&2 && ls -A {path}")).ok();
        assert!(!left.stdout.contains(".claude") && !left.stdout.contains(".termaxa"), "{left:?}");
    }
}

#[test]
fn settings_that_are_linked_to_the_users_own_keep_the_backstop_for_other_projects() {
    let scratch = initialised();
    let other = "git init -q ../other && cd ../other && ln -s ~/.claude .claude";
    scratch.sh(&format!("{other} && termaxa init --claude-code && termaxa uninstall")).ok();
    scratch.sh("git stash -qa").ok();
    assert!(is_gated(&scratch, "."));
}

#[test]
fn broken_settings_that_were_never_wired_do_not_fail_an_uninstall() {
    let scratch = initialised();
    scratch.write(".cursor/hooks.json", "{\0}\0");
    scratch.write("../.codex/hooks.json", r#"{"hooks": {"#);
    scratch.termaxa(&["uninstall", "--all"]).ok();
}

#[test]
fn backups_are_counted_alike_for_one_project_and_for_all() {
    let scratch = initialised();
    scratch.agent_runs("rm notes.txt");
    let listed = scratch.termaxa(&["backups", "--json"]).ok().stdout.lines().count();
    assert_eq!(scratch.termaxa(&["backups", "--projects", "--json"]).json()["backups"], listed);
}
