//! What a restore keeps, what it says, and what `--force` overrides.

use super::{BY_FORCE, GENTLY, Scratch, Terms};

const CLEAN: &str = "git reset -q --hard";
const COMMIT: &str = "echo later > src/later; git add src/later; git commit -qm later";

#[test]
fn a_later_commit_keeps_head_with_its_index_and_files() {
    for command in
        ["git checkout -q topic", "git reset -q --hard HEAD~1", "git merge -qX theirs topic"]
    {
        let scratch = Scratch::after(CLEAN);
        let backup = scratch.run(command);
        scratch.sh(COMMIT);
        let plan = scratch.plan(&[&backup], &GENTLY);
        assert_eq!(plan.steps(), [""; 0], "{command}");
        assert!(plan.is_head_kept() && plan.can_be_forced(), "{command}");
        assert_eq!(plan.files_with_head(), [scratch.root.join("docs/c")], "{command}");
        assert_eq!(plan.conflicts().len(), 1, "{command}");
    }
}

#[test]
fn the_rest_comes_back_around_later_work() {
    let scratch = Scratch::new();
    let backup = scratch.run("git reset -q --hard HEAD~1; git stash drop -q; git branch -qD topic");
    let later =
        scratch.sh(&format!("{COMMIT}; git rev-parse HEAD; echo x > src/a; git stash -qm latest"));
    assert_eq!(scratch.apply(scratch.plan(&[&backup], &GENTLY)), [""; 0]);
    assert_eq!(scratch.sh("git rev-parse HEAD"), later);
    assert_eq!(scratch.sh("git log -1 --format=%s topic"), "unmerged\n");
    let stashes = scratch.sh("git stash list --format=%gs");
    assert_eq!(stashes, "On main: latest\nOn main: newer\nOn main: older\n");
}

#[test]
fn force_overrides_a_later_commit_and_a_later_switch() {
    for later in [COMMIT, "git checkout -q topic"] {
        let scratch = Scratch::after(CLEAN);
        let before = scratch.sh("git log -1 --format='%H %d'");
        let backup = scratch.run("git reset -q --hard HEAD~1");
        scratch.sh(later);
        assert_eq!(scratch.apply(scratch.plan(&[&backup], &BY_FORCE)), [""; 0]);
        assert_eq!(scratch.sh("git log -1 --format='%H %d'"), before);
    }
}

#[test]
fn two_commits_compose_unless_somebody_commits_between_them() {
    let scratch = Scratch::new();
    let first = scratch.run("git commit -qm third");
    let second = scratch.run("git commit -qam fourth");
    let plan = scratch.plan(&[&first, &second], &GENTLY);
    assert_eq!((plan.steps().len(), plan.conflicts().len()), (2, 0), "{:?}", plan.steps());

    scratch.sh(COMMIT);
    let third = scratch.run("git commit -q --allow-empty -m sixth");
    let plan = scratch.plan(&[&first, &second, &third], &GENTLY);
    assert!(plan.is_head_kept());
    assert!(plan.conflicts()[0].contains("also changed by something else"));
}

#[test]
fn what_was_added_and_then_committed_is_not_unstaged() {
    let scratch = Scratch::new();
    let backup = scratch.run("git add src/a");
    assert!(scratch.plan(&[&backup], &GENTLY).files_with_head().is_empty());
    scratch.sh("git commit -qm mine");
    let conflicts = scratch.plan(&[&backup], &GENTLY).conflicts();
    assert_eq!(conflicts, ["the staged src/a has been committed since, and is kept"]);
}

#[test]
fn a_stash_is_not_dropped_unless_its_files_come_back() {
    let scratch = Scratch::after("echo new > new");
    let mut plan = scratch.plan(&[&scratch.run("git stash -qu")], &GENTLY);
    assert_eq!(plan.files_with_head(), ["new", "src/a", "src/b"].map(|it| scratch.root.join(it)));
    plan.keep_head();
    assert_eq!(plan.steps(), [""; 0]);
}

