//! A policy file: read, checked, and used.

#![no_main]

use termaxa_fuzz::{PROJECT, WORLD};
use termaxa_policy::{Call, Policy, PolicyFile, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = PolicyFile::parse(bytes, "policy.yaml".as_ref()) else { return };
    file.problems(PROJECT.as_ref(), &*WORLD);
    let call = Call::shell("git push origin main; cat .env > é; rm -rf src");
    Policy::new(file).judge(&read(&call, PROJECT.as_ref(), &*WORLD));
});
