//! How much the store grows, and what pruning takes.

use std::fs;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use super::bench::{Bench, noise};
use super::faults::{Fault, with_fault};
use crate::{BackupId, Occasion, Retention, Tidied, disk};

fn write_noise(bench: &Bench, files: u64, size: usize) {
    for n in 0..files {
        fs::write(bench.project.join(format!("{n}")), noise(n, size)).unwrap();
    }
}

/// Moves a backup's id and time by so many days, and returns its new id.
fn redate(bench: &Bench, id: BackupId, days: i64) -> BackupId {
    let number = i64::from_str_radix(&id.to_string()[2..], 36).unwrap() + days * 86_400_000_000;
    let digits =
        (0..10).rev().map(|at| char::from_digit((number / 36_i64.pow(at) % 36) as u32, 36));
    let mut backup = bench.store.load(id).unwrap().unwrap();
    backup.id = format!("b-{}", digits.flatten().collect::<String>()).parse().unwrap();
    backup.began = None;
    fs::remove_file(bench.store.manifests().join(format!("{id}.json"))).unwrap();
    bench.store.save(&backup, &bench.store.objects(disk::patiently()).unwrap()).unwrap();
    backup.id
}

#[test]
fn a_small_edit_adds_little_even_in_a_wide_directory() {
    let bench = Bench::new("");
    write_noise(&bench, 2000, 500);
    std::thread::sleep(Duration::from_millis(100));
    bench.insure("./opaque");
    let first = bench.store.size().unwrap();
    for n in 0..20 {
        fs::write(bench.project.join(format!("{}", n * 97)), "edited").unwrap();
        bench.insure("./opaque");
    }
    let added = bench.store.size().unwrap() - first;
    assert!(added < 20 * 50_000, "{added} bytes");
    assert!(disk::names(&bench.store.folder.join("index")).unwrap().len() <= 8);
}

#[test]
fn a_large_file_is_stored_again_only_where_it_changed() {
    let bench = Bench::new("");
    let path = bench.project.join("app.db");
    fs::write(&path, noise(1, 8 << 20)).unwrap();
    assert!(bench.insure("./opaque").stored > 8 << 20);
    fs::File::options().write(true).open(&path).unwrap().write_all_at(b"row", 3 << 20).unwrap();
    assert!(bench.insure("./opaque").stored < 600_000);
    fs::write(&path, [b"shifted".to_vec(), fs::read(&path).unwrap()].concat()).unwrap();
    assert!(bench.insure("./opaque").stored < 600_000);
}

#[test]
fn a_backup_goes_only_when_it_is_both_old_and_not_among_the_newest() {
    let bench = Bench::new("for n in 1 2 3 4; do seq $n 9999 > $n; done");
    let ids = [1, 2, 3, 4].map(|n| bench.run(&format!("rm {n}")).backup.id);
    assert_eq!(bench.store.prune(&Retention::new(1, 1, u64::MAX)).unwrap().removed, []);
    bench.store.tidy(&Retention::new(3, 0, u64::MAX), disk::patiently()).unwrap();
    let pruned = bench.store.prune(&Retention::new(2, 0, u64::MAX)).unwrap();
    assert!(pruned.removed == [ids[1]] && pruned.freed > 60_000, "{pruned:?}");
    assert_eq!(bench.store.ids().unwrap(), ids[2..]);
}

#[test]
fn the_size_cap_evicts_only_copies_last() {
    let bench = Bench::new("");
    write_noise(&bench, 4, 1_000_000);
    let commands = ["rm 0", "mv 1 one", "mv 2 two", "mv 3 three"];
    let cap = Retention::new(50, 30, 3_500_000);
    let ids = commands.map(|command| {
        let id = bench.run(command).backup.id;
        bench.store.tidy(&cap, disk::patiently()).unwrap();
        id
    });
    assert_eq!(bench.store.ids().unwrap(), [ids[0], ids[2], ids[3]]);
    assert!(bench.store.size().unwrap() <= cap.bytes);
}

#[test]
fn a_backup_whose_end_is_unknown_ranks_with_the_only_copies() {
    let bench = Bench::new("");
    write_noise(&bench, 3, 1_000_000);
    let unknown = bench.insure("rm 0").id;
    let moved = bench.run("mv 1 one").backup.id;
    let newest = bench.run("mv 2 two").backup.id;
    assert_eq!(bench.store.prune(&Retention::new(50, 30, 2_500_000)).unwrap().removed, [moved]);
    assert_eq!(bench.store.ids().unwrap(), [unknown, newest]);
}

#[test]
fn a_hook_doubts_a_jump_of_the_clock_and_a_prune_believes_it() {
    let bench = Bench::new("echo 1 > 1; echo 2 > 2");
    let before_jump = redate(&bench, bench.run("rm 1").backup.id, -40);
    bench.run("rm 2");
    let retention = Retention::new(1, 30, u64::MAX);
    for _ in 0..2 {
        bench.store.tidy(&retention, disk::patiently()).unwrap();
        assert_eq!(bench.store.ids().unwrap().len(), 2);
    }
    assert_eq!(bench.store.prune(&retention).unwrap().removed, [before_jump]);
}

#[test]
fn backups_expire_although_a_wrong_clock_dated_them_in_the_future() {
    let bench = Bench::new("touch 1 2 3");
    let wrong = redate(&bench, bench.insure("rm 1").id, 400);
    fs::write(bench.store.folder.join("last-id"), wrong.to_string()).unwrap();
    let later = bench.insure("rm 2").id;
    bench.insure("rm 3");
    assert_eq!(bench.store.prune(&Retention::new(1, 1, u64::MAX)).unwrap().removed, []);
    assert_eq!(bench.store.prune(&Retention::new(1, 0, u64::MAX)).unwrap().removed, [wrong, later]);
}

#[test]
fn the_size_is_what_du_says() {
    let bench = Bench::new("touch $(seq 20)");
    for n in 1..=20 {
        bench.run(&format!("rm {n}"));
    }
    let kilobytes: u64 = bench.sh("du -sk ../state/store | cut -f1").parse().unwrap();
    assert!((kilobytes * 1024).abs_diff(bench.store.size().unwrap()) <= 8192);
}

#[test]
fn the_next_backup_clears_what_a_killed_one_left_and_spares_a_running_one() {
    let bench = Bench::new("echo a > a");
    write_noise(&bench, 1, 5_000_000);
    let drafts = bench.store.folder.join("drafts");
    let impact = bench.impact("rm 0");
    for at in 0.. {
        let insure = || bench.store.insure(&impact, &Occasion::new("rm"), &bench.budget);
        assert!(with_fault(Fault::Kill, at, insure).1, "no kill left a draft");
        if disk::usage(&drafts).unwrap() > 1_000_000 {
            break;
        }
    }
    let mut running = disk::Draft::locked(&drafts).unwrap();
    running.write(b"under way").unwrap();
    bench.insure("rm a");
    assert!(disk::usage(&drafts).unwrap() < 100_000);
    running.publish(&bench.home.join("done"), disk::Durability::Cached).unwrap();
}

#[test]
fn a_store_remembers_its_retention_for_when_the_project_is_gone() {
    let bench = Bench::new("touch a");
    bench.run("rm a");
    assert_eq!(bench.store.last_retention().unwrap(), Retention::default());
    let generous = Retention::new(500, 365, u64::MAX);
    assert_eq!(bench.store.tidy(&generous, disk::patiently()).unwrap(), Tidied::Lightly);
    assert_eq!(bench.store.last_retention().unwrap(), generous);
}
