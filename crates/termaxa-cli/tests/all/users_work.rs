//! What the user does during and after a turn stays, and what a restore takes from them is named.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::scratch::{Scratch, can_run};
use crate::timeline::{files, prompt, shown, tell, turn};

const COMMIT: &str = "user: echo m > m; git add m; git commit -qm mine";

/// A call that the gate takes for a read, and that does what `script` does.
pub(crate) fn misread(scratch: &Scratch, script: &str) {
    let payload = scratch.payload("Bash", json!({ "command": "ls" }));
    scratch.hook(&payload);
    scratch.sh(script).ok();
    scratch.post(payload);
}

#[test]
fn an_edit_through_another_name_of_a_file_stays() {
    let edit = "user: sed s/5/mine/ b > ../copy; cat ../copy > b";
    for (steps, after) in [
        (&["echo x >> a", edit, "echo y >> a"][..], "1 2 3 4 mine 6 7 8 9"),
        (&["echo x >> a", edit, "rm a"], "1 2 3 4 mine 6 7 8 9"),
        (&["touch z", edit, "rm a"], "1 2 3 4 mine 6 7 8 9"),
        (&["touch z", edit, "ln a c"], "1 2 3 4 mine 6 7 8 9"),
        (&["echo x >> a", "rm a"], "1 2 3 4 5 6 7 8 9"),
    ] {
        let scratch = Scratch::new();
        scratch.sh("seq 9 > a; ln a b").ok();
        turn(&scratch, "Edit", steps);
        scratch.termaxa(&["undo", "--since", "1h", "--yes"]).ok();
        let both = scratch.sh("xargs < a; xargs < b").stdout;
        assert_eq!(both, format!("{after}\n{after}\n"), "{steps:?}");
    }
}

#[test]
fn work_in_git_between_two_calls_is_the_users() {
    let look =
        "git log --format=%s; git status -s --untracked-files=no; git tag; git stash list | wc -l";
    for (steps, after) in [
        (&["touch a.py", COMMIT, "git status", "touch b.py"][..], "mine first 0"),
        (&["touch a.py", COMMIT, "git add a.py; git commit -qm agent"], "mine first 0"),
        (&["touch a.py", COMMIT], "mine first 0"),
        (
            &["touch a.py", "user: git add notes.txt; git tag v1", "git status"],
            "first A notes.txt v1 0",
        ),
        (&["touch a.py", "user: echo x >> README.md; git stash -q", "ls"], "first 1"),
        (&["touch a.py", "user: git rm -qr src; git commit -qm mine", "ls"], "mine first 0"),
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Add", steps);
        let had_sources = scratch.project.join("src").exists();
        scratch.termaxa(&["undo", "--turn", "--force", "--yes"]).ok();
        assert_eq!(scratch.sh(&format!("({look}) | xargs")).stdout.trim(), after, "{steps:?}");
        assert_eq!(files(&scratch), "*.py");
        assert_eq!(scratch.project.join("src").exists(), had_sources);
        assert!(shown(&scratch, "status").starts_with("No change by an agent"), "{steps:?}");
    }
}

#[test]
fn a_commit_during_a_call_that_was_taken_for_a_read_is_the_agents() {
    let scratch = Scratch::new();
    prompt(&scratch, "Look");
    scratch.agent_runs("echo 1 > a.py; git add a.py; git commit -qm seen");
    misread(&scratch, "sleep 0.03; echo 2 > a.py; git commit -qam unseen");
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    let look = scratch.sh("git log --format=%s; git status -s --untracked-files=no");
    assert_eq!(look.stdout, "first\n");
}

#[test]
fn such_a_commit_is_kept_and_named_if_the_user_has_committed_too() {
    let scratch = Scratch::new();
    prompt(&scratch, "Look");
    misread(&scratch, "git commit -q --allow-empty -m unseen");
    scratch.sh("sleep 0.03; git commit -q --allow-empty -m mine").ok();
    let said = shown(&scratch, "undo --turn --yes");
    assert!(said.contains("may be later work") && said.ends_with("exit 1"), "{said}");
}