#[test]
fn a_pushed_commit_and_a_push_are_remarked_on() {
    let scratch = Scratch::new();
    let backup = scratch.run("git commit -qm third");
    assert_eq!(scratch.plan(&[&backup], &GENTLY).remarks(), [""; 0]);
    scratch.sh("git push -q");
    let remarks = scratch.plan(&[&backup], &GENTLY).remarks();
    assert_eq!(remarks, ["this moves main behind what was pushed to origin/main"]);

    let backup = scratch.run("git push -qf origin main:topic");
    let plan = scratch.plan(&[&backup], &Terms { pushes_back: false, ..GENTLY });
    assert!(plan.steps().is_empty());
    assert!(plan.remarks()[0].starts_with("branch topic on origin stays as it was pushed"));
}

#[test]
fn a_branch_that_moves_forward_is_not_said_to_fall_behind() {
    let scratch = Scratch::after("git commit -qm unpushed");
    let backup = scratch.run("git reset -q --hard HEAD~1");
    scratch.sh(super::COLLECT_GARBAGE);
    assert_eq!(scratch.plan(&[&backup], &GENTLY).remarks(), [""; 0]);
}

#[test]
fn without_its_end_seen_nothing_new_is_removed() {
    let scratch = Scratch::new();
    let backup = scratch.insure("git branch -D topic");
    scratch.sh("git branch -qD topic; git branch mine; git commit -qm mine");
    let plan = scratch.plan(&[&backup], &GENTLY);
    assert_eq!(plan.conflicts()[1], "branch mine may hold later work, and is kept");
    scratch.apply(plan);
    assert_eq!(
        scratch.sh("git branch --format='%(refname:short) %(subject)'"),
        "main mine\nmine second\ntopic unmerged\n"
    );
}

#[test]
fn without_its_end_seen_a_reset_is_undone_only_from_where_it_led() {
    let scratch = Scratch::new();
    let backup = scratch.insure("git reset --hard HEAD~1");
    scratch.sh("git reset -q --hard HEAD~1");
    assert_eq!(scratch.plan(&[&backup], &GENTLY).conflicts(), [""; 0]);
    scratch.sh(COMMIT);
    assert!(scratch.plan(&[&backup], &GENTLY).is_head_kept());
}

#[test]
fn what_others_do_meanwhile_is_not_this_commands() {
    let scratch =
        Scratch::after("git worktree add -q ../side topic; git update-ref refs/tool/one HEAD:src");
    let backup = scratch.run(
        "#git -C ../side commit -q --allow-empty -m meanwhile; git worktree add -q -b new ../new
        git update-ref -d refs/tool/one; git update-ref refs/tool/two HEAD:docs
        git config branch.main.vscode-merge-base origin/main; mkdir .git/tool; echo 1 > .git/tool/log",
    );
    assert_eq!(scratch.plan(&[&backup], &BY_FORCE).steps(), [""; 0]);
}

#[test]
fn what_a_fetch_brings_is_no_change() {
    let scratch = Scratch::after("cd ../origin.git; git tag v2 main; git branch -D topic");
    let fetched = scratch.run("git fetch -q --tags --prune");
    assert_eq!(scratch.sh("git tag"), "v1\nv2\n");
    assert_eq!(scratch.plan(&[&fetched], &BY_FORCE).steps(), [""; 0]);
}

#[test]
fn what_an_overlapping_call_did_is_not_this_calls() {
    let scratch = Scratch::new();
    scratch.insure("./long");
    scratch.sh("git tag -d v1");
    scratch.run("git commit -qm third; git stash -q");
    let steps = scratch.plan(&[&scratch.finish("./long")], &GENTLY).steps();
    assert!(matches!(&steps[..], [only] if only.starts_with("create tag v1")), "{steps:?}");
}

