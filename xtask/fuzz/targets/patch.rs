//! An `apply_patch` envelope, and a unified diff.

#![no_main]

use termaxa_fuzz::{WORLD, judge, judge_file};
use termaxa_parse::Call;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    judge(&Call::Patch { text: String::from_utf8_lossy(bytes).into() }, &*WORLD);
    judge_file(bytes, &["x.diff"], "patch -p1 < x.diff; git apply x.diff");
});
