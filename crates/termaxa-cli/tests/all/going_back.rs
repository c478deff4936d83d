//! Going back when the user, other agents and other repositories are in the picture too.

use std::thread;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::timeline::{files, now, prompt, shown, tell, turn};
use crate::users_work::misread;

/// A whole call of the turn `id` that is made in `folder`.
fn call_in(scratch: &Scratch, folder: &str, id: &str, command: &str) {
    let mut payload = scratch.payload("Bash", json!({ "command": command }));
    payload["cwd"] = json!(scratch.project.join(folder));
    payload["prompt_id"] = id.into();
    scratch.hook(&payload);
    scratch.sh(&format!("cd {folder}; {command}")).ok();
    scratch.post(payload);
}

fn file_tool(scratch: &Scratch, tool: &str, name: &str) -> Value {
    scratch.payload(tool, json!({ "file_path": scratch.project.join(name), "content": "agent\n" }))
}

/// The files that `status` lists.
fn standing(scratch: &Scratch) -> String {
    let status = scratch.termaxa(&["status", "--json"]).ok().json();
    let mut names = Vec::new();
    for session in status["sessions"].as_array().unwrap() {
        for file in session["changes"]["files"].as_array().unwrap() {
            names.push(file["path"].as_str().unwrap().rsplit('/').next().unwrap());
        }
    }
    names.join(" ")
}

#[test]
fn an_edit_by_hand_after_a_declined_call_stays() {
    let scratch = Scratch::new();
    prompt(&scratch, "Edit");
    scratch.agent_runs("touch a.py");
    scratch.hook(&file_tool(&scratch, "Write", "README.md"));
    scratch.judge("echo agent > src/main.py");
    thread::sleep(Duration::from_millis(5100));
    scratch.sh("echo mine | tee README.md > src/main.py").ok();
    assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1);
    assert_eq!(scratch.sh("cat README.md src/main.py").stdout, "mine\nmine\n");
    assert_eq!(files(&scratch), "*.py");
}

#[test]
fn what_changes_while_a_file_tool_waits_is_the_users() {
    for tool in ["Read", "Write"] {
        let scratch = Scratch::new();
        prompt(&scratch, "Edit");
        scratch.agent_runs("touch a.py");
        let payload = file_tool(&scratch, tool, "src/main.py");
        scratch.hook(&payload);
        scratch.write("README.md", "mine\n");
        scratch.post(payload);
        scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
        assert_eq!(scratch.read("README.md").unwrap(), "mine\n", "{tool}");
    }
}

#[test]
fn a_rename_is_wholly_the_users_or_wholly_the_agents() {
    let scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a.py", "user: mv notes.txt mine.txt"]);
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(scratch.sh("echo *.txt").stdout, "mine.txt\n");

    prompt(&scratch, "Look");
    let misread = scratch.payload("Bash", json!({ "command": "ls" }));
    scratch.hook(&misread);
    scratch.sh("mv drafts old").ok();
    scratch.post(misread);
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(scratch.sh("echo */1.md").stdout, "drafts/1.md\n");
}

#[test]
fn what_a_background_job_deletes_after_the_stop_is_its_turns() {
    let scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a.py"]);
    prompt(&scratch, "Clean up");
    let job = scratch.payload("Bash", json!({ "command": "(sleep 9; rm notes.txt) &" }));
    scratch.hook(&job);
    scratch.post(job);
    tell(&scratch, "Stop", &json!({}));
    scratch.sh("rm notes.txt; echo mine > README.md").ok();
    assert_eq!(standing(&scratch), "a.py notes.txt");
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(scratch.sh("ls a.py notes.txt; cat README.md").stdout, "a.py\nnotes.txt\nmine\n");
}

