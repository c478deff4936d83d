//! What an earlier release wrote must still open. The samples in `fixtures/formats/` are never rewritten.

use super::bench::{Bench, carry_out};
use crate::{Error, Obstacle, Retention, Selection, Vault};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/insurance-1");

pub(super) fn sample() -> Bench {
    Bench::new(&format!("cp -R '{SAMPLE}' ../state"))
}

#[test]
fn the_first_store_manifest_and_vault_still_open() {
    let bench = sample();
    let [backup] = &bench.store.list().unwrap()[..] else { panic!("expected one backup") };
    assert_eq!((&*backup.command, backup.files), ("rm -r data", 4));
    assert_eq!(bench.store.verify().unwrap().whole, 1);
    bench.rollback(backup);
    bench.sh("yes line | head -n 40000 | cmp - data/long.txt");
    assert_eq!(bench.sh("cat data/.env data/link"), "GREETING=hello\nnotes");

    let vault = Vault::open(&bench.store.state_root);
    assert_eq!(vault.names().unwrap(), ["webhook"]);
    assert_eq!(vault.get("webhook").unwrap().unwrap(), "https://hooks.example.invalid/sample");
}

/// A project and its state, as the first release left them after the command that `make.sh` shows.
fn sample_of(kind: &str) -> Bench {
    Bench::new(&format!("tar -xzf '{SAMPLE}-kinds/{kind}.tar.gz' --no-same-owner -C .."))
}

#[test]
fn every_kind_of_backup_that_the_first_release_took_is_undone() {
    let log = "git log --format=%s";
    for (kind, question, answer) in [
        ("checkpoint", "cat notes tracked; ls".to_owned(), "only first notes tracked"),
        ("no-end", "cat notes".to_owned(), "only"),
        ("history", format!("git fsck; {log}"), "first"),
        (
            "git-state",
            format!("git branch --format='%(HEAD)%(refname:short)'; {log}; git show :tracked"),
            "*main side first second",
        ),
        (
            "pins",
            format!("{log}; cat tracked; git show stash:tracked"),
            "second first edit stashed",
        ),
        ("remote", format!("cd ../origin.git; {log} main"), "first"),
        ("sqlite", "sqlite3 app.db 'select x from t'".to_owned(), "1 2"),
        ("undone", "cat notes tracked".to_owned(), "only first"),
    ] {
        let bench = sample_of(kind);
        assert_eq!(bench.store.verify().unwrap().damaged, [], "{kind}");
        bench.store.prune(&Retention::new(50, 36_500, u64::MAX)).unwrap();
        let (_, restore) = bench.store.plan_undo(&Selection::default()).unwrap().next.unwrap();
        // With no known end, the files' having another owner here is a difference that is kept.
        assert!(carry_out(restore).iter().all(|(_, why)| *why == Obstacle::Unsure), "{kind}");
        let found = bench.sh(&question);
        assert_eq!(found.split_whitespace().collect::<Vec<_>>().join(" "), answer, "{kind}");
    }
}

#[test]
fn the_first_releases_pins_move_into_the_store_at_the_next_call() {
    let bench = sample_of("pins");
    let backup = bench.store.list().unwrap().pop().unwrap();
    bench.sh("git update-ref refs/termaxa/backup/b-0000000000 HEAD");
    bench.run("touch new");
    let pins = bench.sh("git for-each-ref --format='%(refname)' refs/termaxa");
    assert_eq!(pins, "refs/termaxa/backup/b-0000000000", "only another store's pin stays");

    bench.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    let backup = bench.store.find(&backup.id.to_string()).unwrap();
    assert_eq!(backup.notes, [""; 0]);
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.sh("git log --format=%s; git show stash:tracked"), "second\nfirst\nstashed");
    bench.store.stash(&backup).unwrap();
    assert_eq!(bench.sh("git show stash:tracked"), "edit");
}

#[test]
fn an_undo_by_the_first_release_can_be_taken_back() {
    let bench = sample_of("undone");
    assert_eq!(bench.rollback(bench.store.list().unwrap().last().unwrap()), []);
    assert_eq!(bench.sh("cat tracked"), "second");
}

#[test]
fn a_ripcord_that_the_first_release_set_is_pulled() {
    let bench = sample_of("ripcord");
    let set_just_now = "s/\"secs_since_epoch\": [0-9]*/\"secs_since_epoch\": '$(date +%s)'/";
    bench.sh(&format!("for f in ../state/store/ripcords/*.json; do sed '{set_just_now}' $f > ../new; mv ../new $f; done"));
    let point = bench.store.ripcord("sample").unwrap().unwrap();
    assert_eq!(carry_out(bench.store.plan_pull(&point, &[]).unwrap()), []);
    assert_eq!(
        bench.sh("cat notes tracked; git log --format=%s; test ! -x tracked"),
        "only\nfirst\nfirst"
    );
}

#[test]
fn a_restore_that_the_first_release_began_is_finished() {
    let bench = sample_of("journal");
    assert_eq!(bench.sh("git log --format=%s"), "second\nfirst");
    let finished = bench.store.recover().unwrap();
    assert_eq!(finished[0].failures, []);
    assert_eq!(
        bench.sh("cat notes; git log --format=%s; git status --short"),
        "only\nfirst\n?? notes"
    );
}

#[test]
fn a_newer_format_is_refused_and_not_pruned() {
    let raise_binary =
        |file| format!("printf c | dd of=$(ls {file} | head -1) bs=1 seek=4 conv=notrunc");
    for raise in [
        "echo '{\"version\": 99}' > $(ls store/manifests/*)".to_owned(),
        raise_binary("store/index/*"),
    ] {
        let bench = sample();
        bench.sh(&format!("cd ../state; {raise}"));
        let pruned = bench.store.prune(&crate::Retention::default());
        assert!(matches!(pruned, Err(Error::NewerFormat { version: 99, .. })), "{pruned:?}");
    }
    let bench = sample();
    bench.sh(&raise_binary("../state/vault/*"));
    let secret = Vault::open(&bench.store.state_root).get("webhook");
    assert!(matches!(secret, Err(Error::NewerFormat { .. })));
}
