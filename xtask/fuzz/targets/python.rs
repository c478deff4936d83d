//! A Python script.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let command = "python3 x.py scratch --force";
    termaxa_fuzz::judge_file(bytes, &["x.py"], command);
});
