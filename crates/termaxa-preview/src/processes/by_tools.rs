//! The running processes where there is no `/proc`, as on macOS, from `ps` and `lsof`.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::Process;
use crate::spawn;

/// `ps` gives an age in whole seconds.
pub(super) const PRECISION: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn all() -> Option<Vec<Process>> {
    let mut arguments = vec!["-A", "-ww"];
    for column in ["pid=", "ppid=", "uid=", "etime=", "args="] {
        arguments.extend(["-o", column]);
    }
    let listing = output_of("ps", &arguments)?;
    let now = SystemTime::now();
    Some(listing.lines().filter_map(|line| parse_process(line, now)).collect())
}

fn parse_process(line: &str, now: SystemTime) -> Option<Process> {
    let mut fields = line.split_whitespace();
    let id = fields.next()?.parse().ok()?;
    let parent = fields.next()?.parse().ok()?;
    let is_users = fields.next()?.parse() == Ok(rustix::process::geteuid().as_raw());
    let began = now.checked_sub(parse_age(fields.next()?)?)?;
    let command_line = fields.collect::<Vec<_>>().join(" ");
    // A program's path may have spaces in it, so its name cannot be cut out. Matching more is safe.
    Some(Process { id, parent, is_users, began, name: command_line.clone(), command_line })
}

/// Reads `[[DAYS-]HOURS:]MINUTES:SECONDS`.
fn parse_age(text: &str) -> Option<Duration> {
    let mut seconds = 0;
    for (part, unit) in text.rsplit([':', '-']).zip([1, 60, 60 * 60, 24 * 60 * 60]) {
        seconds += u64::from(part.parse::<u32>().ok()?) * unit;
    }
    Some(Duration::from_secs(seconds))
}

pub(super) fn working_folder(id: u32) -> Option<PathBuf> {
    let fields = output_of("lsof", &["-a", "-d", "cwd", "-Fn", "-p", &id.to_string()])?;
    fields.lines().find_map(|line| line.strip_prefix('n')).map(PathBuf::from)
}

pub(super) fn on_port(port: u16, _all: &[Process]) -> Vec<u32> {
    let ids = output_of("lsof", &["-t", &format!("-i:{port}")]).unwrap_or_default();
    ids.lines().filter_map(|id| id.parse().ok()).collect()
}

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = spawn(program, b"", Instant::now() + PATIENCE, |command| {
        command.args(arguments);
    });
    Some(String::from_utf8_lossy(&output.ok()?.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tools_find_this_process() {
        assert_eq!(parse_age("1-02:03:04"), Some(Duration::from_secs(93_784)));
        if which::which("ps").is_err() || which::which("lsof").is_err() {
            return;
        }
        let own_id = std::process::id();
        let all = all().unwrap();
        let own = all.iter().find(|process| process.id == own_id).unwrap();
        assert!(own.began <= SystemTime::now() + PRECISION);
        assert_eq!(own.parent, std::os::unix::process::parent_id());
        assert_eq!(working_folder(own_id), std::env::current_dir().ok());

        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        assert!(on_port(listener.local_addr().unwrap().port(), &all).contains(&own_id));
    }
}
