//! Whether the command that an ask is about has started, from the process table.

use termaxa_parse::{Call, Plan};

use crate::gate::only_reads;

/// The texts by which a running command shows: its own steps that do more than read.
pub(super) fn telling_steps(call: &Call, plan: &Plan) -> Vec<String> {
    let mut texts = Vec::new();
    if !matches!(call, Call::Shell { .. }) {
        return texts;
    }
    for step in plan.steps.iter().filter(|step| step.parent.is_none()) {
        if !step.effects.iter().all(only_reads) {
            texts.push(step.text.clone());
        }
    }
    texts
}

/// Whether some process has one of `steps` in its command line, as the agent's shell will.
pub(super) fn is_any_running(steps: &[String]) -> bool {
    if steps.is_empty() {
        return false;
    }
    command_lines().iter().any(|line| steps.iter().any(|step| holds(line, step)))
}

/// Agents quote a command in their own ways, so only its letters and digits are compared.
fn holds(line: &str, step: &str) -> bool {
    let wanted = words(step);
    !wanted.is_empty() && words(line).windows(wanted.len()).any(|found| found == wanted)
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

#[cfg(target_os = "linux")]
fn command_lines() -> Vec<String> {
    let mut lines = Vec::new();
    let Ok(processes) = std::fs::read_dir("/proc") else { return lines };
    for process in processes.flatten() {
        if let Ok(line) = std::fs::read(process.path().join("cmdline")) {
            lines.push(String::from_utf8_lossy(&line).into_owned());
        }
    }
    lines
}

#[cfg(windows)]
fn command_lines() -> Vec<String> {
    use std::ffi::OsStr;

    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, wanted);
    let mut lines = Vec::new();
    for process in system.processes().values() {
        lines.push(process.cmd().join(OsStr::new(" ")).display().to_string());
    }
    lines
}

#[cfg(all(unix, not(target_os = "linux")))]
fn command_lines() -> Vec<String> {
    let listing = std::process::Command::new("/bin/ps").args(["-x", "-ww", "-o", "args="]).output();
    let Ok(listing) = listing else { return Vec::new() };
    String::from_utf8_lossy(&listing.stdout).lines().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_step_is_known_however_its_shell_was_given_it() {
        assert!(holds(r#"zsh -c -l source s && eval 'rm '"'"'a b'"'"' && make'"#, "rm 'a b'"));
        assert!(holds("bash\0-c\0git reset --hard\0", "git reset --hard"));
        assert!(!holds("vim Makefile cmake", "make"));
    }
}
