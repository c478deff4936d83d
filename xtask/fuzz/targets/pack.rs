//! The sample store, with one pack, index or manifest replaced. The first byte says which.

#![no_main]

use std::fs;
use std::path::Path;

use termaxa_insure::{Selection, Store};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/formats/insurance-1");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, replacement)) = bytes.split_first() else { return };
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("store");
    let project = scratch.path().join("project");
    fs::create_dir(&project).unwrap();
    fs::copy(Path::new(SAMPLE).join("machine.key"), scratch.path().join("machine.key")).unwrap();

    let mut files = Vec::new();
    for part in ["index", "manifests", "packs"] {
        fs::create_dir_all(folder.join(part)).unwrap();
        for entry in fs::read_dir(Path::new(SAMPLE).join("store").join(part)).unwrap().flatten() {
            let copy = folder.join(part).join(entry.file_name());
            fs::copy(entry.path(), &copy).unwrap();
            files.push(copy);
        }
    }
    files.sort();
    fs::write(&files[usize::from(*choice) % files.len()], replacement).unwrap();

    // A restore is only planned: a damaged store must not choose where the fuzzer writes.
    let store = Store::open(&folder, scratch.path(), &project);
    for backup in store.list().unwrap_or_default() {
        _ = store.plan_rollback(&backup, &Selection::default());
    }
    _ = (store.size(), store.verify());
});
