//! Nothing in a store can be read without its key, and losing the key costs only what is old.

use std::fs;

use super::bench::{Bench, paths};
use super::formats::sample;
use crate::{Error, Retention, Selection, Store, Vault, disk};

fn is_in_the_clear(bench: &Bench, needle: &[u8]) -> bool {
    paths(&bench.store.state_root)
        .iter()
        .filter(|path| path.is_file())
        .any(|file| fs::read(file).unwrap().windows(needle.len()).any(|window| window == needle))
}

/// As a new process would, which has yet to read the key.
fn reopen(bench: &mut Bench) {
    bench.store = Store::open(&bench.store.folder, &bench.store.state_root, &bench.project);
}

#[test]
fn no_content_hash_or_listed_name_is_in_the_state() {
    let content = "tulip-9000\n";
    let url = "https://hooks.example.invalid/heron-4711";
    let bench = Bench::new("echo tulip-9000 > notes; touch walrus; ln -s badger link");
    let vault = Vault::open(&bench.store.state_root);
    vault.set("webhook", url).unwrap();
    let backup = bench.run_opaque("rm notes").backup;

    let hash = blake3::hash(content.as_bytes());
    for needle in [&b"tulip"[..], b"heron", b"walrus", b"badger", hash.as_bytes()] {
        assert!(!is_in_the_clear(&bench, needle), "{needle:?}");
    }
    assert_eq!(vault.get("webhook").unwrap().unwrap(), url);
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat notes"), content.trim_end());
}

#[test]
fn a_hook_or_a_prune_encrypts_an_old_store_and_it_still_restores() {
    for by_hook in [true, false] {
        let bench = sample();
        assert!(is_in_the_clear(&bench, b"line\n"));
        if by_hook {
            bench.store.tidy(&Retention::default(), disk::patiently()).unwrap();
        } else {
            bench.store.prune(&Retention::default()).unwrap();
        }
        assert!(!is_in_the_clear(&bench, b"line\n"));
        assert_eq!(bench.store.verify().unwrap().whole, 1);
        bench.rollback(&bench.store.list().unwrap()[0]);
        bench.sh("yes line | head -n 40000 | cmp - data/long.txt");
        assert_eq!(bench.sh("cat data/.env"), "GREETING=hello");
    }
}

#[test]
fn content_keeps_the_address_that_an_old_store_gave_it() {
    let bench = sample();
    let old = bench.store.list().unwrap().remove(0);
    bench.rollback(&old);
    for _ in ["in the clear", "encrypted"] {
        let restore = bench.store.plan_rollback(&old, &Selection::default()).unwrap();
        assert!(restore.edits().is_empty() && restore.leftovers().is_empty());
        drop(restore);
        bench.store.prune(&Retention::default()).unwrap();
    }
}

#[test]
fn a_lost_or_damaged_key_costs_the_old_backups_until_it_is_back() {
    for loss in ["rm ../state/machine.key", "echo junk > ../state/machine.key"] {
        let mut bench = Bench::new("echo one > a; echo two > b; sleep 0.1");
        let old = bench.run_opaque("rm a").backup;
        bench.sh(&format!("cp ../state/machine.key ../spare; {loss}"));
        reopen(&mut bench);

        let new = bench.run_opaque("rm b").backup;
        let planned = bench.store.plan_rollback(&old, &Selection::default()).map(drop);
        assert!(matches!(planned, Err(Error::Undecryptable(_))), "{planned:?}");
        assert_eq!(bench.store.verify().unwrap().damaged, [old.id]);
        assert_eq!(bench.store.prune(&Retention::default()).unwrap().removed, []);
        bench.rollback(&new);

        bench.sh("cp ../spare ../state/machine.key");
        reopen(&mut bench);
        bench.rollback(&old);
        assert_eq!(bench.sh("cat a b"), "one\ntwo");
    }
}

#[test]
fn what_a_lost_key_sealed_is_stored_afresh_and_goes_with_its_last_backup() {
    let mut bench = sample();
    bench.store.prune(&Retention::default()).unwrap();
    let locked = disk::names(&bench.store.folder.join("packs")).unwrap();
    bench.sh("rm ../state/machine.key; yes line | head -n 40000 > long.txt");
    reopen(&mut bench);

    let backup = bench.run("rm long.txt").backup;
    bench.store.prune(&Retention::new(1, 0, u64::MAX)).unwrap();
    let packs = disk::names(&bench.store.folder.join("packs")).unwrap();
    assert!(locked.iter().all(|pack| !packs.contains(pack)));
    bench.rollback(&backup);
    bench.sh("yes line | head -n 40000 | cmp - long.txt");
}
