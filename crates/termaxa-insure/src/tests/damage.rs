//! Whatever bytes of a pack or an index go bad, reading gives the right content or an error.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;

use super::bench::{Bench, noise, paths};
use super::formats::sample;
use super::random::seeded;
use crate::{Retention, Selection};

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_damaged_store_never_panics_or_restores_wrong_content(
        is_encrypted: bool,
        file: Index,
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let bench = sample();
        let store = &bench.store;
        if is_encrypted {
            store.prune(&Retention::default()).unwrap();
        }
        let mut files = [paths(&store.folder.join("index")), paths(&store.folder.join("packs"))].concat();
        files.retain(|path| path.is_file());
        let mut bytes = fs::read(file.get(&files)).unwrap();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        fs::write(file.get(&files), bytes).unwrap();

        let backup = store.list().unwrap().remove(0);
        _ = store.plan_rollback(&backup, &Selection::default()).and_then(|plan| plan.apply());
        _ = store.verify();
        for (name, content) in [(".env", "GREETING=hello\n".into()), ("long.txt", "line\n".repeat(40_000))] {
            let restored = fs::read_to_string(store.project.join("data").join(name));
            prop_assert!(restored.ok().is_none_or(|restored| restored == content), "{name}");
        }
    }
}

#[test]
fn the_next_backup_of_damaged_content_mends_the_older_one() {
    let bench = Bench::new("");
    fs::write(bench.project.join("a"), noise(1, 50_000)).unwrap();
    let old = bench.insure("rm a");
    bench.sh("printf damage | dd of=$(ls ../state/store/packs/*) bs=1 seek=9000 conv=notrunc");
    assert_eq!(bench.store.verify().unwrap().damaged, [old.id]);
    bench.insure("rm a");
    assert_eq!(bench.store.verify().unwrap().whole, 2);
}

#[test]
fn a_pack_whose_key_id_is_damaged_is_still_read_and_kept() {
    let bench = Bench::new("echo only > a");
    let backup = bench.insure("rm a");
    bench.sh("printf damage | dd of=$(ls ../state/store/packs/*) bs=1 seek=8 conv=notrunc; rm a");
    bench.store.prune(&Retention::default()).unwrap();
    bench.rollback(&backup);
    assert_eq!(bench.sh("cat a"), "only");
}
