//! Each case runs a real git command in a scratch repository, and takes it back.

use std::path::PathBuf;
use std::process::Command;

use termaxa_parse::{Action, Call, Layout, read};
use termaxa_preview::{Budget, Machine, preview};

use super::pin::unpin;
use super::restore::Planned;
use super::{GitBackup, unhurried};

/// Branches, a tag, a remote, two stashes, a staged edit and an unstaged one.
const SETUP: &str = "
    git config user.name dev; git config user.email dev@example.invalid
    mkdir src docs; for f in src/a src/b docs/c; do echo first > $f; done
    git add -A; git commit -qm first
    git checkout -qb topic; echo topic > docs/c; git commit -qam unmerged; git checkout -q main
    echo second > docs/c; git commit -qam second; git tag -am v1 v1
    git remote add origin ../origin.git; git push -qu origin main topic
    for name in older newer; do echo $name > src/a; git stash -qm $name; done
    echo staged > src/b; git add src/b; echo unstaged > src/a";

const STATE: &str = "
    git rev-parse --symbolic-full-name HEAD; git rev-parse HEAD; git ls-files --stage
    git stash list --date=raw --format='%H %gd %gs %gn'
    git for-each-ref | grep -v refs/termaxa; git -C ../origin.git for-each-ref
    git config --get-regexp ^branch | sort; ls .git | grep -E 'MERGE_HEAD|rebase-' || true
    git rev-list --objects --quiet --all";

const COLLECT_GARBAGE: &str =
    "git reflog expire --expire=now HEAD refs/heads/main; git gc -q --prune=now";

struct Scratch {
    home: tempfile::TempDir,
    root: PathBuf,
}

impl Scratch {
    fn new(format: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("app");
        std::fs::create_dir(&root).unwrap();
        let scratch = Self { home, root };
        let init = format!("git init -q -b main {format}");
        scratch.sh(&format!("{init}; {init} --bare ../origin.git; {SETUP}"));
        scratch
    }

    fn sh(&self, script: &str) -> String {
        let variables =
            [("PATH", std::env::var_os("PATH").unwrap()), ("HOME", self.home.path().into())];
        let output = (Command::new("sh").args(["-ec", script]).env_clear().envs(variables))
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn insure(&self, command: &str) -> GitBackup {
        let machine = Machine::new(Layout::new(self.root.parent().unwrap(), &self.root));
        let plan = read(&Call::shell(command), &self.root, &machine);
        let impact = preview(&plan, &machine, &Budget::default(), Action::Ask.may_run().into());
        GitBackup::take(&self.root, "b-1", &impact.git, unhurried()).unwrap().unwrap()
    }

    /// Insures and runs a command, and returns its backup as it would be read back from disk.
    fn run(&self, command: &str) -> GitBackup {
        let mut backup = self.insure(command);
        self.sh(command);
        backup.finish(&self.root, unhurried()).unwrap();
        postcard::from_bytes(&postcard::to_stdvec(&backup).unwrap()).unwrap()
    }

    fn restore(&self, backup: &GitBackup) -> Planned {
        let restore = backup.plan(&self.root, &[]).unwrap();
        restore.apply(&self.root).unwrap();
        restore
    }

    /// The command is undone exactly; so is a replay of that; and the undo can be undone.
    fn check(&self, command: &str) {
        let before = self.sh(STATE);
        let backup = self.run(command);
        let after = self.sh(STATE);
        assert_ne!(after, before, "{command} changed nothing");
        self.sh(COLLECT_GARBAGE);

        let restore = backup.plan(&self.root, &[]).unwrap();
        assert_eq!(restore.conflicts, [""; 0], "{command}");
        let redo = restore.insure(&self.root, "b-2", unhurried()).unwrap().unwrap();
        for _ in 0..2 {
            restore.apply(&self.root).unwrap();
            assert_eq!(self.sh(STATE), before, "{command}");
        }
        assert_eq!(backup.plan(&self.root, &[]).unwrap(), Planned::default(), "{command}");
        self.restore(&redo);
        assert_eq!(self.sh(STATE), after, "redo of {command}");
    }
}

#[test]
fn local_commands_are_undone_exactly() {
    for command in [
        "git reset -q --hard HEAD~1",
        "git stash drop -q 1",
        "git stash -q",
        "git branch -qD topic; git tag -d v1",
        "git branch -m topic topic/renamed",
        "git commit -q --amend -m other",
        "git checkout -qb new; git commit -qam third",
        "git checkout -q --detach",
        "git reset -q --hard; git merge topic || true",
        "git reset -q --hard; git rebase topic || true",
        "eval 'git add -A; git stash clear; git update-ref -d refs/tags/v1' </dev/null",
    ] {
        Scratch::new("").check(command);
    }
}

#[test]
fn other_formats_are_undone_exactly() {
    let command = "git reset -q --hard HEAD~1; git stash drop -q 1; git branch -qD topic; git checkout -qb new";
    let sparse = Scratch::new("");
    sparse.sh("git sparse-checkout set --sparse-index src");
    sparse.check(command);
    Scratch::new("--object-format=sha256").check(command);
    if sparse.sh("git init -h | grep ref-format || true").is_empty() {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "git has no reftable support");
        return eprintln!("skipped: git has no reftable support");
    }
    Scratch::new("--ref-format=reftable").check(command);
}

