//! Ties the table of programs to the fixtures.

use std::collections::BTreeSet;
use std::path::Path;

#[test]
fn every_known_program_is_in_a_case() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/commands");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let text: String = files.filter_map(|file| std::fs::read_to_string(file).ok()).collect();
    let text = text.to_lowercase();
    let cases = text.lines().filter(|line| !line.starts_with('#'));
    let words: BTreeSet<_> =
        cases.flat_map(|line| line.split([' ', ';', '(', ')', '|', '/', '\'', '"'])).collect();
    // `pypy3` is a case of `pypy`.
    let unversioned = words.iter().map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let words: BTreeSet<_> = unversioned.chain(words.iter().copied()).collect();
    let mut missing = termaxa_parse::known_programs();
    missing.retain(|name| !words.contains(name.to_lowercase().as_str()));
    assert!(missing.is_empty(), "add a case under fixtures/commands for: {}", missing.join(" "));
}
