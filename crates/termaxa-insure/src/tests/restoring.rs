//! What a restore reverts, and what it keeps.

use super::bench::{Bench, SESSION, picture};
use crate::{Error, Lifetime, Obstacle, Selection, Store};

const FILES: &str = "mkdir -p data/old; for f in a b c data/x data/old/y; do echo $f > $f; done";

fn left(name: &str, why: Obstacle) -> Vec<(String, Obstacle)> {
    vec![(name.to_owned(), why)]
}

#[test]
fn known_targets_come_back_exactly() {
    for command in [
        "rm a && rm -r data",
        "echo new > a",
        "mv data moved",
        "mv a b",
        "chmod -R 777 data",
        "mkdir -p new/deep && cp a new/deep/a",
        "rm twin",
        "echo new > twin",
        "sed -i s/c/d/ twin",
    ] {
        let bench = Bench::new(&format!("{FILES}; ln c twin"));
        bench.store.baseline(&bench.budget, &|_| {}).unwrap();
        let before = bench.picture();
        assert_eq!(bench.rollback(&bench.run(command).backup), [], "{command}");
        assert_eq!(bench.picture(), before, "{command}");
    }
}

#[test]
fn a_chmod_that_shuts_directories_is_reverted() {
    let bench = Bench::new(FILES);
    let before = bench.picture();
    bench.insure("chmod -R 000 data");
    bench.sh("chmod 000 data/old/y data/old data/x data");
    assert_eq!(bench.rollback(&bench.finish("chmod -R 000 data").backup), []);
    assert_eq!(bench.picture(), before);
}

#[test]
fn later_work_is_kept_and_named() {
    let bench = Bench::new(FILES);
    let backup = bench.run_opaque("rm a b; mkdir out2; touch out2/made").backup;
    bench.sh("echo mine > a; echo edit >> c; touch out2/mine");
    assert_eq!(bench.rollback(&backup), left("a", Obstacle::LaterWork));
    assert_eq!(bench.sh("cat a b c; ls out2"), "mine\nb\nc\nedit\nmine");
}

#[test]
fn what_another_call_did_meanwhile_is_not_put_down_to_this_one() {
    let bench = Bench::new(FILES);
    bench.insure("./opaque");
    bench.run("echo theirs > b; rm c");
    bench.sh("rm a");
    let finished = bench.finish("./opaque");
    assert_eq!(finished.lost, [bench.project.join("a")]);
    assert_eq!(bench.rollback(&finished.backup), []);
    assert_eq!(bench.sh("cat a b; ls"), "a\ntheirs\na\nb\ndata");
}

#[test]
fn force_overwrites_later_work_and_insures_it() {
    let bench = Bench::new(FILES);
    let backup = bench.run("rm a").backup;
    bench.sh("echo mine > a");
    let forced = Selection { force: true, ..Selection::default() };
    bench.store.plan_rollback(&backup, &forced).unwrap().apply().unwrap();
    assert_eq!(bench.sh("cat a"), "a");
    bench.undo().unwrap();
    assert_eq!(bench.sh("cat a"), "mine");
}

#[test]
fn an_edit_after_the_plan_is_not_overwritten() {
    let bench = Bench::new(FILES);
    let restore = bench.plan(&bench.run("echo new > a; rm b").backup);
    bench.sh("echo mine >> a; echo mine > b");
    assert_eq!(restore.apply().unwrap().overtaken.len(), 2);
    assert_eq!(bench.sh("cat a b"), "new\nmine\nmine");
}

#[test]
fn a_reverted_chmod_keeps_a_later_edit() {
    let bench = Bench::new("echo a > a; chmod 640 a");
    let backup = bench.run("chmod 777 a").backup;
    bench.sh("echo mine >> a");
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.sh("cat a; ls -l a | cut -c1-10"), "a\nmine\n-rw-r-----");
}

#[test]
fn nothing_is_written_through_a_symlink() {
    let bench = Bench::new(FILES);
    let backup = bench.run("rm data/x").backup;
    bench.sh("mv data ../elsewhere; ln -s ../elsewhere data");
    assert_eq!(bench.rollback(&backup), left("data/x", Obstacle::Blocked));
    assert_eq!(bench.sh("ls ../elsewhere"), "old");
}