#[test]
fn status_has_what_still_stands() {
    let scratch = Scratch::new();
    scratch.termaxa(&["checkpoint", "start"]).ok();
    turn(&scratch, "Work", &["touch a.py b.py c.py", "echo agent | tee notes.txt > README.md"]);
    scratch.sh("termaxa undo --turn a.py -y; termaxa undo --turn b.py -y").ok();
    scratch.termaxa(&["restore", "notes.txt", "--at", "start", "--yes"]).ok();
    assert_eq!(standing(&scratch), "README.md c.py");
    assert!(!shown(&scratch, "status").contains("Only in a backup"));
    scratch.termaxa(&["redo", "a.py", "--yes"]).ok();
    assert_eq!(files(&scratch), "a.py c.py");

    // A conflict is not forgotten, however much happens after it.
    scratch.write("README.md", "mine\n");
    assert_eq!(scratch.termaxa(&["undo", "--turn", "--yes"]).status, 1);
    turn(&scratch, "More", &["touch d.py"]);
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(standing(&scratch), "README.md");
    assert_eq!(scratch.termaxa(&["undo", "--session", "s1", "--yes"]).status, 1);
    scratch.termaxa(&["undo", "--session", "s1", "--force", "--yes"]).ok();
    assert_eq!(scratch.read("README.md").unwrap(), "# Shop\n");
}

#[test]
fn a_diff_has_the_lines_and_the_turn_that_an_undo_would_take() {
    let scratch = Scratch::new();
    scratch.sh("seq 20 > page").ok();
    let edit = |line: u32, text: &str| format!("sed -i.bak '{line}s/$/{text}/' page; rm page.bak");
    turn(
        &scratch,
        "Edit",
        &[&edit(2, "a"), &format!("user: {}", edit(10, "mine")), &edit(19, "b")],
    );
    turn(&scratch, "Add", &["touch a.py"]);
    turn(&scratch, "Probe", &["touch probe.py", "rm probe.py"]);
    assert!(shown(&scratch, "diff --turn").contains("created    a.py"));
    assert_eq!(scratch.sh("termaxa diff --turn page | grep '^+[0-9]'").stdout, "+2a\n+19b\n");
}

#[test]
fn undoing_the_end_of_a_turn_leaves_its_start_to_be_undone() {
    let scratch = Scratch::new();
    prompt(&scratch, "Look");
    let misread = scratch.payload("Bash", json!({ "command": "ls" }));
    scratch.hook(&misread);
    scratch.sh("touch a.py").ok();
    scratch.post(misread);
    scratch.termaxa(&["checkpoint", "half-way"]).ok();
    scratch.agent_runs("touch b.py");
    scratch.termaxa(&["undo", "--since", "half-way", "--yes"]).ok();
    assert_eq!(files(&scratch), "a.py");
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(files(&scratch), "*.py");
}

