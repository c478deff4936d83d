//! Where a backup's objects are kept, and what it does not do in the repository.

use super::{COLLECT_GARBAGE, GENTLY, Scratch};

const LISTING: &str = "find .git -type f | sort | xargs cksum";

#[test]
fn a_backup_writes_nothing_in_the_repository() {
    let scratch = Scratch::after(
        "git -C ../origin.git update-ref HEAD $(git -C ../origin.git commit-tree -m theirs HEAD^{tree})",
    );
    let before = scratch.sh(LISTING);
    let command = "git reset --hard HEAD~1; git stash clear; git branch -D topic; git push -f";
    assert!(scratch.insure(command).covers_targets());
    scratch.finish(command);
    assert_eq!(scratch.sh(LISTING), before);
}

#[test]
fn only_what_no_ref_reaches_is_packed() {
    let scratch = Scratch::after(
        "head -c 300000 /dev/urandom > big; git add big; git commit -qm big; git commit -qam third",
    );
    scratch.run("git status; ./opaque || true");
    for command in [
        "git commit -q --amend -m other",
        "git reset -q --hard HEAD~1",
        "git commit -q --allow-empty -m more",
    ] {
        let stored = scratch.run(command).stored;
        assert!(stored < 100_000, "{command} stored {stored} bytes");
    }
}

#[test]
fn what_the_same_command_purges_comes_back() {
    let scratch =
        Scratch::after("git branch -f topic $(git commit-tree -p topic -m unpushed topic^{tree})");
    let backup = scratch
        .run("git branch -qD topic; git reflog expire --expire=now HEAD; git gc -q --prune=now");
    scratch.roll_back(&backup);
    assert_eq!(scratch.sh("git log -1 --format=%s topic"), "unpushed\n");
}

#[test]
fn a_branch_whose_base_is_gone_is_a_conflict() {
    let scratch =
        Scratch::after("git branch next $(git commit-tree -p topic -m next topic^{tree})");
    let backup = scratch.run("git branch -qD next");
    scratch.sh(&format!("git branch -qD topic; git push -q origin :topic; {COLLECT_GARBAGE}"));
    let plan = scratch.plan(&[&backup], &GENTLY);
    assert!(plan.steps().is_empty() && plan.conflicts()[0].contains("needs history"), "{plan:?}");
}

#[test]
fn a_commit_that_was_never_fetched_is_pushed_back_but_never_over_a_newer_one() {
    let scratch = Scratch::new();
    let commit_there =
        "cd ../origin.git; git update-ref HEAD $(git commit-tree -p HEAD -m theirs HEAD^{tree})
        git rev-parse HEAD";
    let tip = "git -C ../origin.git rev-parse HEAD";
    let theirs = scratch.sh(commit_there);
    let backup = scratch.run("git push -qf origin main");
    scratch.sh("git -C ../origin.git gc -q --prune=now");
    scratch.roll_back(&backup);
    assert_eq!(scratch.sh(tip), theirs);

    let backup = scratch.run("git push -qf origin topic:main");
    let planned = scratch.plan(&[&backup], &GENTLY);
    let newer = scratch.sh(commit_there);
    assert_eq!(scratch.apply(planned), ["branch main on origin is not as it was"]);
    assert_eq!(scratch.plan(&[&backup], &GENTLY).conflicts().len(), 1);
    assert_eq!(scratch.sh(tip), newer);
}

#[test]
fn discarded_edits_become_a_stash_on_request() {
    let scratch = Scratch::new();
    let show = "git status --short; cat src/a src/b src/new";
    let before = scratch.sh(&format!("echo new > src/new; git add src/new; rm docs/c; {show}"));
    let backup = scratch.run("git reset -q --hard");
    scratch.sh(COLLECT_GARBAGE);
    assert_eq!(scratch.store.stash(&backup).unwrap().len(), 1);
    assert_eq!(scratch.sh("git status --short"), "");
    scratch.sh("git stash pop -q --index");
    assert_eq!(scratch.sh(show), before);
}

#[test]
fn such_a_stash_passes_through_the_filters() {
    let scratch = Scratch::after(
        "for way in clean smudge; do git config filter.crypt.$way 'tr a-z n-za-m'; done
        echo 'src/a filter=crypt' > .git/info/attributes",
    );
    scratch.store.stash(&scratch.run("git checkout -q -- src/a")).unwrap();
    assert_eq!(scratch.sh("git cat-file blob stash:src/a"), "hafgntrq\n");
}

#[test]
fn no_filter_hook_or_fsmonitor_runs() {
    let scratch = Scratch::after(
        "echo '* filter=mark' > .git/info/attributes
        printf '#!/bin/sh\\ntouch %s/ran; cat\\n' \"$HOME\" > ../mark; chmod +x ../mark
        for hook in reference-transaction post-index-change; do cp ../mark .git/hooks/$hook; done
        for key in filter.mark.clean core.fsmonitor; do git config $key \"$HOME/mark\"; done
        touch -t 200001010000 .git/index",
    );
    let command = "git reset --hard HEAD~1";
    scratch.insure(command);
    scratch.sh("test ! -e ../ran; git -c core.fsmonitor=false reset -q --hard HEAD~1; rm ../ran");
    scratch.sh("touch -t 200001010000 .git/index");
    scratch.roll_back(&scratch.finish(command));
    scratch.sh("test ! -e ../ran");
}
