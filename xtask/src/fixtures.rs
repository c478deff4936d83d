//! `cargo xtask fixtures`: runs the data-driven cases under `fixtures/` against their snapshots.
//!
//! The tests to run are found in the source, so a new or renamed one is never left out.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Result, cargo, execute, root};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Make what the gate does now the new snapshots
    #[arg(long)]
    accept: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    let filters = test_filters(&root().join("crates"))?;
    println!(
        "Running the tests in {}",
        Vec::from_iter(filters.iter().map(String::as_str)).join(" ")
    );
    let mut tests = cargo();
    tests.args(["test", "--quiet", "--workspace", "--no-fail-fast", "--tests", "--"]);
    tests.args(&filters);
    tests.env("INSTA_UPDATE", if options.accept { "always" } else { "no" });
    let outcome = execute(&mut tests);
    if outcome.is_err() && !options.accept {
        println!(
            "To accept a changed snapshot, run `cargo xtask fixtures --accept` and review `git diff`."
        );
    }
    outcome
}

/// A filter for `cargo test`, such as `transcripts::`, for each module that reads fixtures.
fn test_filters(crates: &Path) -> Result<BTreeSet<String>> {
    let mut filters = BTreeSet::new();
    for package in fs::read_dir(crates)? {
        let package = package?.path();
        for top in [package.join("src"), package.join("tests/all")] {
            filters.extend(filters_in_target(&top)?);
        }
    }
    if filters.is_empty() {
        return Err(format!("no test under {} reads fixtures/", crates.display()).into());
    }
    Ok(filters)
}

/// The filters for one library or test binary, whose source is in the folder `top`.
fn filters_in_target(top: &Path) -> Result<Vec<String>> {
    let mut test_modules = Vec::new();
    let mut readers = Vec::new();
    let mut has_shared_reader = false;
    for file in rust_files(top)? {
        let source = fs::read_to_string(&file)?;
        let filter = filter_for(file.strip_prefix(top)?);
        let has_tests = source.contains("#[test]");
        let names_folder = source.contains("../fixtures");
        if has_tests {
            test_modules.push(filter.clone());
        }
        if names_folder && has_tests {
            readers.push(filter);
        } else if names_folder {
            has_shared_reader = true;
        }
    }
    // Any test may call a helper that reads fixtures, so then they all run.
    Ok(if has_shared_reader { test_modules } else { readers })
}

/// The module path of a source file: `wrap::scaffolding::` for `wrap/scaffolding.rs`. That of a
/// crate's root is empty, which selects every test.
fn filter_for(file: &Path) -> String {
    let mut filter = String::new();
    for part in &file.with_extension("") {
        if !["lib", "main", "mod"].iter().any(|name| part == *name) {
            filter += &format!("{}::", part.display());
        }
    }
    filter
}

fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if !folder.is_dir() {
        return Ok(files);
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(rust_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_test_that_can_read_a_fixture_is_selected() {
        let crates = tempfile::tempdir().unwrap();
        for (file, source) in [
            ("a/src/deep/unit.rs", "#[test] ../fixtures"),
            ("a/tests/all/renamed/mod.rs", "#[test] ../fixtures"),
            ("a/tests/all/unrelated.rs", "#[test]"),
            ("b/tests/all/main.rs", "../fixtures"),
            ("b/tests/all/through_helper.rs", "#[test]"),
        ] {
            let path = crates.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, source).unwrap();
        }
        let filters = Vec::from_iter(test_filters(crates.path()).unwrap());
        assert_eq!(filters, ["deep::unit::", "renamed::", "through_helper::"]);
    }
}