#[test]
fn a_time_is_restored_past_a_moved_folder_and_never_by_guessing() {
    let scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a.py"]);
    scratch.sh("echo 1 > mine.txt; ln -s mine.txt link").ok();
    let then = now();
    scratch.sh("echo 2 >> mine.txt").ok();
    turn(&scratch, "Move", &["mv drafts old"]);
    let lines = ["mine.txt", "typo", "link --stdout", ". --yes"];
    let said = lines.map(|line| shown(&scratch, &format!("restore --at {then} {line}")));
    assert_snapshot!(said.join("\n"), @r"
    error: no backup from that time has mine.txt. The nearest that does is b-ID, of TIME.
    exit 2
    error: there was no file typo then; `termaxa timeline typo` shows when it came and went
    exit 2
    error: link was a symlink then, and only a file can be printed. With --dry-run in place of --stdout, this lists what differs there.
    exit 2
    as at TIME
      bring back drafts/
      bring back drafts/1.md
      bring back drafts/2.md
      bring back drafts/3.md
      remove     old/
      remove     old/1.md
      remove     old/2.md
      remove     old/3.md
      keep       mine.txt: it was there then, but no backup saw how
    Partly restored. To take this back: termaxa rollback b-ID
    exit 1
    ");
    assert_eq!(scratch.sh("cat mine.txt; echo */1.md").stdout, "1\n2\ndrafts/1.md\n");
}

#[test]
fn a_checkpoint_brings_a_deleted_repository_back() {
    let scratch = Scratch::with_policy("rules: []\n");
    scratch.termaxa(&["checkpoint", "start"]).ok();
    scratch.sh("rm -rf .git; termaxa restore . --at start --yes").ok();
    assert_eq!(scratch.sh("git log --format=%s").stdout, "first\n");
}

#[test]
fn a_prompt_in_several_repositories_is_undone_and_redone_as_one() {
    let scratch = Scratch::with_policy("rules: []\n");
    let setup = "rm -rf .git; for r in api web; do git init -q $r; echo only > $r/keep.md; git -C $r commit -q --allow-empty -m first; done";
    scratch.sh(setup).ok();
    scratch.sh("for r in api web; do (cd $r; termaxa init --claude-code); done").ok();
    prompt(&scratch, "Both");
    call_in(&scratch, ".", "p1", "rm api/keep.md");
    call_in(&scratch, "web", "p1", "rm keep.md; git commit -q --allow-empty -m second");
    call_in(&scratch, "api", "p1", "touch a.py");
    tell(&scratch, "Stop", &json!({}));
    let look = "echo {api,web}/*.??; git -C web log --format=%s";
    let look = || scratch.sh(&format!("bash -c '{look}'")).stdout;
    let after = look();
    assert_eq!(standing(&scratch).matches("keep.md").count(), 2);
    let said = scratch.termaxa(&["undo", "--turn", "--yes"]).ok().stdout;
    assert!(said.contains("\"Both\""), "{said}");
    assert_eq!(look(), "api/keep.md web/keep.md\nfirst\n");
    scratch.termaxa(&["redo", "--yes"]).ok();
    assert_eq!(look(), after);
}

#[test]
fn a_turn_that_made_a_work_tree_is_undone_with_its_work_there() {
    let scratch = Scratch::with_policy("rules: []\n");
    prompt(&scratch, "Branch off");
    call_in(&scratch, ".", "p1", "git worktree add -q trees/b -b b");
    call_in(&scratch, "trees/b", "p1", "touch b.py");
    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert!(!scratch.project.join("trees").exists());
}

#[test]
fn the_ripcord_is_that_of_a_session_which_has_changed_something() {
    let mut scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a.py"]);
    scratch.session = "s2".into();
    turn(&scratch, "Look", &["ls", "user: touch mine.py"]);
    assert!(shown(&scratch, "ripcord pull --dry-run").starts_with("session s1"));
    let unknown = shown(&scratch, "ripcord pull --session s3 --yes");
    assert!(unknown.contains("nearest are:\n  s1") && unknown.ends_with("exit 2"), "{unknown}");
}

#[test]
fn an_agent_is_told_only_the_last_that_happened_to_a_file() {
    let scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a{1..15}.py"]);
    scratch.sh("termaxa undo --yes && termaxa redo --yes").ok();
    let notice = prompt(&scratch, "Go on");
    assert_eq!(notice.matches(".py is back").count(), 15, "{notice}");
    assert!(!notice.contains("was removed"), "{notice}");
}

#[test]
fn cursor_is_told_at_an_event_whose_reply_it_passes_on() {
    let scratch = Scratch::new();
    turn(&scratch, "Add", &["touch a.py"]);
    scratch.termaxa(&["undo", "--yes"]).ok();
    let mut payload = file_tool(&scratch, "Write", "b.py");
    payload["cursor_version"] = "2".into();
    for (event, is_told) in [("beforeSubmitPrompt", false), ("postToolUse", true)] {
        payload["hook_event_name"] = event.into();
        let reply =
            scratch.run(scratch.command("termaxa").arg("hook"), payload.to_string().as_bytes());
        assert_eq!(reply.stdout.contains("a.py was removed"), is_told, "{event}");
    }
}

#[test]
fn the_way_back_that_is_offered_works_for_any_name() {
    let scratch = Scratch::new();
    scratch.write("it's\u{1b}[2J\n.log", "only\n");
    turn(&scratch, "Tidy", &["rm it*"]);
    scratch.sh("termaxa status | grep -o 'termaxa restore.*' | sed 's/$/ -y/' | bash").ok();
    assert_eq!(scratch.read("it's\u{1b}[2J\n.log").unwrap(), "only\n");
}

#[test]
fn a_pull_leaves_another_agents_work_tree_alone() {
    for (puller, kept, gone) in [("s1", "trees/b/b.py", "a.py"), ("s2", "a.py", "trees/b/b.py")] {
        let mut scratch = Scratch::with_policy("rules: []\n");
        scratch.sh("echo trees >> .git/info/exclude; git worktree add -q trees/b -b b").ok();
        for (suffix, commit) in [("", ""), (".py", "; git add *.py; git commit -qm more")] {
            for (session, folder, name) in [("s1", ".", "a"), ("s2", "trees/b", "b")] {
                scratch.session = session.into();
                call_in(&scratch, folder, "p1", &format!("touch {name}{suffix}{commit}"));
            }
        }
        scratch.termaxa(&["ripcord", "pull", "--session", puller, "--yes"]).ok();
        assert!(scratch.read(kept).is_some() && scratch.read(gone).is_none(), "{puller}");
        let still_committed = scratch.sh("git log --all --oneline --grep more | wc -l").stdout;
        assert_eq!(still_committed.trim(), "1", "{puller}");
    }
}

#[test]
fn with_no_id_rollback_and_diff_find_the_last_command_that_stands() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "mine\n");
    for command in ["rm Makefile", "rm notes.txt", "rm drafts/1.md"] {
        scratch.agent_runs(command);
    }
    assert!(scratch.termaxa(&["diff", "Makefile"]).ok().stdout.contains("-mine"));
    assert_eq!(scratch.termaxa(&["diff", "nots.txt"]).status, 2);
    scratch.termaxa(&["rollback", "notes.txt", "--yes"]).ok();
    for file in ["drafts/1.md", "Makefile"] {
        assert_eq!(scratch.read(file), None);
        scratch.termaxa(&["rollback", "--yes"]).ok();
        assert!(scratch.read(file).is_some(), "{file}");
    }
    assert_eq!(scratch.termaxa(&["rollback", "--yes"]).status, 1);
}

