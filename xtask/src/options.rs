//! `cargo xtask options`: compares the reader's lists of options with the installed programs' help.
//!
//! An option that takes a value and is not listed so shifts every operand after it. That is an
//! error, and so is the reverse. A flag that is not listed only withholds an explicit allow.

use std::collections::BTreeMap;
use std::process::Command;

use termaxa_parse::{Manual, manuals};

use crate::{Result, root};

/// Where a help page misleads: file's leaves out a value, and curl's shows one that may be left out.
const ERRATA: [(&str, &str); 4] =
    [("file", "-P"), ("file", "--parameter"), ("curl", "-h"), ("curl", "--help")];

/// What a help page says of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Takes {
    Value,
    Nothing,
    /// The page can be read either way, or shows the option both with a value and without.
    Unclear,
}

pub(crate) fn run() -> Result {
    let mut mistakes = Vec::new();
    let mut checked = 0;
    for manual in manuals() {
        let Some(command) = manual.commands().next() else { continue };
        let options = options_in(&help_of(command).unwrap_or_default());
        if options.is_empty() {
            println!("{command}: not installed, or its help has no table of options");
            continue;
        }
        checked += options.len();
        mistakes.extend(compare(command, manual, &options));
    }
    if !mistakes.is_empty() {
        let place = "crates/termaxa-parse/src/programs/manuals/";
        return Err(format!("mend these in {place}:\n{}", mistakes.join("\n")).into());
    }
    if checked == 0 {
        return Err("no program's help could be read, so nothing was checked".into());
    }
    println!("{checked} options were compared, and none disagrees");
    Ok(())
}

fn help_of(command: &str) -> Option<String> {
    let mut words = command.split(' ');
    let name = words.next()?;
    // Debian installs fd as `fdfind`.
    let program = which::which(name).or_else(|_| which::which(format!("{name}find"))).ok()?;
    let help: &[&str] = match name {
        "git" => &["-h"],
        "curl" => &["--help", "all"],
        _ => &["--help"],
    };
    let mut process = Command::new(program);
    let output =
        process.args(words).args(help).env("LC_ALL", "C").current_dir(root()).output().ok()?;
    Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

/// The disagreements that matter. Flags that are only missing are printed.
fn compare(command: &str, manual: &Manual, options: &BTreeMap<String, Takes>) -> Vec<String> {
    let mut mistakes = Vec::new();
    let mut missing_flags = Vec::new();
    for (option, takes) in options {
        if ERRATA.contains(&(command, option)) {
            continue;
        }
        let is_valued = manual.valued.split_whitespace().any(|name| name == option);
        let is_flag = manual.flags.split_whitespace().any(|name| name == option);
        match takes {
            Takes::Value if !is_valued => {
                mistakes.push(format!("{command} {option} takes a value"))
            }
            Takes::Nothing if is_valued => mistakes.push(format!("{command} {option} takes none")),
            Takes::Nothing if !is_flag => missing_flags.push(option.as_str()),
            _ => {}
        }
    }
    if !missing_flags.is_empty() {
        println!("{command}: flags that are not listed: {}", missing_flags.join(" "));
    }
    mistakes
}

/// The options in the first column of a help page.
fn options_in(help: &str) -> BTreeMap<String, Takes> {
    let mut options = BTreeMap::new();
    for line in help.lines() {
        let text = line.trim_start().replace("[no-]", "").replace('\t', "  ");
        // A line that is indented further continues a description.
        let indent = line.len() - line.trim_start().len();
        if indent > 8 || !text.starts_with('-') {
            continue;
        }
        for (option, takes) in options_in_row(text.split("  ").next().unwrap_or_default()) {
            let known = options.entry(option.to_owned()).or_insert(takes);
            if *known != takes {
                *known = Takes::Unclear;
            }
        }
    }
    options
}

/// Reads `-o, --output=FILE` and its like.
fn options_in_row(row: &str) -> Vec<(&str, Takes)> {
    let mut long = Vec::new();
    let mut short = Vec::new();
    for spelling in row.split(", ").filter(|spelling| spelling.starts_with('-')) {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_@".contains(c);
        let spelling = spelling.trim_end_matches('.');
        let end = spelling.find(|c| !is_in_name(c) && c != '.').unwrap_or(spelling.len());
        let (name, rest) = spelling.split_at(end);
        if name.starts_with("--") && name.len() > 2 && !name.contains(char::is_uppercase) {
            long.push((name, rest));
        } else if name.len() == 2 && name != "--" && rest.is_empty() {
            short.push(name);
        }
    }
    let mut options: Vec<_> = long.iter().map(|(name, rest)| (*name, takes_of(rest))).collect();
    // A short option does as its long one, unless it stands for one value: `-p, --style=slash`.
    if let ([name], [(_, rest)]) = (&short[..], &long[..])
        && !rest.strip_prefix('=').is_some_and(|value| value.starts_with(char::is_lowercase))
    {
        options.push((name, takes_of(rest)));
    }
    options
}

/// `rest` is what follows an option's name.
fn takes_of(rest: &str) -> Takes {
    let is_placeholder = rest.trim_start().chars().all(|c| c.is_ascii_uppercase() || c == '_');
    if rest.is_empty() || rest.starts_with('[') {
        Takes::Nothing
    } else if rest.starts_with('=') || rest.starts_with(" <") || is_placeholder {
        Takes::Value
    } else {
        Takes::Unclear
    }
}

#[test]
fn the_usual_layouts_are_read() {
    let help = "  -o, --output=FILE   write there
      --color[=WHEN]  paint
  -t, --type <filetype>
    -v, --[no-]verbose    talk
  -p, --style=slash   mark
                        --not-an-option=X";
    let mut valued = options_in(help);
    assert_eq!(valued.len(), 8);
    valued.retain(|_, takes| *takes == Takes::Value);
    assert_eq!(Vec::from_iter(valued.keys()), ["--output", "--style", "--type", "-o", "-t"]);
}
