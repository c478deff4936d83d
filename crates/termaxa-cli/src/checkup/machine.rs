//! Checks the gate's binary, its state folder, and the programs that it starts.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use termaxa_harness::wiring::Finding;

use crate::context::Context;
use crate::failure::Failure;

/// A program that previews or backups start.
struct Tool {
    /// Any one of these will do.
    names: &'static [&'static str],
    purpose: &'static str,
}

const TOOLS: &[Tool] = &[
    Tool { names: &["git"], purpose: "push previews and git backups" },
    Tool { names: &["pg_dump"], purpose: "Postgres backups" },
    Tool { names: &["psql"], purpose: "Postgres restores" },
    Tool { names: &["terraform", "tofu"], purpose: "plan previews" },
];

pub(super) fn check_program(context: &Context) -> Result<Vec<Finding>, Failure> {
    let binary = dunce::canonicalize(std::env::current_exe()?)?;
    let version = env!("CARGO_PKG_VERSION");
    let mut findings = vec![Finding::ok(format!("termaxa {version} at {}", binary.display()))];
    if let Ok(wiring) = context.wiring() {
        findings.extend(check_path(&binary, wiring.lasting_folder()));
        findings.extend(wiring.examine_copy());
    }
    findings.extend(check_writable(context.home()?.path()));
    Ok(findings)
}

/// A warning, unless typing `termaxa` runs `binary`.
fn check_path(binary: &Path, lasting_folder: &Path) -> Option<Finding> {
    let folder = lasting_folder.display();
    let Some(found) = termaxa_on_path() else {
        return Some(Finding::warning(
            "`termaxa` is not on PATH, so the commands that it suggests will not work as typed",
            format!("add {folder} to PATH"),
        ));
    };
    if found == binary || found.parent() == Some(lasting_folder) || is_launcher(&found) {
        return None;
    }
    Some(Finding::warning(
        format!("typing `termaxa` runs another copy, {}", found.display()),
        format!("remove that copy, or put {folder} before it in PATH"),
    ))
}

/// Whether it is npm's script or a version manager's shim, which only starts the program.
fn is_launcher(found: &Path) -> bool {
    let name = found.file_name().unwrap_or_default();
    if !name.eq_ignore_ascii_case(format!("termaxa{}", std::env::consts::EXE_SUFFIX)) {
        return true;
    }
    let mut start = [0; 2];
    File::open(found).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

fn termaxa_on_path() -> Option<PathBuf> {
    let found = which::which_global("termaxa").ok()?;
    dunce::canonicalize(found).ok()
}

/// A problem, unless the state folder can be written, or made if it does not exist yet.
fn check_writable(state: &Path) -> Option<Finding> {
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(state);
    let Err(error) = tempfile::tempfile_in(nearest) else { return None };
    Some(Finding::problem(
        format!("nothing can be recorded or backed up in {}: {}", state.display(), error.kind()),
        "make that folder writable, or point TERMAXA_HOME at another",
    ))
}

pub(super) fn check_tools() -> Vec<Finding> {
    TOOLS.iter().map(check_tool).collect()
}

fn check_tool(tool: &Tool) -> Finding {
    let Tool { names, purpose } = tool;
    match names.iter().find(|name| which::which_global(name).is_ok()) {
        Some(name) => Finding::ok(format!("{name}, for {purpose}")),
        None => Finding::note(format!("without {}, there are no {purpose}", names.join(" or "))),
    }
}
