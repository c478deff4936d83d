//! The running processes, from `/proc`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rustix::process::geteuid;

use super::Process;

/// `/proc` counts time in hundredths of a second, whatever the kernel's own tick is.
const MILLISECONDS_IN_A_TICK: u64 = 10;
/// How far a start time may be out.
pub(super) const PRECISION: Duration = Duration::from_millis(2 * MILLISECONDS_IN_A_TICK);
/// Where these are among the fields of `stat` that follow the name.
const PARENT_FIELD: usize = 1;
const START_FIELD: usize = 19;

pub(super) fn all() -> Option<Vec<Process>> {
    let uptime = fs::read_to_string("/proc/uptime").ok()?;
    let seconds = uptime.split_whitespace().next()?.parse().ok()?;
    let booted = SystemTime::now().checked_sub(Duration::try_from_secs_f64(seconds).ok()?)?;
    let mut processes = Vec::new();
    for entry in fs::read_dir("/proc").ok()?.flatten() {
        if let Ok(id) = entry.file_name().to_string_lossy().parse() {
            processes.extend(read_process(id, booted));
        }
    }
    Some(processes)
}

fn read_process(id: u32, booted: SystemTime) -> Option<Process> {
    let stat = read_text(id, "stat")?;
    let (before, after_name) = stat.rsplit_once(')')?;
    let (_, name) = before.split_once('(')?;
    let fields: Vec<_> = after_name.split_whitespace().collect();
    let ticks: u64 = fields.get(START_FIELD)?.parse().ok()?;
    let since_boot = Duration::from_millis(ticks.checked_mul(MILLISECONDS_IN_A_TICK)?);
    let mut command_line = read_text(id, "cmdline")?.replace('\0', " ");
    if command_line.is_empty() {
        command_line = name.to_owned();
    }
    Some(Process {
        id,
        parent: fields.get(PARENT_FIELD)?.parse().ok()?,
        is_users: fs::metadata(format!("/proc/{id}")).ok()?.uid() == geteuid().as_raw(),
        began: booted + since_boot,
        name: name.to_owned(),
        command_line,
    })
}

fn read_text(id: u32, name: &str) -> Option<String> {
    let bytes = fs::read(format!("/proc/{id}/{name}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn working_folder(id: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{id}/cwd")).ok()
}

pub(super) fn on_port(port: u16, all: &[Process]) -> Vec<u32> {
    let sockets = sockets_on(port);
    let mut ids = Vec::new();
    for process in all {
        let Ok(descriptors) = fs::read_dir(format!("/proc/{}/fd", process.id)) else { continue };
        let mut targets = descriptors.flatten().filter_map(|it| fs::read_link(it.path()).ok());
        if targets.any(|target| sockets.contains(&target)) {
            ids.push(process.id);
        }
    }
    ids
}

/// What a descriptor links to, for each socket that has `port` at either end.
fn sockets_on(port: u16) -> Vec<PathBuf> {
    let ending = format!(":{port:04X}");
    let mut sockets = Vec::new();
    for table in ["tcp", "tcp6", "udp", "udp6"] {
        let text = fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default();
        for line in text.lines() {
            let fields: Vec<_> = line.split_whitespace().collect();
            if let [_, local, remote, _, _, _, _, _, _, inode, ..] = fields[..]
                && (local.ends_with(&ending) || remote.ends_with(&ending))
            {
                sockets.push(format!("socket:[{inode}]").into());
            }
        }
    }
    sockets
}
