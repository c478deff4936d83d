//! The programs' options are strings with spaces between the names, which the compiler cannot check.
//! A name that has lost its dash would never match, and nothing else would say so.
//!
//! This reads the source, so that it also sees the lists on paths that no case takes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The calls whose first argument is always a list of options.
const TAKE_OPTIONS: &[&str] = &[
    ".valued(",
    ".has(",
    ".has_last(",
    ".is_on(",
    ".value(",
    ".values(",
    ".file_values(",
    "harmless(",
    "changes(",
];

/// The words with no dash that belong in a list of options, each with its file.
const EXCEPTIONS: &[(&str, &str)] = &[
    // Rails takes its environment as an argument too.
    ("databases/frameworks.rs", "RAILS_ENV=test"),
    // This is looked up among make's variables, by a method that is also called `value`.
    ("dev/tasks/make.rs", ".DEFAULT_GOAL"),
    // find's operator, beside `-o`.
    ("files/find/expression.rs", ","),
];

/// Its programs take switches such as `/s`, which are listed without their slash.
const SWITCHES_FILE: &str = "windows.rs";

#[test]
fn every_option_starts_with_a_dash_or_is_a_declared_exception() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/programs");
    let mut lists = 0;
    let mut undashed = BTreeSet::new();
    for path in source_files(&top) {
        let file = path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/");
        for list in option_lists(&std::fs::read_to_string(&path).unwrap()) {
            let is_switches = file == SWITCHES_FILE && !list.starts_with('-');
            if is_switches {
                continue;
            }
            lists += 1;
            for word in undashed_words(&list) {
                undashed.insert(format!("{file}: {word}"));
            }
        }
    }
    assert!(lists > 500, "only {lists} lists were found, so the scan no longer fits the source");

    let mut declared = BTreeSet::new();
    for (file, words) in EXCEPTIONS {
        declared.extend(words.split(' ').map(|word| format!("{file}: {word}")));
    }
    assert_eq!(undashed, declared);
}

#[test]
fn the_scan_finds_a_lost_dash_wherever_it_stands() {
    for source in [
        r#"args.has("force")"#,
        r#"const VALUED: &str = "-o --output force";"#,
        r#"Args::parse(command.args, "force -o --output")"#,
        r#".options(&[("force", Instead(DESTROYS))])"#,
        "let quote = '\"';\n// \"\n.valued(\n\"-o \\\n force\")",
    ] {
        let lists = option_lists(source);
        let words: Vec<_> = lists.iter().flat_map(|list| undashed_words(list)).collect();
        assert_eq!(words, ["force"], "{source}");
    }
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(source_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The string literals that are lists of options, by where they stand or by what they hold.
fn option_lists(source: &str) -> Vec<String> {
    let lines: Vec<_> =
        source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let mut code = lines.join("\n");
    // Once these are gone, every double quote opens or closes a string.
    for escape in ["\\\\", "\\\"", "'\"'", "\\\n"] {
        code = code.replace(escape, "");
    }
    let pieces: Vec<_> = code.split('"').collect();
    let mut lists = Vec::new();
    for window in pieces.windows(3).step_by(2) {
        let [before, literal, after] = window else { continue };
        let is_argument = TAKE_OPTIONS.iter().any(|call| before.trim_end().ends_with(call));
        if is_argument || is_followed_by_meaning(after) || is_mostly_options(literal) {
            lists.push((*literal).to_owned());
        }
    }
    lists
}

/// Whether this is the rest of a table's `("-o", Writes)`.
fn is_followed_by_meaning(code: &str) -> bool {
    let Some(rest) = code.strip_prefix(',') else { return false };
    let rest = rest.trim_start();
    ["Opt::", "Instead(", "Writes", "Builds", "Refills", "Runs)", "Directory"]
        .iter()
        .any(|meaning| rest.starts_with(meaning))
}

fn is_mostly_options(literal: &str) -> bool {
    let words = literal.split_whitespace().count();
    let options = literal.split_whitespace().filter(|word| word.starts_with('-')).count();
    options * 2 > words
}

/// A `{NAME}` is left out, because it brings in another list, which is checked where it is written.
fn undashed_words(list: &str) -> Vec<&str> {
    list.split_whitespace().filter(|word| !word.starts_with(['-', '{'])).collect()
}