#[test]
fn only_the_selected_paths_are_restored() {
    let bench = Bench::new(FILES);
    let backup = bench.run("rm -r a data").backup;
    let selection =
        Selection { paths: vec![bench.project.join("data/old")], ..Selection::default() };
    bench.store.plan_rollback(&backup, &selection).unwrap().apply().unwrap();
    assert_eq!(bench.sh("find . -type f | sort"), "./b\n./c\n./data/old/y");
}

#[test]
fn a_restore_follows_a_rename_and_outlives_a_delete() {
    let bench = Bench::new(FILES);
    let before = bench.picture();
    let backup = bench.run_opaque("rm a").backup;
    let renamed = bench.home.join("renamed");
    std::fs::rename(&bench.project, &renamed).unwrap();
    let store = Store::open(&bench.store.folder, &bench.store.state_root, &renamed);
    for _ in ["renamed", "deleted"] {
        store.plan_rollback(&backup, &Selection::default()).unwrap().apply().unwrap();
        assert_eq!(picture(&renamed), before);
        std::fs::remove_dir_all(&renamed).unwrap();
    }
}

#[test]
fn undo_goes_back_past_what_changed_nothing_or_was_declined() {
    let bench = Bench::new(FILES);
    let before = bench.picture();
    bench.run("echo 1 > a");
    bench.run("echo 2 > a");
    assert!(bench.run_opaque("true").dropped);
    bench.insure("rm b");
    bench.insure_as("rm c", true);
    bench.sh("echo mine > c");
    assert_eq!(bench.undo().unwrap(), "echo 2 > a");
    assert_eq!(bench.undo().unwrap(), "echo 1 > a");
    assert_eq!(bench.undo(), None);
    assert_eq!(bench.sh("cat a c"), "a\nmine");
    assert_eq!(bench.picture().len(), before.len());
}

#[test]
fn a_pull_reverts_everything_since_the_point_and_can_be_undone() {
    let bench = Bench::new(&format!(
        "{FILES}; git init -q; git add .; git commit -qm one; echo far > ../far"
    ));
    let state = || {
        (bench.picture(), bench.sh("cat ../far; git rev-parse HEAD; git branch; git ls-files -s"))
    };
    bench.run("echo kept > a");
    assert!(bench.store.set_ripcord(SESSION, "test", Lifetime::Session).unwrap());
    let at_the_point = state();
    bench.run("echo 1 > ../far");
    bench.run("echo 2 > ../far");
    bench.run_opaque("rm -r data; echo new > new; git add -A; git commit -qm two; git branch side");
    let afterwards = state();

    let point = bench.store.ripcord(SESSION).unwrap().unwrap();
    bench.store.plan_pull(&point).unwrap().apply().unwrap();
    assert_eq!(state(), at_the_point);
    assert_eq!(bench.undo().unwrap(), "termaxa ripcord pull");
    assert_eq!(state(), afterwards);

    bench.store.end_session(SESSION).unwrap();
    assert_eq!(bench.store.ripcords().unwrap(), []);
    assert!(bench.store.list().unwrap().iter().any(|backup| backup.command == "echo 1 > ../far"));
}

#[test]
fn a_damaged_pack_gives_an_error_and_no_wrong_file() {
    let bench = Bench::new("echo a > a; seq 20000 > big; cp big ../copy");
    let backup = bench.run("rm a big").backup;
    bench.sh(
        "printf XXXX | dd of=$(ls -S ../state/store/packs/* | head -1) bs=1 seek=9000 conv=notrunc",
    );
    assert!(matches!(bench.plan(&backup).apply(), Err(Error::Damaged(_))));
    assert_eq!(bench.sh("ls -A"), "");
    assert_eq!(bench.store.verify().unwrap().damaged, [backup.id]);

    // The next backup of the same content does not rely on the damage, and so mends it.
    bench.insure("rm ../copy");
    assert_eq!(bench.rollback(&backup), []);
    bench.sh("cmp big ../copy");
}

#[test]
fn a_lost_index_is_rebuilt_from_the_packs() {
    let bench = Bench::new(FILES);
    let before = bench.picture();
    let backup = bench.run("rm -r data").backup;
    bench.sh("for f in ../state/store/index/*; do : > $f; done");
    bench.store.prune(&crate::Retention::default()).unwrap();
    bench.rollback(&backup);
    assert_eq!(bench.picture(), before);
}