#[test]
fn a_commit_that_a_later_call_of_the_turn_took_away_comes_back() {
    let agent = "touch a.py; git add a.py; git commit -qm agent";
    let on_branch = "user: git switch -q w; git commit -q --allow-empty -m mine; git switch -q -";
    for steps in [
        [agent, COMMIT, "git reset -q --hard HEAD~1"],
        [agent, COMMIT, "git reset -q --hard HEAD~2"],
        ["git branch w", on_branch, "git branch -qD w"],
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Tidy", &steps);
        let said = shown(&scratch, "undo --turn --yes");
        assert!(said.contains("goes back only to") && said.ends_with("exit 1"), "{said}");
        let titles = || scratch.sh("git log --branches --format=%s").stdout;
        assert!(titles().contains("mine"), "{steps:?}");
        scratch.termaxa(&["undo", "--turn", "--force", "--yes"]).ok();
        assert_eq!(titles(), "first\n", "{steps:?}");
    }
}

#[test]
fn a_commit_while_the_agents_own_question_waits_is_the_users() {
    let scratch = Scratch::new();
    prompt(&scratch, "Commit");
    let command = "touch a.py; git add a.py; git commit -qm agent";
    let mut payload = scratch.payload("Bash", json!({ "command": command }));
    scratch.hook(&payload);
    scratch.sh(&COMMIT["user:".len()..]).ok();
    thread::sleep(Duration::from_millis(6200));
    scratch.sh(command).ok();
    payload["duration_ms"] = 100.into();
    scratch.post(payload);
    tell(&scratch, "Stop", &json!({}));
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    let look = scratch.sh("git log --format=%s; git status -s --untracked-files=no; ls m *.py");
    assert_eq!(look.stdout, "mine\nfirst\nm\n");
}

#[test]
fn an_edit_that_a_later_call_destroyed_comes_back_as_the_conflict() {
    for last in ["rm a.py", "mv a.py b.py", "echo c > a.py"] {
        let scratch = Scratch::new();
        turn(&scratch, "Add", &["echo a > a.py", "user: echo mine >> a.py", last]);
        assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1, "{last}");
        assert_eq!(files(&scratch), "a.py", "{last}");
        assert_eq!(scratch.read("a.py").unwrap(), "a\nmine\n", "{last}");
        scratch.termaxa(&["undo", "--turn", "--force", "--yes"]).ok();
        assert_eq!(files(&scratch), "*.py", "{last}");
    }
}

#[test]
fn a_file_from_outside_the_backup_survives_whatever_later_calls_did_to_it() {
    for last in ["mv thesis.md paper.md", "rm thesis.md"] {
        let scratch = Scratch::new();
        scratch.sh("echo only > ../thesis.md; sleep 0.05").ok();
        prompt(&scratch, "Fetch");
        let payload = scratch.payload("Bash", json!({ "command": "make" }));
        scratch.hook(&payload);
        scratch.sh("mv ../thesis.md .").ok();
        scratch.post(payload);
        scratch.agent_runs(last);
        assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1, "{last}");
        assert_eq!(scratch.read("thesis.md").unwrap(), "only\n", "{last}");
    }
}

#[test]
fn status_lists_the_users_work_that_a_restore_was_forced_over() {
    for restore in ["undo --force", "undo --turn --force", "restore . --at start", "ripcord pull"] {
        let scratch = Scratch::new();
        scratch.termaxa(&["checkpoint", "start"]).ok();
        turn(&scratch, "Edit", &["echo agent | tee a.py > README.md"]);
        scratch.write("README.md", "mine\n");
        scratch.sh(&format!("termaxa {restore} --yes")).ok();
        let status = shown(&scratch, "status");
        assert!(status.contains("replaced   README.md") && !status.contains("a.py"), "{status}");
        scratch.sh("termaxa status | grep -o 'termaxa restore.*' | sed 's/$/ -y/' | bash").ok();
        assert_eq!(scratch.read("README.md").unwrap(), "mine\n", "{restore}");
        assert!(!shown(&scratch, "status").contains("Only in a backup"), "{restore}");
    }
}

#[test]
fn a_path_that_was_taken_back_by_name_is_the_users_again() {
    for rest in ["undo", "undo --turn", "undo --turn --force"] {
        let scratch = Scratch::new();
        turn(&scratch, "Tidy", &["rm notes.txt; touch a.py"]);
        scratch.sh("termaxa undo notes.txt --yes; echo mine > notes.txt").ok();
        scratch.sh(&format!("termaxa {rest} --yes")).ok();
        assert_eq!(scratch.sh("cat notes.txt; echo *.py").stdout, "mine\n*.py\n", "{rest}");
    }
}

