//! The smallest gate: `cargo run -p termaxa-policy --example embed -- 'rm -rf src'`.
#![allow(clippy::print_stdout, reason = "it is a command-line tool")]

use termaxa_policy::{Call, DiskWorld, Policy, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let command = std::env::args().nth(1).ok_or("give a command to judge")?;
    let here = std::env::current_dir()?;
    let plan = read(&Call::shell(command), &here, &DiskWorld::around(&here));
    let verdict = Policy::starter()?.judge(&plan);
    println!("{}: {}", verdict.action(), verdict.reason());
    Ok(())
}
