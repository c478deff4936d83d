//! What reaches the record of a text.

use std::fs;

use termaxa_audit::{Change, Crossing, printable};

use crate::{Scratch, allowed};

#[test]
fn a_commands_secret_is_masked_in_every_field() {
    let scratch = Scratch::new();
    let mut record = allowed("s", "1", "deploy --token Tr0ub4dor");
    record.reason = "runs Tr0ub4dor, in `x://a:Tr0ub…`".into();
    record.preview = Some("Tr0ub4dor".into());
    record.matched_rule = Some("PASSWORD=Tr0ub4dor *".into());
    record.changes.push(Change::new("created", "/app/Tr0ub4dor"));
    record.tripwires.push(Crossing::new("network", vec!["Tr0ub4dor".into()], None));
    scratch.append(record);
    assert!(!fs::read_to_string(scratch.project.log().file()).unwrap().contains("Tr0ub"));
}

#[test]
fn control_characters_reach_neither_the_file_nor_the_screen() {
    let scratch = Scratch::new();
    let command = "a\x1b[2K\r\u{9b}\u{202e}\nb";
    scratch.append(allowed("s", "1", command));
    assert!(fs::read_to_string(scratch.project.log().file()).unwrap().is_ascii());
    assert_eq!(scratch.records()[0].command, command);
    assert_eq!(printable(command), r"a\u{1b}[2K\r\u{9b}\u{202e}\nb");
}
