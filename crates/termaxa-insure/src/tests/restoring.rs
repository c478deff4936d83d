//! What a restore reverts, and what it keeps.

use super::bench::{Bench, SESSION, picture};
use crate::{Ending, Error, Lifetime, Obstacle, Occasion, Omission, Selection, Store};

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
        "perl -pi -e s/c/d/ twin",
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
    assert_eq!(bench.force(&backup), []);
    assert_eq!(bench.sh("cat a"), "a");
    bench.undo().unwrap();
    assert_eq!(bench.sh("cat a"), "mine");
}

#[test]
fn an_edit_after_the_plan_is_not_overwritten() {
    let bench = Bench::new(FILES);
    let restore = bench.plan(&bench.run("echo new > a; rm b").backup);
    bench.sh("echo mine >> a; echo mine > b");
    assert_eq!(restore.apply().unwrap().failures.len(), 2);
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
    bench.store.plan_pull(&point, &[]).unwrap().apply().unwrap();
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

#[test]
fn a_file_that_is_written_over_gets_the_present_time_and_a_missing_one_its_own() {
    let bench =
        Bench::new(&format!("{FILES}; touch -t 202001010000 a b c; touch -t 202101010000 ../then"));
    bench.rollback(&bench.run_opaque("echo new > a; rm b; touch c").backup);
    assert_eq!(bench.sh("find a b c -newer ../then"), "a");
}

#[test]
fn later_edits_to_other_lines_stay_and_overlapping_ones_are_a_conflict() {
    for (edit, leftovers, result) in [
        ("s/^9$/mine/", vec![], "1 2 3 4 5 6 7 8 mine"),
        ("s/agent/mine/", left("page", Obstacle::LaterWork), "1 mine 3 4 5 6 7 8 9"),
    ] {
        let bench = Bench::new("seq 9 > page");
        let backup = bench.run_opaque("sed -i.old s/2/agent/ page; rm page.old").backup;
        bench.sh(&format!("sed '{edit}' page > ../edited; cat ../edited > page"));
        assert_eq!(bench.rollback(&backup), leftovers);
        assert_eq!(bench.sh("echo $(cat page)"), result);
    }
}

#[test]
fn a_conflict_does_not_pin_undo_and_force_finishes_that_same_undo() {
    let forced = Selection { force: true, ..Selection::default() };
    for (second_undo, undone, result) in
        [(Selection::default(), "echo 1 > a", "a\nmine"), (forced, "echo 2 > b", "1\nb")]
    {
        let bench = Bench::new(FILES);
        bench.run("echo 1 > a");
        bench.run("echo 2 > b");
        bench.sh("echo mine > b");
        assert_eq!(bench.undo().unwrap(), "echo 2 > b");
        assert_eq!(bench.undo_with(&second_undo).unwrap(), undone);
        assert_eq!(bench.sh("cat a b"), result);
    }
}

#[test]
fn each_of_two_overlapping_calls_owns_its_part_of_one_file() {
    let bench = Bench::new(FILES);
    bench.insure("./opaque");
    bench.sh("echo clobbered > a");
    bench.run("echo more >> a");
    assert!(!bench.finish("./opaque").dropped);
    assert_eq!(
        (bench.undo().unwrap(), bench.sh("cat a")),
        ("echo more >> a".into(), "clobbered".into())
    );
    assert_eq!((bench.undo().unwrap(), bench.sh("cat a")), ("./opaque".into(), "a".into()));
}

#[test]
fn an_undo_is_not_taken_for_the_work_of_a_command_that_still_runs() {
    let bench = Bench::new("");
    bench.run("echo 1 > new");
    bench.insure("./serve");
    bench
        .store
        .finish("./serve", Ending { background: true, ran_for: None }, &bench.budget)
        .unwrap();
    assert_eq!([bench.undo(), bench.undo()], [Some("echo 1 > new".into()), None]);
    assert_eq!(bench.sh("ls"), "");
}

#[test]
fn what_was_moved_and_has_no_copy_is_moved_back() {
    let setup = "git init -q; echo node_modules > .gitignore; mkdir -p web/node_modules/x data; \
        echo {} > web/package.json; echo x > web/node_modules/x/x.js; seq 99999 > data/big; echo 1 > data/small";
    for command in
        ["mv web frontend", "mv data archive", "mv data/big big", "mv data/big data/small"]
    {
        for is_read in [true, false] {
            let mut bench = Bench::new(setup);
            bench.budget.bytes = 100_000;
            let before = bench.picture();
            let finished = if is_read { bench.run(command) } else { bench.run_opaque(command) };
            let moved = bench.picture();
            assert_eq!(bench.rollback(&finished.backup), [], "{command}");
            assert_eq!(bench.picture(), before, "{command}");
            assert_eq!(
                bench.rollback(bench.store.list().unwrap().last().unwrap()),
                [],
                "{command}"
            );
            assert_eq!(bench.picture(), moved, "{command}");
        }
    }
}

#[test]
fn the_last_copy_of_a_moved_file_is_never_removed() {
    let bench = Bench::new("echo far > ../far; echo a > a; sleep 0.05");
    let backup = bench.run_opaque("mv ../far near; mv a b").backup;
    bench.sh("echo mine > a");
    let leftovers = [
        ("a", Obstacle::LaterWork),
        ("b", Obstacle::GoesWith("a".into())),
        ("near", Obstacle::MovedIn),
    ];
    assert_eq!(bench.rollback(&backup), leftovers.map(|(name, why)| (name.to_owned(), why)));
    assert_eq!(bench.sh("cat a b near"), "mine\na\nfar");
}

#[test]
fn a_target_past_the_budget_is_named_by_the_restore() {
    let not_saved = Obstacle::NotSaved(Omission::OverBudget);
    for (command, leftovers) in [
        ("rm data/big a", left("data/big", not_saved.clone())),
        ("rm -r data a", left("data/", not_saved.clone())),
        ("rm a; echo 1 > data/big", left("data/big", not_saved)),
    ] {
        let mut bench = Bench::new("mkdir data; seq 99999 > data/big; echo a > a");
        bench.budget.bytes = 1000;
        assert_eq!(bench.rollback(&bench.run(command).backup), leftovers, "{command}");
        assert_eq!(bench.sh("cat a"), "a");
    }
}

#[test]
fn a_saved_folder_comes_back_though_the_command_made_it_rebuildable() {
    let bench =
        Bench::new("git init -q; echo {} > package.json; mkdir build; echo mine > build/deploy.sh");
    let script = "rm -r build; mkdir build; echo o > build/a.js; echo build > .gitignore";
    assert_eq!(bench.rollback(&bench.run_opaque(script).backup), []);
    assert_eq!(bench.sh("cat build/deploy.sh"), "mine");
}

#[test]
fn a_folder_that_time_left_no_room_for_is_not_called_unchanged() {
    let mut bench = Bench::new(FILES);
    let unhurried = std::mem::replace(&mut bench.budget.deadline, std::time::Instant::now());
    let occasion = Occasion { call: Some("late"), ..Occasion::new("late") };
    bench.store.insure(&bench.impact("./opaque"), &occasion, &bench.budget).unwrap();
    bench.budget.deadline = unhurried;
    let finished = bench.finish("late");
    assert!(!finished.dropped && !bench.plan(&finished.backup).is_complete());
}

#[test]
fn a_file_is_not_swapped_under_its_writer_and_a_growing_log_is_no_conflict() {
    let bench = Bench::new("echo a > a; echo started > dev.log; echo one > state");
    let _server = bench.start("exec 3>> dev.log 4<> state; echo ready; exec sleep 60");
    let backup = bench.run_opaque("rm a; echo GET >> dev.log; printf ONE 1<> state").backup;
    let leftovers = bench.rollback(&backup);
    assert!(
        matches!(&leftovers[..], [(_, Obstacle::InUse(_)), (_, Obstacle::GrowingLog)]),
        "{leftovers:?}"
    );
    assert_eq!(bench.sh("cat a dev.log state"), "a\nstarted\nGET\nONE");
}

#[test]
fn a_link_that_comes_back_over_a_directory_reads_back_as_right() {
    let bench = Bench::new("mkdir real; echo 1 > real/x; ln -s real link");
    let before = bench.picture();
    let backup = bench.run_opaque("rm link; mkdir link; echo 2 > link/x").backup;
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.picture(), before);
}

