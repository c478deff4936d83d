//! What a checkpoint has no room for costs little, and its loss still shows.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use termaxa_preview::Impact;

use super::bench::{Bench, noise};
use crate::backup::SavePlan;
use crate::stored::{Intent, Reach};
use crate::{Occasion, Origin, Retention, Store, disk};

/// A project with 600 ignored files, for nearly none of which there is room.
fn with_data(setup: &str) -> Bench {
    let mut bench = Bench::new(&format!(
        "git init -q; echo data > .gitignore; mkdir -p data/a data/b
        for n in $(seq 300); do printf %0500d $n > data/a/$n; printf %0500d $n > data/b/$n; done
        touch -t 202001010000 data/*/*; {setup}; sleep 0.1"
    ));
    bench.budget.bytes = 400;
    bench.run_opaque("true");
    bench
}

fn bytes_read_by_a_checkpoint(bench: &Bench) -> u64 {
    let read = AtomicU64::new(0);
    bench
        .store
        .baseline(&bench.budget, &|progress| read.store(progress.done, Ordering::Relaxed))
        .unwrap();
    read.into_inner()
}

#[test]
fn the_loss_of_a_left_out_file_shows_by_name() {
    let bench = with_data("true");
    assert!(bench.store.shortlists().exists());
    let finished = bench.run_opaque("rm data/a/7; mv data/b/8 data/b/eight");
    assert_eq!(finished.beyond_help, [bench.project.join("data/a/7")]);
    assert_eq!(bench.insure("./opaque").missed, 599);
}

#[test]
fn work_among_left_out_files_is_still_saved() {
    let bench = with_data("echo one > data/a/notes");
    bench.sh("echo two > data/a/notes; echo new > data/b/new");
    let backup = bench.run_opaque("rm data/a/notes data/b/new").backup;
    assert_eq!(backup.missed, 600);
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat data/a/notes data/b/new"), "two\nnew");
}

#[test]
fn a_left_out_file_that_git_tracks_is_saved_once_it_is_edited() {
    let bench = with_data("git add -f data/a/7; git commit -qm one");
    bench.sh("echo edited > data/a/7");
    let backup = bench.run_opaque("rm data/a/7").backup;
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat data/a/7"), "edited");
}

#[test]
fn a_larger_budget_takes_up_what_was_left_out() {
    let mut bench = with_data("true");
    bench.budget.bytes = 1 << 30;
    assert_eq!(bench.insure("./opaque").missed, 0);
}

#[test]
fn a_named_path_is_saved_in_a_left_out_folder() {
    let mut bench = with_data("true");
    bench.budget.bytes = 600;
    let before = bench.sh("cat data/a/7");
    let backup = bench.run("rm data/a/7; ./opaque || true").backup;
    assert!(backup.checkpoint && backup.covers_targets());
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat data/a/7"), before);
}

#[test]
fn a_named_path_is_saved_in_a_rebuildable_folder() {
    let bench = Bench::new(
        "git init -q; echo node_modules > .gitignore; echo {} > package.json
        mkdir -p node_modules/a; echo K=1 > node_modules/a/.env",
    );
    let named = bench.project.join("node_modules/a/.env");
    let plan = SavePlan {
        checkpoints: vec![&bench.project],
        targets: vec![(&named, Reach::Entry, Intent::Other)],
        ..SavePlan::default()
    };
    let occasion = Occasion::new("rm");
    let taken = bench.store.take(
        &plan,
        &Impact::default(),
        Origin::Command,
        &occasion,
        &bench.budget,
        &|_| {},
    );
    let backup = taken.unwrap().unwrap();
    bench.sh("rm node_modules/a/.env");
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat node_modules/a/.env"), "K=1");
}

#[test]
fn only_the_end_of_a_growing_log_is_read() {
    let text = |seed, len| -> Vec<u8> { noise(seed, len).iter().map(|byte| byte | 1).collect() };
    let bench = Bench::new("");
    let path = bench.project.join("dev.log");
    let mut content = text(1, 9 << 20);
    fs::write(&path, &content).unwrap();
    assert!(bytes_read_by_a_checkpoint(&bench) >= 9 << 20);
    for seed in 2..5 {
        let line = text(seed, 70_000);
        fs::File::options().append(true).open(&path).unwrap().write_all(&line).unwrap();
        content.extend(line);
        assert!(bytes_read_by_a_checkpoint(&bench) < 1 << 20);
    }
    // Reading all of it gives the same chunks, and so adds no content.
    assert!(bench.insure("rm dev.log").stored < 2000);

    // A log that starts afresh and grows past its old size is another text.
    content = text(9, 10 << 20);
    fs::write(&path, &content).unwrap();
    bench.rollback(&bench.run_opaque("rm dev.log").backup);
    assert!(fs::read(&path).unwrap() == content);
}

/// A project with `big`, which no checkpoint has room for.
fn with_big_file() -> Bench {
    let mut bench = Bench::new("mkdir data; seq 9999 > data/big; chmod 640 data/big; sleep 0.1");
    bench.budget.bytes = 1000;
    bench
}

fn links(bench: &Bench) -> usize {
    bench.store.backups_with_links().unwrap().len()
}

#[test]
fn a_file_past_the_budget_comes_back_from_its_link() {
    for script in
        ["rm data/big", "rm -r data", "echo x > new; mv new data/big", "mv data/big moved"]
    {
        let bench = with_big_file();
        let before = bench.sh("cksum data/big; find data/big -perm 640 -links 1");
        let finished = bench.run_opaque(script);
        assert_eq!((finished.backup.linked, finished.backup.unprotected), (1, 0));
        assert_eq!(finished.beyond_help, [] as [PathBuf; 0], "{script}");
        assert_eq!(bench.rollback(&finished.backup), [], "{script}");
        assert_eq!(
            bench.sh("cksum data/big; find data/big -perm 640 -links 1"),
            before,
            "{script}"
        );
    }
}

#[test]
fn a_link_lasts_no_longer_than_its_command_unless_the_file_is_lost() {
    let bench = with_big_file();
    for script in ["true", "touch other", "mv data moved"] {
        bench.run_opaque(script);
        assert_eq!(links(&bench), 0, "{script}");
    }
    let finished = bench.run_opaque("rm moved/big");
    assert_eq!(finished.lost, [bench.project.join("moved/big")]);

    // It is larger than this, so a hook gives it a day and a prune does not.
    let small = Retention::new(50, 30, 40_000);
    bench.store.tidy(&small, disk::patiently()).unwrap();
    bench.store.prune(&Retention::default()).unwrap();
    assert_eq!(links(&bench), 1);
    bench.store.prune(&small).unwrap();
    assert_eq!(links(&bench), 0);
}

#[test]
fn a_write_in_place_is_undone_from_a_clone_and_named_with_a_hard_link() {
    let bench = with_big_file();
    bench.insure("./opaque");
    let is_clone = bench.sh("find data/big -links 1") == "data/big";
    bench.sh("echo short > data/big");
    let finished = bench.finish("./opaque");
    let leftovers = bench.rollback(&finished.backup);
    assert_eq!(finished.beyond_help.is_empty(), is_clone);
    assert_eq!(leftovers.is_empty(), is_clone);
    assert_eq!(bench.sh("tail -1 data/big"), if is_clone { "9999" } else { "short" });
}

#[test]
fn commands_with_no_known_end_do_not_pile_up_links() {
    let bench = with_big_file();
    for _ in 0..12 {
        bench.insure("./opaque");
        bench.store.tidy(&Retention::default(), disk::patiently()).unwrap();
    }
    assert_eq!(links(&bench), 8);
    bench.sh("rm data/big");
    bench.store.tidy(&Retention::default(), disk::patiently()).unwrap();
    bench.rollback(&bench.finish("./opaque").backup);
    bench.sh("seq 9999 | cmp - data/big");
}

#[test]
fn what_is_neither_saved_nor_linked_nor_in_git_is_counted() {
    assert_eq!(with_data("true").insure("./opaque").unprotected, 600);

    let bench = with_big_file();
    bench.sh("git init -q; git add data; git commit -qm one");
    let backup = bench.insure("./opaque");
    assert_eq!((backup.missed, backup.linked, backup.unprotected), (1, 0, 0));

    let mut bench = with_big_file();
    let Ok(other_disk) = tempfile::tempdir_in("/dev/shm") else { return };
    let state = other_disk.path();
    bench.store = Store::open(&state.join("store"), state, &bench.project);
    let backup = bench.insure("./opaque");
    assert_eq!((backup.linked, backup.unprotected, links(&bench)), (0, 1, 0));
}