#[test]
fn undos_that_start_at_once_go_one_after_the_other() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.agent_runs(&format!("echo {name} | tee {name}.py >> notes.txt"));
    }
    scratch.sh("termaxa undo -y & first=$!; termaxa undo -y && wait $first").ok();
    assert_eq!(files(&scratch), "a.py");

    // One that waits for an answer holds up no other, and does not go on with a stale plan.
    let other = "until grep -qs Make ../asked; do sleep 0.02; done; termaxa undo -y >&2; echo y";
    let ran = scratch.sh(&format!("({other}) | termaxa undo 2> ../asked"));
    assert_eq!(ran.status, 2);
    assert!(scratch.read("../asked").unwrap().contains("another restore ran"));
    assert_eq!(files(&scratch), "*.py");
}

#[test]
fn a_redo_removes_the_folders_that_the_undo_made() {
    for (command, path) in [("rm drafts/1.md", ""), ("rm -r drafts", "drafts/1.md")] {
        let scratch = Scratch::new();
        scratch.agent_runs(command);
        scratch.sh(&format!("rm -rf drafts; termaxa undo -y {path}; ls drafts/1.md")).ok();
        scratch.sh(&format!("termaxa redo -y {path}")).ok();
        assert!(!scratch.project.join("drafts").exists(), "{command}");
    }
}