#[test]
fn an_older_copy_that_patch_writes_over_comes_back() {
    let bench = Bench::new("echo 1 > a; echo older > a.orig");
    let before = bench.picture();
    bench.insure("patch -b a fix.diff");
    bench.sh("cp a a.orig; echo 2 > a");
    assert_eq!(bench.rollback(&bench.finish("patch -b a fix.diff").backup), []);
    assert_eq!(bench.picture(), before);
}

#[test]
fn a_missing_file_gets_the_present_time_if_another_has_stood_in_its_place() {
    let bench = Bench::new("echo mine | tee a b; touch -d 2020-01-01 a b");
    bench.run("rm a b");
    bench.run("echo agent > a");
    bench.undo().unwrap();
    bench.undo().unwrap();
    assert_eq!(bench.sh("cat a; find a b -mtime -1"), "mine\na");
}

#[test]
fn a_folder_that_is_made_while_the_user_decides_is_filled_and_not_replaced() {
    let bench = Bench::new(FILES);
    let restore = bench.plan(&bench.run("rm -r data").backup);
    bench.sh("mkdir data; echo mine > data/x; echo mine > data/z");
    let failures = restore.apply().unwrap().failures;
    assert_eq!(failures.iter().map(|failure| &failure.what).collect::<Vec<_>>(), ["data/x"]);
    assert_eq!(bench.sh("cat data/x data/z data/old/y"), "mine\nmine\ndata/old/y");
}

#[test]
fn only_content_that_is_gone_counts_as_an_only_copy() {
    for (script, only_copies, wiped) in
        [("echo more >> a", 0, 0), ("sed -i s/a/x/ a", 1, 0), (": > a", 1, 1), ("rm a b", 2, 2)]
    {
        let outcome = Bench::new(FILES).run_opaque(script).backup.outcome.unwrap();
        assert_eq!((outcome.only_copies, outcome.wiped), (only_copies, wiped), "{script}");
    }
}
