//! A SQL file, in each dialect.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let command = "psql -f x.sql; mysql shop < x.sql; sqlite3 data/app.db < x.sql";
    termaxa_fuzz::judge_file(bytes, &["x.sql"], command);
});
