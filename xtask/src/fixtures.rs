//! `cargo xtask fixtures`: runs the data-driven cases under `fixtures/` against their snapshots.

use crate::{Result, cargo, execute};

/// The tests that read `fixtures/`, by name.
const TESTS: [&str; 5] = ["fixtures", "samples", "dialects", "formats", "syntax"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Make what the gate does now the new snapshots
    #[arg(long)]
    accept: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    let mut tests = cargo();
    tests
        .args(["test", "--quiet", "--workspace", "--no-fail-fast", "--test", "all", "--"])
        .args(TESTS);
    let outcome = execute(tests.env("INSTA_UPDATE", if options.accept { "always" } else { "no" }));
    println!(
        "To accept a changed snapshot, run `cargo xtask fixtures --accept` and review `git diff`."
    );
    outcome
}
