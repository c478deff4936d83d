//! Whatever bytes of a pack or an index go bad, reading gives the right content or an error.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;

use super::bench::paths;
use super::formats::sample;
use super::random::seeded;
use crate::Selection;

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_damaged_store_never_panics_or_restores_wrong_content(
        file: Index,
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let bench = sample();
        let store = &bench.store;
        let files = ["index", "packs"].map(|part| store.folder.join(part));
        let files: Vec<_> = files.iter().flat_map(|part| paths(part)).filter(|path| path.is_file()).collect();
        let mut bytes = fs::read(file.get(&files)).unwrap();
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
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
