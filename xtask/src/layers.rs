//! `cargo xtask layers`: checks that each crate depends only on what the architecture allows.

use crate::{Result, cargo};

/// Each library, the Termaxa crates beneath it, and what it must never pull in.
const LAYERS: &[(&str, &[&str], &[&str])] = &[
    ("parse", &[], EMBEDDABLE),
    ("policy", &["parse"], EMBEDDABLE),
    ("preview", &["parse"], TERMINAL),
    ("insure", &["parse", "preview"], TERMINAL),
    ("audit", &[], EMBEDDABLE),
    ("harness", &["parse"], EMBEDDABLE),
];
const TERMINAL: &[&str] = &["clap", "anstream", "anstyle", "indicatif", "console"];
const EMBEDDABLE: &[&str] =
    &["gix", "tokio", "clap", "anstream", "anstyle", "indicatif", "console"];

pub(crate) fn run() -> Result {
    let mut faults = Vec::new();
    for (name, beneath, never) in LAYERS {
        let package = format!("termaxa-{name}");
        let tree = cargo()
            .args(["tree", "--edges", "normal", "--prefix", "none", "--package", &package])
            .output()?;
        if !tree.status.success() {
            return Err(String::from_utf8_lossy(&tree.stderr).into());
        }
        let tree = String::from_utf8(tree.stdout)?;
        let is_misplaced = |dependency: &&str| {
            dependency
                .strip_prefix("termaxa-")
                .map_or(never.contains(dependency), |ours| !beneath.contains(&ours))
        };
        let dependencies = tree.lines().skip(1).filter_map(|line| line.split(' ').next());
        faults.extend(
            dependencies
                .filter(is_misplaced)
                .map(|dependency| format!("{package} depends on {dependency}")),
        );
    }
    faults.dedup();
    if !faults.is_empty() {
        return Err(format!("{}. See docs/architecture.md.", faults.join("; ")).into());
    }
    println!("Every crate keeps to its layer.");
    Ok(())
}
