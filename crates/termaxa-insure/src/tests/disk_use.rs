//! How much the store grows, and what pruning takes.

use std::fs;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use super::bench::{Bench, noise};
use crate::{Retention, disk};

#[test]
fn a_small_edit_adds_little_even_in_a_wide_directory() {
    let bench = Bench::new("");
    (0..2000).for_each(|n| fs::write(bench.project.join(format!("{n}")), noise(n, 500)).unwrap());
    std::thread::sleep(Duration::from_millis(100));
    bench.insure("./opaque");
    let first = bench.store.size().unwrap();
    for n in 0..20 {
        fs::write(bench.project.join(format!("{}", n * 97)), "edited").unwrap();
        bench.insure("./opaque");
    }
    let added = bench.store.size().unwrap() - first;
    assert!(added < 20 * 30_000, "{added} bytes");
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
    (0..4).for_each(|n| fs::write(bench.project.join(format!("{n}")), noise(n, 100_000)).unwrap());
    let commands = ["rm 0", "mv 1 one", "mv 2 two", "mv 3 three"];
    let cap = Retention::new(50, 30, 350_000);
    let ids = commands.map(|command| {
        let id = bench.run(command).backup.id;
        bench.store.tidy(&cap, disk::patiently()).unwrap();
        id
    });
    assert_eq!(bench.store.ids().unwrap(), [ids[0], ids[2], ids[3]]);
    assert!(bench.store.size().unwrap() <= cap.bytes);
}

#[test]
fn pruning_drops_the_git_refs() {
    let bench = Bench::new("git init -q; echo 1 > a; git add a; git commit -qm one; echo 2 > a");
    bench.run("git reset --hard");
    assert_ne!(bench.sh("git for-each-ref refs/termaxa"), "");
    bench.run("rm a");
    bench.store.prune(&Retention::new(1, 0, u64::MAX)).unwrap();
    assert_eq!(bench.sh("git for-each-ref refs/termaxa"), "");
}
