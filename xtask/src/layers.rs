//! `cargo xtask layers`: checks that each crate depends only on what the architecture allows.

use std::collections::BTreeSet;

use crate::{Result, cargo};

/// What one library may depend on.
struct Layer {
    name: &'static str,
    /// The Termaxa crates beneath it.
    beneath: &'static [&'static str],
    /// Whether it may pull in the [`HEAVY_CRATES`].
    is_heavy: bool,
}

const LAYERS: &[Layer] = &[
    Layer { name: "parse", beneath: &[], is_heavy: false },
    Layer { name: "policy", beneath: &["parse", "audit"], is_heavy: false },
    Layer { name: "preview", beneath: &["parse"], is_heavy: true },
    Layer { name: "insure", beneath: &["parse", "preview"], is_heavy: true },
    Layer { name: "audit", beneath: &["parse"], is_heavy: false },
    Layer { name: "harness", beneath: &["parse"], is_heavy: false },
];
/// Only the CLI talks to a terminal.
const TERMINAL_CRATES: &[&str] = &["clap", "anstream", "anstyle", "indicatif", "console"];
/// A program that embeds a light crate should not have to build these.
const HEAVY_CRATES: &[&str] = &["gix", "tokio"];

impl Layer {
    fn allows(&self, dependency: &str) -> bool {
        if let Some(ours) = dependency.strip_prefix("termaxa-") {
            self.beneath.contains(&ours)
        } else if HEAVY_CRATES.contains(&dependency) {
            self.is_heavy
        } else {
            !TERMINAL_CRATES.contains(&dependency)
        }
    }
}

pub(crate) fn run() -> Result {
    let mut faults = Vec::new();
    for layer in LAYERS {
        let package = format!("termaxa-{}", layer.name);
        for dependency in dependencies_of(&package)? {
            if !layer.allows(&dependency) {
                faults.push(format!("{package} depends on {dependency}"));
            }
        }
    }
    if !faults.is_empty() {
        return Err(format!("{}. See docs/architecture.md.", faults.join("; ")).into());
    }
    println!("Every crate keeps to its layer.");
    Ok(())
}

/// Every crate that `package` pulls in, directly or not. What only its tests use does not count.
fn dependencies_of(package: &str) -> Result<BTreeSet<String>> {
    let tree = cargo()
        .args(["tree", "--edges", "normal", "--prefix", "none", "--package", package])
        .output()?;
    if !tree.status.success() {
        return Err(String::from_utf8_lossy(&tree.stderr).into());
    }
    // Each line is a name and a version, and the first is the package itself.
    let lines = str::from_utf8(&tree.stdout)?.lines().skip(1);
    Ok(lines.filter_map(|line| line.split(' ').next()).map(String::from).collect())
}
