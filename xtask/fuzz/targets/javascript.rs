//! A script, as JavaScript and as TypeScript.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let command = "node x.js scratch; node x.ts";
    termaxa_fuzz::judge_file(bytes, &["x.js", "x.ts"], command);
});
