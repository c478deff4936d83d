//! `cargo xtask bridges`: runs `tsc --noEmit` on a copy, to keep `node_modules` out of the crate.

use std::fs;
use std::process::Command;

use crate::{Result, execute, root, target};

pub(crate) fn run() -> Result {
    let copy = target().join("bridges");
    fs::create_dir_all(&copy)?;
    for file in fs::read_dir(root().join("crates/termaxa-harness/bridges"))? {
        let file = file?;
        fs::copy(file.path(), copy.join(file.file_name()))?;
    }
    let install = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
    execute(Command::new("npm").args(install).current_dir(&copy))?;
    execute(
        Command::new("npm").args(["exec", "--no", "--", "tsc", "--noEmit"]).current_dir(&copy),
    )?;
    println!("The bridges type-check.");
    Ok(())
}
