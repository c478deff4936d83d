//! The running processes on Windows.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::{Duration, Instant, UNIX_EPOCH};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Process;
use crate::spawn;

/// A start time comes in whole seconds.
pub(super) const PRECISION: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn all() -> Option<Vec<Process>> {
    let wanted =
        ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).with_user(UpdateKind::Always);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, wanted);
    let user = system.process(Pid::from_u32(std::process::id()))?.user_id()?;
    let mut processes = Vec::new();
    for (id, process) in system.processes() {
        processes.push(Process {
            id: id.as_u32(),
            parent: parent_of(process, &system).map_or(0, Pid::as_u32),
            is_users: process.user_id() == Some(user),
            began: UNIX_EPOCH + Duration::from_secs(process.start_time()),
            name: process.name().display().to_string(),
            command_line: process.cmd().join(OsStr::new(" ")).display().to_string(),
        });
    }
    Some(processes)
}

/// An orphan keeps its parent's id, which Windows may since have given to a younger process.
fn parent_of(process: &sysinfo::Process, system: &System) -> Option<Pid> {
    let parent = system.process(process.parent()?)?;
    if parent.start_time() <= process.start_time() { Some(parent.pid()) } else { None }
}

pub(super) fn working_folder(id: u32) -> Option<PathBuf> {
    let id = Pid::from_u32(id);
    let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    dunce::canonicalize(system.process(id)?.cwd()?).ok()
}

pub(super) fn on_port(port: u16, _all: &[Process]) -> Vec<u32> {
    let output = spawn("netstat", b"", Instant::now() + PATIENCE, |command| {
        command.arg("-ano");
    });
    let Ok(output) = output else { return Vec::new() };
    ids_on(port, &String::from_utf8_lossy(&output.stdout))
}

/// Each line has a protocol, two addresses, perhaps a state in the user's language, and an id.
fn ids_on(port: u16, listing: &str) -> Vec<u32> {
    let ending = format!(":{port}");
    let mut ids = Vec::new();
    for line in listing.lines() {
        let fields: Vec<_> = line.split_whitespace().collect();
        if let [_, local, remote, .., id] = fields[..]
            && (local.ends_with(&ending) || remote.ends_with(&ending))
        {
            ids.extend(id.parse::<u32>());
        }
    }
    // A connection that is closing belongs to no process any more.
    ids.retain(|id| *id != 0);
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_is_found_with_its_user_and_its_folder() {
        let all = all().unwrap();
        let own = all.iter().find(|process| process.id == std::process::id()).unwrap();
        assert!(own.is_users && own.began.elapsed().unwrap() < Duration::from_secs(3600));
        assert_eq!(working_folder(own.id), dunce::canonicalize(".").ok());
    }

    #[test]
    fn a_port_leads_to_the_processes_at_both_ends() {
        let listing = "  Proto  Lokale Adresse  Remoteadresse  Status  PID\r
              TCP  0.0.0.0:3000     0.0.0.0:0       ABHÖREN      41\r
              TCP  [::1]:50000      [::1]:3000      HERGESTELLT  42\r
              TCP  [::1]:3000       [::1]:50001     WARTEND      0\r
              TCP  0.0.0.0:13000    0.0.0.0:0       ABHÖREN      43\r
              UDP  0.0.0.0:3000     *:*                          44\r\n";
        assert_eq!(ids_on(3000, listing), [41, 42, 44]);
    }
}