#[test]
fn a_prompt_reaches_the_repositories_below_where_it_was_reported() {
    let scratch = Scratch::with_policy("rules: []\n");
    let setup = "rm -rf .git; for r in api web; do git init -q $r; echo $r > $r/keep.md; (cd $r; termaxa init --claude-code); done";
    scratch.sh(setup).ok();
    let mut before_the_second = String::new();
    for (text, calls) in [
        ("First", &[("web", "touch a.py")][..]),
        ("Second", &[("web", "rm keep.md"), ("api", "touch b.py"), (".", "touch api/c.py")]),
    ] {
        before_the_second = now();
        tell(&scratch, "UserPromptSubmit", &json!({ "prompt": text, "prompt_id": null }));
        for (folder, command) in calls {
            let mut payload = scratch.payload("Bash", json!({ "command": command }));
            payload["cwd"] = json!(scratch.project.join(folder));
            payload["prompt_id"] = Value::Null;
            scratch.hook(&payload);
            scratch.sh(&format!("cd {folder}; {command}")).ok();
            scratch.post(payload);
        }
        tell(&scratch, "Stop", &json!({ "prompt_id": null }));
    }
    let look = || scratch.sh("echo {api,web}/*.??").stdout;
    let timeline = shown(&scratch, "timeline");
    assert_eq!(timeline.matches("\"First\"").count(), 1, "{timeline}");
    assert_eq!(timeline.matches("\"Second\"").count(), 3, "{timeline}");
    let then = format!("restore web/keep.md --stdout --at {before_the_second}");
    assert_eq!(shown(&scratch, &then), "web\nexit 0");

    scratch.termaxa(&["undo", "--turn", "--yes"]).ok();
    assert_eq!(look(), "api/keep.md web/a.py web/keep.md\n");
    assert!(prompt(&scratch, "Go on").contains("web, keep.md is back"));
    scratch.sh("termaxa redo --yes && termaxa ripcord pull --yes").ok();
    assert_eq!(look(), "api/keep.md web/keep.md\n");
}

#[test]
fn turns_and_named_checkpoints_cover_linked_folders() {
    let scratch = Scratch::new();
    scratch.sh("mkdir ../disk; echo only > ../disk/a.csv; ln -s ../disk data").ok();
    scratch.termaxa(&["checkpoint", "start"]).ok();
    prompt(&scratch, "Look");
    for way_back in ["undo --turn", "restore data/ --at start"] {
        misread(&scratch, "rm data/a.csv");
        scratch.sh(&format!("termaxa {way_back} --yes")).ok();
        assert_eq!(scratch.read("data/a.csv").unwrap(), "only\n", "{way_back}");
    }
}

#[test]
fn a_spans_changes_to_git_are_net_and_show_no_secret() {
    let scratch = Scratch::new();
    scratch.write("README.md", "edited\n");
    turn(&scratch, "Look", &["git stash -q", "touch a.py", "git stash pop -q"]);
    assert!(!shown(&scratch, "diff --turn").contains("stash"));
    turn(&scratch, "Put aside", &["git stash push -qm token=zq81madeupvalue9f3k"]);
    for line in ["status --json", "undo --yes", "redo --yes"] {
        let said = shown(&scratch, line);
        assert!(said.contains("stash") && !said.contains("zq81"), "{said}");
    }
}

#[test]
fn a_slip_is_explained_and_changes_nothing() {
    let scratch = Scratch::new();
    scratch.termaxa(&["checkpoint", "start"]).ok();
    scratch.agent_runs("rm notes.txt");
    scratch.write("README.md", "edited\n");
    scratch.agent_runs("git reset --hard");
    let lines = [
        "undo nots.txt -y",
        "undo notes.txt nots.txt -y",
        "rollback src/notes.txt -y",
        "restore src --at start --stdout",
        "rollback --stash --dry-run",
    ];
    assert_snapshot!(lines.map(|line| shown(&scratch, line)).join("\n"), @r"
    There is nothing to undo: no call is known to have changed nots.txt. The nearest changed paths are:
      notes.txt
      README.md
    exit 1
    b-ID  TIME  rm notes.txt
    error: no call is known to have changed nots.txt. The nearest changed paths are:
      notes.txt
      README.md
    exit 2
    error: no call is known to have changed src/notes.txt. The nearest changed paths are:
      notes.txt
      README.md
    exit 2
    error: src was a folder then, and only a file can be printed. With --dry-run in place of --stdout, this lists what differs there.
    exit 2
    b-ID  TIME  git reset --hard
      stash      README.md
    exit 0
    ");
    assert_eq!(scratch.sh("git stash list; ls notes.txt").stdout, "");
}

#[test]
fn a_checkpoint_after_a_rename_is_found_by_the_new_name() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init"]).ok();
    let steps = "mv ../proj ../shop; cd ../shop; termaxa checkpoint mine >/dev/null; cd ..; rm -rf shop; termaxa backups --project shop";
    assert!(scratch.sh(steps).ok().stdout.contains("mine"));
}
