//! Any text on its way into the record.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    termaxa_parse::redact(&String::from_utf8_lossy(bytes));
});
