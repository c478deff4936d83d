//! A program that the gate cannot read does away with the repository.

use super::bench::Bench;
use crate::Obstacle;

const REPOSITORY: &str = "git init -q -b main && echo 1 > a && git add a && git commit -qm one \
    && echo 2 > a && git commit -qam two && git branch side HEAD~ && echo 3 > a && git add a";
const STATE: &str = "git fsck --no-dangling && git log --all --format='%H %D' && git status -s";
const AFRESH: &str = "rm -rf .git && git init -q -b main && git add . && git commit -qm new";

#[test]
fn a_deleted_or_replaced_repository_comes_back() {
    let rewrite =
        "git commit -q --amend -m x; git reflog expire --expire=now --all; git gc -q --prune=now";
    for script in ["rm -rf .git", "rm -rf .git/objects", AFRESH, rewrite] {
        let bench = Bench::new(REPOSITORY);
        let state = bench.sh(STATE);
        let finished = bench.run_opaque(script);
        assert_eq!(finished.lost, [bench.project.join(".git")], "{script}");
        assert_eq!(bench.rollback(&finished.backup), [], "{script}");
        assert_eq!(bench.sh(STATE), state, "{script}");
    }
}

#[test]
fn it_comes_back_with_no_post_event_and_with_the_latest_commit() {
    let bench = Bench::new(REPOSITORY);
    bench.run_opaque("git commit -qm three");
    let state = bench.sh(STATE);
    let backup = bench.insure("./opaque");
    bench.sh("rm -rf .git");
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.sh(STATE), state);
}

#[test]
fn a_new_repository_with_later_work_is_left_whole() {
    let bench = Bench::new(REPOSITORY);
    let backup = bench.run_opaque(AFRESH).backup;
    bench.sh("echo 4 > b && git add b && git commit -qm later");
    let state = bench.sh(STATE);
    assert_eq!(bench.rollback(&backup), [(".git/".to_owned(), Obstacle::LaterWork)]);
    assert_eq!(bench.sh(STATE), state);
}

#[test]
fn a_living_repository_is_not_restored_as_files() {
    let finished = Bench::new(REPOSITORY).run_opaque("git commit -qm three && git gc -q");
    assert_eq!((finished.changes.files.len(), finished.lost.len()), (0, 0));
}

#[test]
fn what_was_too_large_to_save_is_reported_when_it_is_lost() {
    let mut bench = Bench::new(&format!("{REPOSITORY} && seq 9000 | tee cut grown moved"));
    bench.budget.bytes = 800;
    let finished = bench.run_opaque("rm -rf .git; : > cut; echo 1 >> grown; mv moved there");
    let names: Vec<_> = finished.beyond_help.iter().map(|path| bench.name(path)).collect();
    assert_eq!(names, [".git", "cut"]);
}

#[test]
fn a_damaged_repository_is_mended() {
    let setup = format!(
        "{REPOSITORY} && git gc -q && echo 5 > a && git commit -qam three \
        && echo 4 > a && git add a && mkdir -p .git/lfs/objects && echo large > .git/lfs/objects/f"
    );
    let state = format!("{STATE} && cat .git/lfs/objects/f");
    let loose = ".git/objects/$(git rev-parse HEAD:a | sed 's,..,&/,')";
    for script in [
        "echo junk > .git/index",
        "truncate -s 0 .git/index",
        "echo junk > .git/HEAD",
        ": > .git/refs/heads/main",
        "rm -f .git/objects/pack/*.pack",
        "rm -r .git/lfs",
        &format!("rm -f {loose}"),
        &format!("perl -0777 -pi -e s/^/x/ {loose}"),
        "find . -type f | LC_ALL=C xargs perl -pi -e s/a/another/",
    ] {
        let bench = Bench::new(&setup);
        let before = bench.sh(&state);
        assert_eq!(bench.rollback(&bench.run_opaque(script).backup), [], "{script}");
        assert_eq!(bench.sh(&state), before, "{script}");
    }
}

#[test]
fn an_index_that_was_taken_comes_back_and_a_refreshed_one_is_no_change() {
    let bench = Bench::new(REPOSITORY);
    let state = bench.sh(STATE);
    assert_eq!(bench.rollback(&bench.run("rm .git/index").backup), []);
    assert_eq!(bench.sh(STATE), state);

    let bench = Bench::new(&format!("mkdir inner; cd inner; {REPOSITORY}; touch -d 2020-01-01 a"));
    assert!(bench.plan(&bench.run_opaque("git -C inner status").backup).is_empty());
    assert_eq!(bench.rollback(&bench.run_opaque("git -C inner rm -q --cached a").backup), []);
    assert_eq!(bench.sh("git -C inner status -s"), "M  a");
}
