//! Whose a running process is.
//!
//! A process is the session's own if it began during one of the session's calls, as the same user,
//! with its working folder in the project. Its parent is no evidence against that, since a server in
//! the background is soon an orphan. What an own process starts later is the session's own too.

#[cfg(all(unix, any(test, not(target_os = "linux"))))]
mod by_tools;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod windows;

use std::path::PathBuf;
use std::time::SystemTime;

#[cfg(all(unix, not(target_os = "linux")))]
use by_tools as system;
#[cfg(target_os = "linux")]
use linux as system;
use termaxa_parse::Processes;
#[cfg(windows)]
use windows as system;

use crate::{Machine, Past};

/// No chain of parents is followed further than this.
const GENERATIONS: usize = 32;

struct Process {
    id: u32,
    parent: u32,
    /// Whether it runs as the same user as the gate.
    is_users: bool,
    began: SystemTime,
    name: String,
    command_line: String,
}

pub(crate) fn are_own(chosen: Processes<'_>, machine: &Machine<'_>, past: &dyn Past) -> bool {
    let Some(all) = system::all() else { return false };
    let ids = match chosen {
        Processes::WithId(id) => vec![id],
        Processes::OnPort(port) => system::on_port(port, &all),
        Processes::Named(pattern) => ids_where(&all, |it| has_match(&it.name, pattern)),
        Processes::Running(pattern) => ids_where(&all, |it| has_match(&it.command_line, pattern)),
        _ => Vec::new(),
    };
    !ids.is_empty() && ids.iter().all(|id| is_own(*id, &all, machine, past))
}

fn ids_where(all: &[Process], is_chosen: impl Fn(&Process) -> bool) -> Vec<u32> {
    // The gate's own command line may quote the pattern, and it is gone before the command runs.
    let others = all.iter().filter(|process| process.id != std::process::id());
    others.filter(|process| is_chosen(process)).map(|process| process.id).collect()
}

fn is_own(mut id: u32, all: &[Process], machine: &Machine<'_>, past: &dyn Past) -> bool {
    for _ in 0..GENERATIONS {
        let Some(process) = all.iter().find(|process| process.id == id) else { return false };
        let folder: Option<PathBuf> = system::working_folder(id);
        let is_in_project = folder.is_some_and(|folder| machine.workspace(&folder).is_some());
        if !process.is_users || !is_in_project {
            return false;
        }
        if past.was_running_at(process.began, system::PRECISION) {
            return true;
        }
        id = process.parent;
    }
    false
}

/// Whether `pattern` occurs in `text`, in any case, with `.` for any character.
fn has_match(text: &str, pattern: &str) -> bool {
    let text: Vec<_> = text.to_lowercase().chars().collect();
    let pattern: Vec<_> = pattern.to_lowercase().chars().collect();
    if pattern.is_empty() {
        return true;
    }
    text.windows(pattern.len()).any(|window| {
        window.iter().zip(&pattern).all(|(found, wanted)| found == wanted || *wanted == '.')
    })
}
