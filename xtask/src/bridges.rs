//! `cargo xtask bridges`: runs `tsc --noEmit` on a copy, to keep `node_modules` out of the crate.

use std::fs;

use crate::{Result, npm, root, target};

pub(crate) fn run() -> Result {
    let copy = target().join("bridges");
    fs::create_dir_all(&copy)?;
    for file in fs::read_dir(root().join("crates/termaxa-harness/bridges"))? {
        let file = file?;
        fs::copy(file.path(), copy.join(file.file_name()))?;
    }
    npm(&copy, &["install", "--ignore-scripts", "--no-audit", "--no-fund"])?;
    npm(&copy, &["exec", "--no", "--", "tsc", "--noEmit"])?;
    println!("The bridges type-check.");
    Ok(())
}
