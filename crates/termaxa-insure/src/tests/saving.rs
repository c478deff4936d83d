//! What a backup holds, and what it says that it does not.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use super::bench::{Bench, paths};
use crate::{BackupId, Error, Obstacle, Occasion, Omission, Retention, Vault};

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
    let (older, newer) = (bench.insure("rm a").id, bench.insure("rm a").id);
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
        scope.spawn(|| (0..4).for_each(|_| drop(store.prune(&Retention::default()).unwrap())));
        for impact in &impacts {
            scope.spawn(|| store.insure(impact, &Occasion::new("rm"), budget).unwrap());
        }
    });
    bench.sh("rm *");
    let backups = bench.store.list().unwrap();
    assert_eq!(backups.iter().map(|backup| backup.id).collect::<HashSet<_>>().len(), 32);
    backups.iter().for_each(|backup| assert_eq!(bench.rollback(backup), []));
    assert_eq!(bench.picture(), before);
}

#[test]
fn ids_keep_rising_when_the_clock_goes_back() {
    let bench = Bench::new(
        "touch a; mkdir -p ../state/store; printf b-y000000000 > ../state/store/last-id",
    );
    assert_eq!(bench.insure("rm a").id.to_string(), "b-y000000001");
    assert_eq!(bench.insure("rm a").id, "b-y000000002".parse::<BackupId>().unwrap());
    assert!(matches!(bench.store.find("y0"), Err(Error::AmbiguousBackup { matches: 2, .. })));
    assert!(matches!(bench.store.find("../x"), Err(Error::UnknownBackup(_))));
}

#[test]
fn secrets_and_their_hashes_are_nowhere_in_the_state() {
    let (content, url) = ("KEY=tulip-9000\n", "https://hooks.example.invalid/heron-4711");
    let bench = Bench::new("echo KEY=tulip-9000 > .env; cp .env copy");
    let state = &bench.store.state_root;
    Vault::open(state).set("webhook", url).unwrap();
    let backup = bench.run_opaque("mv .env renamed; rm copy").backup;

    let hash = blake3::hash(content.as_bytes());
    for file in paths(state).iter().filter(|path| path.is_file()) {
        let bytes = fs::read(file).unwrap();
        for needle in [&b"tulip"[..], b"heron", hash.as_bytes()] {
            assert!(!bytes.windows(needle.len()).any(|window| window == needle), "{file:?}");
        }
    }
    let objects = bench.store.objects(Instant::now() + Duration::from_secs(9)).unwrap();
    let mut marks = crate::mark::Marks::default();
    marks.add_backup(&backup, &objects).unwrap();
    assert!(!marks.live.contains(hash.as_bytes()));

    assert_eq!(Vault::open(state).get("webhook").unwrap().unwrap(), url);
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat .env"), content.trim_end());
}

#[test]
fn a_lost_key_costs_the_old_secrets_and_nothing_else() {
    let mut bench = Bench::new("echo K=1 > .env; echo a > a; sleep 0.1");
    let old = bench.insure("./opaque");
    bench.sh("rm ../state/machine.key");
    bench.store = crate::Store::open(&bench.store.folder, &bench.store.state_root, &bench.project);
    let new = bench.run_opaque("rm .env a").backup;
    assert!(matches!(bench.plan(&old).apply(), Err(Error::Undecryptable(_))));
    assert_eq!(bench.store.verify().unwrap().damaged, [old.id]);
    bench.rollback(&new);
    assert_eq!(bench.sh("cat .env a"), "K=1\na");
}
