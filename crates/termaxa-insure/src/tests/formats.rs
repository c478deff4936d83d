//! What an earlier release wrote must still open. The sample in `fixtures/formats/` is never rewritten.

use super::bench::Bench;
use crate::{Error, Vault};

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

#[test]
fn a_newer_format_is_refused_and_not_pruned() {
    let raise_binary =
        |file| format!("printf '\\2' | dd of=$(ls {file} | head -1) bs=1 seek=4 conv=notrunc");
    for raise in [
        "echo '{\"version\": 2}' > $(ls store/manifests/*)".to_owned(),
        raise_binary("store/index/*"),
    ] {
        let bench = sample();
        bench.sh(&format!("cd ../state; {raise}"));
        let pruned = bench.store.prune(&crate::Retention::default());
        assert!(matches!(pruned, Err(Error::NewerFormat { version: 2, .. })), "{pruned:?}");
    }
    let bench = sample();
    bench.sh(&raise_binary("../state/vault/*"));
    let secret = Vault::open(&bench.store.state_root).get("webhook");
    assert!(matches!(secret, Err(Error::NewerFormat { .. })));
}