#[test]
fn an_edit_to_the_next_line_stays_even_when_the_rest_of_the_undo_is_forced() {
    let scratch = Scratch::new();
    scratch.sh("seq 4 > page").ok();
    turn(&scratch, "Edit", &["echo agent > README.md; printf '1\\nagent\\n3\\n4\\n' > page"]);
    scratch.sh("echo mine > README.md; printf '1\\nagent\\nmine\\n4\\n' > page").ok();
    assert_eq!(scratch.termaxa(&["undo", "--yes"]).status, 1);
    scratch.termaxa(&["undo", "--force", "--yes"]).ok();
    assert_eq!(scratch.sh("cat README.md page | xargs").stdout, "# Shop 1 2 mine 4\n");
}

#[test]
fn rows_that_a_later_call_of_the_turn_took_away_come_back() {
    let scratch = Scratch::new();
    if !can_run(scratch.sh("sqlite3 -version").status == 0, "sqlite3") {
        return;
    }
    let sql = |statement: &str| format!("sqlite3 ../app.db '{statement}'");
    scratch.sh(&sql("create table t(x); insert into t values(1)")).ok();
    let mine = format!("user: {}", sql("update t set x=7"));
    turn(&scratch, "Try", &[&sql("update t set x=2"), &mine, &sql("update t set x=1")]);
    assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1);
    assert_eq!(scratch.sh(&sql("select x from t")).stdout, "7\n");
    scratch.termaxa(&["undo", "--turn", "--force", "--yes"]).ok();
    assert_eq!(scratch.sh(&sql("select x from t")).stdout, "1\n");
}

#[test]
fn a_rule_that_the_user_adds_while_an_ask_waits_stays() {
    for (command, reports_its_end) in
        [("gh pr merge 7", true), ("gh pr merge 7; ./tidy", true), ("gh pr merge 7; ./tidy", false)]
    {
        let scratch = Scratch::new();
        scratch.termaxa(&["init"]).ok();
        prompt(&scratch, "Merge");
        scratch.agent_runs("touch a.py");
        let payload = scratch.payload("Bash", json!({ "command": command }));
        scratch.hook(&payload);
        scratch.at_terminal(&["allow", "gh pr merge*", "--yes"], "").ok();
        if reports_its_end {
            scratch.post(payload);
        }
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        assert_eq!(files(&scratch), "*.py");
        assert!(
            scratch.read(".termaxa/policy.yaml").unwrap().contains("gh pr merge*"),
            "{command}"
        );
    }
}

#[test]
fn a_file_that_the_user_puts_in_a_file_tools_new_folder_stays() {
    for reports_its_end in [true, false] {
        let scratch = Scratch::new();
        prompt(&scratch, "Add a package");
        let file = scratch.project.join("pkg/a.py");
        let payload = scratch.payload("Write", json!({ "file_path": file, "content": "a" }));
        scratch.hook(&payload);
        scratch.write("pkg/a.py", "a");
        if reports_its_end {
            scratch.post(payload);
        }
        scratch.sh("sleep 0.03; echo mine > pkg/mine.py").ok();
        let status = scratch.termaxa(&["undo", "--turn", "--yes"]).status;
        assert_eq!(status == 0, reports_its_end);
        assert_eq!(scratch.sh("ls pkg").stdout, "mine.py\n");
    }
}

#[test]
fn what_the_users_own_build_or_tests_wrote_again_is_no_conflict() {
    let program = r"printf '\177ELF\0%s' $$ > app";
    for (agents, users, status) in [
        ("echo 1 > .coverage", "echo 2 > .coverage", 0),
        ("echo 1 > main.o", "echo 2 > main.o", 0),
        (program, program, 0),
        ("echo 1 >> test.log", "echo 2 >> test.log", 0),
        ("echo a longer line > test.log", "echo 2 >> test.log", 1),
        ("echo 1 > app", "echo 2 > app", 1),
        ("echo 1 >> unignored.log", "echo 2 >> unignored.log", 1),
        ("echo 1 > .env", "echo 2 > .env", 1),
    ] {
        let scratch = Scratch::new();
        scratch.write(".gitignore", ".env\n.coverage\n*.o\napp\ntest.log\n");
        scratch.write("test.log", "old\n");
        turn(&scratch, "Build", &["touch a.py", agents]);
        scratch.sh(users).ok();
        assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, status, "{agents}");
        assert_eq!(files(&scratch), "*.py");
    }
}

