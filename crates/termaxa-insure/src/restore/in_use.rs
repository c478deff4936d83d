//! Which process has a file open. A file that is swapped under its writer loses all that is written
//! afterwards, and a database that is swapped under its server is corrupted.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The files that other processes have open for writing, each with a description of one of them.
type Writers = BTreeMap<PathBuf, String>;

/// Finds open files. The system is asked once, at the first question.
#[derive(Default)]
pub(super) struct OpenFiles(OnceCell<Writers>);

impl OpenFiles {
    /// The process that has this file open for writing.
    pub(super) fn writer_of(&self, file: &Path) -> Option<String> {
        #[cfg(windows)]
        if is_held(file) {
            return Some("another program".to_owned());
        }
        self.writers().get(file).cloned()
    }

    /// The process that is using one of a database's files. Another account's open files cannot be
    /// listed, but its locks show.
    pub(super) fn user_of_database(&self, files: &[PathBuf]) -> Option<String> {
        files.iter().find_map(|file| self.writer_of(file).or_else(|| lock_holder(file)))
    }

    /// The process that is using a server's data folder.
    pub(super) fn user_of_folder(&self, folder: &Path) -> Option<String> {
        if let Some((file, process)) = self.writers().range(folder.to_owned()..).next()
            && file.starts_with(folder)
        {
            return Some(process.clone());
        }
        let files: Vec<_> =
            fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        self.user_of_database(&files)
            .or_else(|| files.iter().find_map(|file| named_by_pid_file(file)))
    }

    fn writers(&self) -> &Writers {
        self.0.get_or_init(list_writers)
    }
}

#[cfg(target_os = "linux")]
fn list_writers() -> Writers {
    use std::os::unix::fs::PermissionsExt;

    let mut writers = Writers::new();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Ok(id) = process.file_name().to_string_lossy().parse::<u32>() else { continue };
        if id == std::process::id() {
            continue;
        }
        for descriptor in fs::read_dir(process.path().join("fd")).into_iter().flatten().flatten() {
            // The link's own mode tells how the file was opened.
            let is_for_writing =
                descriptor.metadata().is_ok_and(|link| link.permissions().mode() & 0o200 != 0);
            if is_for_writing
                && let Ok(file) = fs::read_link(descriptor.path())
                && file.is_absolute()
            {
                writers.entry(file).or_insert_with(|| describe(id));
            }
        }
    }
    writers
}

#[cfg(all(unix, not(target_os = "linux")))]
fn list_writers() -> Writers {
    list_writers_with_lsof()
}

#[cfg(not(unix))]
fn list_writers() -> Writers {
    Writers::new()
}

/// With `-F`, `lsof` prints one field on each line, after a letter that says which.
#[cfg(all(unix, any(test, not(target_os = "linux"))))]
fn list_writers_with_lsof() -> Writers {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(10);
    let output = termaxa_preview::spawn("lsof", b"", deadline, |command| {
        command.args(["-w", "-n", "-P", "-F", "pcan"]);
        command.arg(format!("-p^{}", std::process::id()));
    });
    let mut writers = Writers::new();
    let Ok(output) = output else { return writers };
    let listing = String::from_utf8_lossy(&output.stdout);
    let mut id = "";
    let mut name = "";
    let mut access = "";
    for line in listing.lines() {
        match line.split_at_checked(1) {
            Some(("p", value)) => id = value,
            Some(("c", value)) => name = value,
            Some(("a", value)) => access = value,
            Some(("n", file)) if matches!(access, "w" | "u") => {
                writers.insert(file.into(), format!("{name} (process {id})"));
            }
            _ => {}
        }
    }
    writers
}

/// Windows refuses a file to one who will share it with nobody, if anybody else has it open.
#[cfg(windows)]
fn is_held(file: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;

    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = fs::OpenOptions::new().read(true).share_mode(0).open(file);
    opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

#[cfg(unix)]
fn lock_holder(file: &Path) -> Option<String> {
    use rustix::process::{FlockType, fcntl_getlk};

    let file = crate::sys::open_file(file).ok()?;
    let lock = fcntl_getlk(&file, &FlockType::WriteLock.into()).ok()??;
    Some(match lock.pid {
        Some(id) => describe(id.as_raw_nonzero().get().unsigned_abs()),
        None => "another program".to_owned(),
    })
}

/// The running process whose id is on the first line of a `.pid` file.
#[cfg(unix)]
fn named_by_pid_file(file: &Path) -> Option<String> {
    use rustix::io::Errno;
    use rustix::process::{Pid, test_kill_process};

    if file.extension()? != "pid" {
        return None;
    }
    let id: u32 = fs::read_to_string(file).ok()?.lines().next()?.trim().parse().ok()?;
    let is_running = test_kill_process(Pid::from_raw(id.try_into().ok()?)?) != Err(Errno::SRCH);
    if !is_running {
        return None;
    }
    Some(format!("{}, says {}", describe(id), file.file_name()?.display()))
}

#[cfg(not(unix))]
fn lock_holder(_file: &Path) -> Option<String> {
    None
}

/// A server removes its `.pid` file when it stops.
#[cfg(not(unix))]
fn named_by_pid_file(file: &Path) -> Option<String> {
    if file.extension()? != "pid" {
        return None;
    }
    Some(format!("the server that {} names", file.file_name()?.display()))
}

#[cfg(unix)]
fn describe(id: u32) -> String {
    match fs::read_to_string(format!("/proc/{id}/comm")) {
        Ok(name) => format!("{} (process {id})", name.trim()),
        Err(_) => format!("process {id}"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_writer_is_found_and_a_reader_is_not() {
        let scratch = tempfile::tempdir().unwrap();
        let [read, written] =
            ["read", "written"].map(|name| scratch.path().canonicalize().unwrap().join(name));
        fs::write(&read, "").unwrap();
        let mut child = Command::new("sleep")
            .arg("30")
            .stdin(fs::File::open(&read).unwrap())
            .stdout(fs::File::create(&written).unwrap())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let listings = [list_writers(), list_writers_with_lsof()];
        child.kill().unwrap();
        child.wait().unwrap();
        for writers in listings {
            assert!(writers[&written].contains(&format!("process {}", child.id())));
            assert!(!writers.contains_key(&read));
        }
    }
}
