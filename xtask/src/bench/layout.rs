//! `cargo xtask layout`: lists the functions that a hook runs, for the linker to put side by side.
//!
//! They are a few hundredths of the binary. Left where they fall, each costs a page fault. A list
//! that is out of date costs only time: a name that matches nothing is ignored.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{self, PathBuf};

use serde_json::json;

use super::Bench;
use super::measure::Job;
use super::scratch::{DELETE, Project, READ};
use crate::{Result, cargo, execute, root, target};

const SCRIPT: &str = "crates/termaxa-cli/hot.ld";
/// So much of a name tells it from nearly every other.
const NAME_BYTES: usize = 120;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A release binary with its symbols [default: a fresh one]
    #[arg(long, value_name = "FILE")]
    termaxa: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result {
    let termaxa = options.termaxa.as_ref().map_or_else(build, |file| Ok(path::absolute(file)?))?;
    let project = Bench { termaxa, quick: true }.project()?;
    let write = json!({ "file_path": project.path.join("notes.md"), "content": "Notes" });
    let look = "cd src && ls -la; sed -n '1,20p' *.py 2>/dev/null; git log --oneline -5 | cat";
    let calls = [
        ("A read", vec![project.before(READ), project.after(READ), project.before(READ)]),
        ("A refusal", (0..4).map(|_| project.before(DELETE)).collect()),
        ("Other everyday calls", vec![project.before(look), project.before_tool("Write", &write)]),
    ];

    let mut script =
        "/* Written by `cargo xtask layout`. */\nSECTIONS {\n.text.hot : {\n".to_owned();
    let mut placed = BTreeSet::new();
    for (title, jobs) in calls {
        let mut names = BTreeSet::new();
        for job in jobs {
            names.extend(functions_run_by(job, &project)?);
        }
        writeln!(script, "/* {title} */\n*(")?;
        for name in names.difference(&placed) {
            // A function that is marked cold is in `.text.unlikely`, and may run all the same.
            writeln!(script, ".text*.{name}")?;
        }
        script.push_str(")\n");
        placed.append(&mut names);
    }
    script.push_str("}\n} INSERT BEFORE .text;\n");
    fs::write(root().join(SCRIPT), script)?;
    println!("{SCRIPT} now places {} functions.", placed.len());
    Ok(())
}

fn build() -> Result<PathBuf> {
    let build = ["rustc", "--release", "--package", "termaxa-cli", "--bin", "termaxa"];
    execute(cargo().args(build).args(["--", "-Cstrip=none"]))?;
    Ok(target().join("release/termaxa"))
}

fn functions_run_by(job: Job, project: &Project) -> Result<Vec<String>> {
    let tool = ["--tool=callgrind", "--demangle=no", "--compress-strings=no"];
    job.under("valgrind", &[&tool[..], &["--callgrind-out-file=../calls"]].concat()).time()?;
    let calls = fs::read_to_string(project.path.join("../calls"))?;
    let names = calls.lines().filter_map(|line| line.strip_prefix("fn="));
    Ok(names.filter_map(pattern).collect())
}

/// A Rust symbol with `*` for its hashes, which differ from one build to the next.
fn pattern(symbol: &str) -> Option<String> {
    // Callgrind marks recursion with a quote, and LLVM adds a suffix.
    let symbol = symbol.split('\'').next()?.split(".llvm.").next()?;
    let mut name = if symbol.starts_with("_ZN") {
        symbol.rsplit_once("17h")?.0.to_owned() + "17h"
    } else {
        let mut parts = symbol.strip_prefix("_R")?.split("Cs");
        let start = format!("_R{}", parts.next()?);
        parts.fold(start, |name, part| name + "Cs*" + part.find('_').map_or("", |end| &part[end..]))
    };
    name.truncate(NAME_BYTES);
    Some(format!("{}*", name.trim_end_matches('*')))
}