#[test]
fn a_stale_lock_is_a_conflict_for_what_it_locks() {
    let scratch = Scratch::new();
    let backup = scratch.run("git reset -q --hard; git branch -qD topic");
    scratch.sh("touch .git/index.lock");
    let plan = scratch.plan(&[&backup], &BY_FORCE);
    assert!(plan.conflicts()[0].contains("index.lock") && !plan.can_be_forced());
    assert_eq!(scratch.apply(plan), [""; 0]);
    scratch.sh("git rev-parse topic");
}

#[test]
fn a_branch_is_not_moved_under_a_work_tree_or_over_a_name() {
    let cases = [
        ("git branch -f topic main", "git worktree add -q ../side topic", "is checked out in"),
        ("git branch new", "git checkout -q new", "is checked out now"),
        ("git branch -qD topic", "git branch topic/next", "while there is branch topic/next"),
    ];
    for (command, later, said) in cases {
        let scratch = Scratch::new();
        let backup = scratch.run(command);
        scratch.sh(later);
        let plan = scratch.plan(&[&backup], &BY_FORCE);
        assert!(plan.steps().is_empty() && plan.conflicts()[0].contains(said), "{plan:?}");
    }
}

#[test]
fn a_commit_made_while_the_user_is_asked_is_left_and_named() {
    let scratch = Scratch::after(CLEAN);
    let plan = scratch.plan(&[&scratch.run("git reset -q --hard HEAD~1")], &GENTLY);
    scratch.sh(COMMIT);
    assert!(scratch.apply(plan).contains(&"branch main is not as it was".to_owned()));
    assert_eq!(scratch.sh("git status --short; git log -1 --format=%s"), "later\n");
}

#[test]
fn a_selective_restore_touches_only_those_index_entries() {
    let scratch = Scratch::new();
    let backup = scratch.run("git reset -q --hard HEAD~1");
    let plan = scratch.plan(&[&backup], &Terms { paths: &[scratch.root.join("src")], ..GENTLY });
    assert_eq!(plan.steps(), ["change src/b in the index"]);
}

#[test]
fn a_bare_repository_is_insured_and_named() {
    let scratch = Scratch::after("git clone -q --bare . store.git");
    let backup = scratch.run("git -C store.git branch -qD topic");
    let plan = scratch.plan(&[&backup], &GENTLY);
    assert!(plan.steps()[0].starts_with("in store.git: create branch topic at "), "{plan:?}");
    scratch.sh("git -C store.git gc -q --prune=now");
    assert_eq!(scratch.apply(plan), [""; 0]);
    scratch.sh("git -C store.git fsck");
}

#[test]
fn a_commit_is_named_by_its_redacted_title() {
    let scratch = Scratch::after(CLEAN);
    let backup = scratch.run("git commit -q --allow-empty -m 'Use password=zq81madeup'");
    let ids = scratch.sh("git rev-parse --short=8 HEAD; git rev-parse --short=8 HEAD~1");
    let (new, old) = ids.trim().split_once('\n').unwrap();
    let line =
        format!(r#"move branch main from {new} "Use password=[redacted]" to {old} "second""#);
    assert_eq!(scratch.plan(&[&backup], &GENTLY).steps(), [line]);
}

#[test]
fn a_long_calls_commit_on_top_of_a_short_ones_goes_back_with_it() {
    let scratch = Scratch::after(CLEAN);
    scratch.insure("./opaque");
    let short = scratch.run("echo short > src/a; git commit -qam short");
    scratch.sh("echo long > src/a; git commit -qam long");
    let long = scratch.finish("./opaque");
    let plan = scratch.plan(&[&long, &short], &GENTLY);
    assert_eq!(plan.conflicts(), [""; 0]);
    assert_eq!(scratch.apply(plan), [""; 0]);
    assert_eq!(scratch.sh("git log -1 --format=%s; git show :src/a"), "second\nfirst\n");
}
