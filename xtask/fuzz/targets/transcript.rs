//! A transcript of any agent.

#![no_main]

use termaxa_harness::transcript;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    transcript::read(&transcript::find(file.path()).unwrap()[0], &mut drop);
});