#[test]
fn pushes_are_undone_exactly() {
    for command in ["git push -q origin :topic", "git commit -q --amend -m other && git push -qf"] {
        Scratch::new("").check(command);
    }
}

#[test]
fn an_aborted_merge_comes_back_with_its_conflict() {
    let scratch = Scratch::new("");
    scratch.sh("git reset -q --hard; git merge topic || true");
    scratch.check("git reset -q --hard");
}

#[test]
fn a_placeholder_stays_a_placeholder() {
    let scratch = Scratch::new("");
    let before = scratch.sh("echo new > new; git add -N new; git status --short");
    scratch.restore(&scratch.run("git add new"));
    assert_eq!(scratch.sh("git status --short"), before);
}

#[test]
fn git_alone_brings_discarded_edits_back() {
    let scratch = Scratch::new("");
    let show = "git status --short; cat src/a src/b src/new";
    let before = scratch.sh(&format!("echo new > src/new; git add src/new; rm docs/c; {show}"));
    assert!(scratch.run("git reset -q --hard").note().unwrap().contains("git stash apply"));
    scratch.sh(&format!("{COLLECT_GARBAGE}; git stash apply -q --index refs/termaxa/backup/b-1"));
    assert_eq!(scratch.sh(show), before);
}

#[test]
fn later_work_is_kept_and_conflicts_are_named() {
    let scratch = Scratch::new("");
    let backup = scratch.run("git reset -q --hard HEAD~1; git stash drop -q; git branch -qD topic");
    let later = scratch.sh("echo later > src/b; git commit -qam later; git rev-parse HEAD
        echo latest > src/a; git stash -qm latest");
    let conflicts = scratch.restore(&backup).conflicts;
    assert!(conflicts[0].starts_with("refs/heads/main has changed again"), "{conflicts:?}");
    assert!(conflicts[1].starts_with("the staged src/b has changed again"), "{conflicts:?}");
    assert_eq!(scratch.sh("git rev-parse HEAD"), later);
    assert_eq!(scratch.sh("git log -1 --format=%s topic"), "unmerged\n");
    assert_eq!(
        scratch.sh("git stash list --format=%gs"),
        "On main: latest\nOn main: newer\nOn main: older\n"
    );
}

#[test]
fn a_commit_that_was_never_fetched_is_pushed_back_but_never_over_a_newer_one() {
    let scratch = Scratch::new("");
    let commit_there = "cd ../origin.git; git update-ref HEAD \
        $(git -c user.name=o -c user.email=o@example.invalid commit-tree -p HEAD -m theirs HEAD^{tree})
        git rev-parse HEAD";
    let tip = || scratch.sh("git -C ../origin.git rev-parse HEAD");
    let theirs = scratch.sh(commit_there);
    let backup = scratch.run("git push -qf origin main");
    scratch.sh("git -C ../origin.git gc -q --prune=now");
    scratch.restore(&backup);
    assert_eq!(tip(), theirs);

    let backup = scratch.run("git push -qf origin topic:main");
    let planned = backup.plan(&scratch.root, &[]).unwrap();
    let newer = scratch.sh(commit_there);
    assert!(planned.apply(&scratch.root).is_err());
    assert_eq!(scratch.restore(&backup).conflicts.len(), 1);
    assert_eq!(tip(), newer);
}

#[test]
fn without_its_end_seen_nothing_new_is_removed() {
    let scratch = Scratch::new("");
    let backup = scratch.insure("git branch -D topic");
    scratch.sh("git branch -qD topic; git branch mine");
    assert_eq!(
        scratch.restore(&backup).conflicts,
        ["refs/heads/mine may hold later work, and is kept"]
    );
    assert_eq!(scratch.sh("git branch --format='%(refname:short)'"), "main\nmine\ntopic\n");
}

#[test]
fn a_commit_in_another_worktree_is_not_this_commands() {
    let scratch = Scratch::new("");
    scratch.sh("git worktree add -q ../side topic");
    let mut backup = scratch.insure("./build");
    scratch.sh("git -C ../side commit -q --allow-empty -m meanwhile");
    backup.finish(&scratch.root, unhurried()).unwrap();
    assert_eq!(backup.changes(&scratch.root).unwrap(), []);
}

#[test]
fn a_selective_restore_touches_only_those_index_entries() {
    let scratch = Scratch::new("");
    let backup = scratch.run("git reset -q --hard HEAD~1");
    let steps = backup.plan(&scratch.root, &[scratch.root.join("src")]).unwrap().steps;
    assert_eq!(
        Vec::from_iter(steps.iter().map(ToString::to_string)),
        ["change src/b in the index"]
    );
}

#[test]
fn no_filter_hook_or_fsmonitor_runs() {
    let scratch = Scratch::new("");
    let arm = "mkdir -p .git/hooks .git/info; echo '* filter=mark' > .git/info/attributes
        printf '#!/bin/sh\\ntouch %s/ran\\n' \"$HOME\" > ../mark; chmod +x ../mark
        for hook in reference-transaction post-index-change; do cp ../mark .git/hooks/$hook; done
        for key in filter.mark.clean filter.mark.process core.fsmonitor; do git config $key \"$HOME/mark\"; done
        git config filter.mark.required true; touch -t 200001010000 .git/index";
    scratch.sh(&format!("cp .git/config ../config; {arm}"));
    let mut backup = scratch.insure("git reset --hard HEAD~1");
    scratch.sh(&format!(
        "test ! -e ../ran; cp ../config .git; rm .git/hooks/*; git reset -q --hard HEAD~1; {arm}"
    ));
    backup.finish(&scratch.root, unhurried()).unwrap();
    assert!(!scratch.restore(&backup).steps.is_empty());
    unpin(&scratch.root, "b-1").unwrap();
    scratch.sh("test ! -e ../ran");
}

#[test]
fn a_checkpoint_pins_nothing_and_unpinning_drops_only_its_own() {
    let scratch = Scratch::new("");
    let pins = || scratch.sh("git for-each-ref --format='%(refname)' refs/termaxa");
    scratch.run("git commit -qam third");
    assert_eq!(pins(), "");
    scratch
        .run("git update-ref refs/termaxa/backup/b-12 HEAD; git branch -qD topic; git stash clear");
    assert_eq!(pins().lines().count(), 4);
    unpin(&scratch.root, "b-1").unwrap();
    assert_eq!(pins(), "refs/termaxa/backup/b-12\n");
}