#[test]
fn an_undo_says_that_an_edited_file_has_gone_since() {
    let scratch = Scratch::new();
    turn(&scratch, "Edit", &["echo x >> README.md"]);
    scratch.sh("mv README.md agents.md").ok();
    let said = shown(&scratch, "undo --turn --yes");
    assert!(said.contains("README.md has been deleted or renamed since"), "{said}");
    assert_eq!(scratch.sh("cat README.md agents.md").stdout, "# Shop\n# Shop\nx\n");
}

#[test]
fn a_work_tree_that_came_and_went_comes_back_only_with_the_users_work() {
    let add = "git worktree add -q --detach ../wt";
    let remove = "git worktree remove --force ../wt";
    let commit = "cd ../wt && echo x > f && git add f && git commit -qm f";
    let by_hand = format!("user: {add}");
    for (steps, is_back) in [
        (&[add, remove][..], false),
        (&["git worktree add -q -b wt ../wt", commit, remove], false),
        (&[add, "user: echo mine > ../wt/mine", remove], true),
        (&["touch b.py", &by_hand, remove], true),
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Compare", &[steps, &["touch a.py"]].concat());
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        assert_eq!(scratch.project.join("../wt").exists(), is_back, "{steps:?}");
        assert_eq!(scratch.sh("git worktree list").stdout.contains("/wt"), is_back, "{steps:?}");
    }
}

#[test]
fn the_branch_of_a_work_tree_that_came_and_went_stays_gone() {
    let add = "git worktree add -q -b wt ../wt";
    let commit = "cd ../wt && echo x > f && git add f && git commit -qm f";
    let remove = "git worktree remove ../wt";
    for steps in [
        &[add, remove, "git branch -D wt"][..],
        &[add, commit, "git merge -q wt", remove, "git branch -d wt"],
        &[add, commit, remove],
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Compare", &[steps, &["touch a.py"]].concat());
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        assert_eq!(scratch.sh("git branch --list wt").stdout, "", "{steps:?}");
    }
}

#[test]
fn a_new_repository_stays_whole_once_the_user_has_worked_in_it() {
    for (make, work) in [
        ("git init -q new", "echo m > m; git add m; git commit -qm mine"),
        ("git init -q new", "echo m > m; git add m; rm m"),
        ("git clone -q . new", "git branch mine"),
        ("git worktree add -q --detach new", "git commit -q --allow-empty -m mine"),
        ("git worktree add -q -b new new", "git commit -q --allow-empty -m mine"),
        ("git clone -q . new", "git commit -q --allow-empty -m mine"),
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Start", &[make]);
        scratch.sh(&format!("cd new; {work}")).ok();
        let look = || scratch.sh("cd new; git show-ref --head; git status -s; ls . .git").stdout;
        let before = look();
        assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1, "{work}");
        assert_eq!(look(), before, "{work}");
        scratch.termaxa(&["undo", "--turn", "--yes", "--force"]).ok();
        assert!(!scratch.project.join("new/.git").exists(), "{work}");
    }
}

#[test]
fn a_new_repository_goes_once_its_commits_are_undone() {
    for make in ["git init -q new", "git clone -q . new", "git worktree add -q -b new new"] {
        let scratch = Scratch::new();
        turn(&scratch, "Start", &[make, "cd new && echo x > f && git add f && git commit -qm f"]);
        scratch.termaxa(&["undo", "--yes"]).ok();
        scratch.termaxa(&["undo", "--yes"]).ok();
        assert!(!scratch.project.join("new").exists(), "{make}");
    }
}

#[test]
fn a_guarded_setting_goes_back_beside_other_settings() {
    let hooks = "git config core.hooksPath .husky";
    for steps in [&[hooks][..], &[hooks, "git config a.b c"], &["git config a.b c", hooks]] {
        let scratch = Scratch::new();
        turn(&scratch, "Set up", steps);
        scratch.sh("git config mine.kept yes").ok();
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        let look = scratch.sh("git config core.hooksPath; git config a.b; git config mine.kept");
        assert_eq!(look.stdout, "yes\n", "{steps:?}");
    }
}

#[test]
fn a_repository_that_was_started_afresh_comes_back() {
    let commit = "git add src && git commit -qm fresh";
    for steps in [
        &["rm -r .git", "git init -q -b main", commit][..],
        &["rm -r .git && git init -q -b main", commit],
    ] {
        let scratch = Scratch::new();
        turn(&scratch, "Start over", steps);
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        let look = scratch.sh("git log --format=%s; git status -s --untracked-files=no");
        assert_eq!(look.stdout, "first\n", "{steps:?}");
    }
}
