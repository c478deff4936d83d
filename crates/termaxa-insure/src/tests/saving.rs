//! What a backup holds, and what it says that it does not.

use std::collections::HashSet;
use std::fs;
use std::time::Instant;

use super::bench::Bench;
use crate::head::Head;
use crate::{BackupId, Error, Obstacle, Occasion, Omission, Retention};

const REPOSITORY: &str = "git init -q; echo node_modules > .gitignore; echo committed > tracked; git add .; git commit -qm one";

#[test]
fn a_checkpoint_has_ignored_files_and_not_rebuildable_ones() {
    let bench = Bench::new(&format!(
        "{REPOSITORY}; mkdir node_modules; touch node_modules/x; echo K=1 > .env; echo .env >> .gitignore"
    ));
    assert_eq!(bench.insure("./opaque").files, 3);
    bench.sh("sleep 0.1");
    assert_eq!(bench.insure("./opaque").files, 3);
    bench.sh("git add -f node_modules");
    assert_eq!(bench.insure("./opaque").files, 4);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    for pause in ["true", "sleep 0.1"] {
        let bench = Bench::new(&format!("echo one > a; touch -t 202001010000 a; {pause}"));
        let finished = bench.run_opaque("echo two > a; touch -t 202001010000 a");
        assert_eq!(finished.changes.files.len(), 1);
    }
}

#[test]
fn only_content_that_is_nowhere_else_is_called_lost() {
    let bench = Bench::new(&format!("{REPOSITORY}; echo only > only; echo moved > moved"));
    bench.run("echo own > own");
    let finished = bench.run_opaque("rm tracked only own; mv moved elsewhere");
    assert_eq!(finished.lost, [bench.project.join("only")]);
}

#[test]
fn past_the_budget_unsaved_work_comes_first_and_the_rest_is_named() {
    let mut bench = Bench::new(&format!(
        "echo unsaved > ../old; touch -t 202001010000 ../old; {REPOSITORY}; mv ../old ."
    ));
    bench.budget.files = 1;
    let backup = bench.insure("./opaque");
    let missed: Vec<_> = backup.not_saved.iter().map(|it| (bench.name(&it.path), it.why)).collect();
    assert_eq!(
        missed,
        [".gitignore", "tracked"].map(|name| (name.to_owned(), Omission::OverBudget))
    );
    assert!(backup.covers_targets());

    bench.sh("rm old tracked");
    let skipped = bench.rollback(&bench.finish("./opaque").backup);
    assert_eq!(skipped, [("tracked".to_owned(), Obstacle::NotSaved(Omission::OverBudget))]);
    assert_eq!(bench.sh("cat old"), "unsaved");
}

#[test]
fn a_large_folder_is_not_copied_bit_by_bit() {
    let mut bench = Bench::new("for n in 1 2 3 4; do seq $n 1000 > $n; done; sleep 0.1");
    bench.budget.bytes = 8000;
    assert_eq!([(); 3].map(|()| bench.insure("./opaque").files), [2; 3]);
}

#[test]
fn a_target_that_time_left_no_room_for_is_not_called_covered() {
    let bench = Bench::new("mkdir data; echo a > data/a");
    let mut late = bench.budget;
    late.deadline = Instant::now();
    let backup = bench.store.insure(&bench.impact("rm -r data"), &Occasion::new("rm"), &late);
    assert!(!backup.unwrap().unwrap().covers_targets());
}

#[test]
fn a_repeated_call_key_finishes_the_newest_backup_first() {
    let bench = Bench::new("echo a > a");
    assert!(bench.store.finish("rm a", crate::Ending::default(), &bench.budget).unwrap().is_none());
    assert!(!bench.store.folder.exists());
    let older = bench.insure("rm a").id;
    let newer = bench.insure("rm a").id;
    assert_eq!(bench.finish("rm a").backup.id, newer);
    bench.store.abandon("rm a").unwrap();
    assert!(older < newer && bench.store.ids().unwrap() == [newer]);
}

#[test]
fn backups_taken_at_once_beside_a_prune_all_restore() {
    let bench = Bench::new("for n in $(seq 32); do seq $n 99 > $n; cp $n twin$n; done");
    let before = bench.picture();
    let impacts: Vec<_> =
        (1..=32).map(|n| bench.impact(&format!("rm {n} twin{}", 33 - n))).collect();
    // What is discarded is garbage that the new backups then reuse, while it is being swept.
    bench.store.discard(bench.insure("rm twin*").id).unwrap();
    std::thread::scope(|scope| {
        let Bench { store, budget, .. } = &bench;
        scope.spawn(|| {
            for _ in 0..4 {
                store.prune(&Retention::default()).unwrap();
            }
        });
        for impact in &impacts {
            scope.spawn(|| store.insure(impact, &Occasion::new("rm"), budget).unwrap());
        }
    });
    bench.sh("rm *");
    let backups = bench.store.list().unwrap();
    assert_eq!(backups.iter().map(|backup| backup.id).collect::<HashSet<_>>().len(), 32);
    for backup in &backups {
        assert_eq!(bench.rollback(backup), []);
    }
    assert_eq!(bench.picture(), before);
}

#[test]
fn ids_keep_rising_when_the_clock_goes_back() {
    let bench = Bench::new(
        "touch a; mkdir -p ../state/store; printf b-y000000000 > ../state/store/last-id",
    );
    assert_eq!(bench.insure("rm a").id.to_string(), "b-y000000001");
    let backup = bench.insure("rm a");
    assert_eq!(backup.id, "b-y000000002".parse::<BackupId>().unwrap());
    assert!(backup.time().elapsed().is_ok(), "it is dated in the future");
    assert!(matches!(bench.store.find("y0"), Err(Error::AmbiguousBackup { matches: 2, .. })));
    assert!(matches!(bench.store.find("../x"), Err(Error::UnknownBackup(_))));
}

/// A write through a memory map can leave a file's stat just as it was, and so does this.
fn change_unseen(bench: &Bench, name: &str, content: &str) {
    let path = bench.project.join(name);
    fs::write(&path, content).unwrap();
    let objects = bench.store.objects(crate::disk::patiently()).unwrap();
    let mut root = Head::stored_roots(&bench.store).unwrap().remove(0);
    let mut entries = root.node.as_ref().unwrap().entries(&objects).unwrap();
    let (_, node) = entries.iter_mut().find(|(entry, _)| entry == name).unwrap();
    node.stat = crate::sys::stat(&path).unwrap();
    let writer = objects.writer().unwrap();
    root.node = Some(crate::tree::store_directory(root.node.unwrap(), &entries, &writer).unwrap());
    writer.commit().unwrap();
    let mut head = Head::default();
    head.request(bench.project.clone(), root.reach, None, &bench.store, &objects).unwrap();
    head.advance(&[root], &bench.store).unwrap();
}

#[test]
fn a_write_that_no_stat_shows_is_saved_if_the_file_was_just_written_or_is_named() {
    let many_later_files = "sleep 0.1; for n in $(seq 40); do echo $n > $n; done";
    for (then, command) in [("true", "./opaque"), (many_later_files, "rm a; ./opaque")] {
        let bench = Bench::new(&format!("echo old > a; {then}; sleep 0.1"));
        bench.insure("./opaque");
        change_unseen(&bench, "a", "new\n");
        bench.insure(command);
        bench.sh("rm a");
        bench.rollback(&bench.finish(command).backup);
        assert_eq!(bench.sh("cat a"), "new", "{command}");
    }
}
