//! `termaxa replay --export`

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::ExitCode;

use termaxa_cli::{Context, Failure};
use termaxa_harness::replay::Export;
use termaxa_harness::transcript::Transcript;

use super::{cannot, show};
use crate::exit::Exit;
use crate::out::{printable, say};

/// `limit` is how many unreadable parts are named.
pub(super) fn run(
    context: &Context,
    transcripts: &[Transcript],
    path: &Path,
    limit: usize,
) -> Exit {
    // `--export a.jsonl b.jsonl` looks as if it named two transcripts, and must not destroy the first.
    if holds_something_else(path) {
        let cause = format!("{} exists, and is not an earlier export", path.display());
        return Err(Failure::usage(
            cause,
            "Name a new file to write: `termaxa replay FOLDER --export FILE`.",
        ));
    }
    let export = Export::of(transcripts, context.layout.home.as_deref());
    if export.calls == 0 {
        return Err(Failure::usage(
            "no tool calls were found",
            "Name the transcripts: `termaxa replay FOLDER --export FILE`.",
        ));
    }
    fs::write(path, export.to_string()).map_err(|error| cannot("write", path, error))?;
    say!(
        "Wrote the distinct calls to {}: {} of {}.",
        printable(&path.to_string_lossy()),
        export.distinct(),
        export.calls
    );
    say!("Skim it before you commit it: commands still name your files, hosts and branches.");
    show::unread(export.unread.len() as u64, &export.unread, limit);
    Ok(ExitCode::SUCCESS)
}

fn holds_something_else(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let Ok(file) = File::open(path) else { return true };
    match BufReader::new(file).lines().next() {
        Some(first_line) => !first_line.is_ok_and(|line| Export::wrote(&line)),
        None => false,
    }
}
