//! The command line that is registered in a user's own files on Windows.
//!
//! An agent there starts its hooks with PowerShell, Git Bash or cmd, and which one depends on what is
//! installed. So one line has a part for each, and each shell takes the other parts for comments:
//!
//! ```text
//! PROGRAM hook '&CMD&rem ' `# <#`; BASH #>; POWERSHELL
//! ```
//!
//! - To cmd a single quote is no quote, so it runs what is between them, and `rem` hides the rest.
//! - To bash `` `# <#` `` is a substitution with only a comment in it, and `#>` starts a comment.
//! - To PowerShell `` `# `` is a plain argument, and `<# … #>` is a comment.
//!
//! The hook ignores the stray arguments. Nothing but a path has double quotes, since every agent
//! escapes those in a way of its own. Releases must keep knowing these texts.

use std::path::Path;

use super::command::{IfMissing, REFUSAL, needs_no_quotes};
use crate::Agent;

/// The line that runs the program at `path` as the hook.
pub(super) fn line(agent: Agent, path: &Path, arguments: &str, if_missing: IfMissing) -> String {
    format!("{} {arguments}{}", program(&path.to_string_lossy()), fallback(agent, if_missing))
}

/// A line without the fallback that [`line`] gave it, if it has one.
pub(super) fn without_fallback(line: &str) -> &str {
    for &agent in Agent::ALL {
        for if_missing in [IfMissing::Refuse, IfMissing::Pass] {
            if let Some(start) = line.strip_suffix(&fallback(agent, if_missing)) {
                return start;
            }
        }
    }
    line
}

/// PowerShell takes a word that starts with a quote for text and not for a program, but all three
/// shells accept quotes around a name inside a path.
fn program(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['\\', '/']) {
        names.push(if needs_no_quotes(name) { name.to_owned() } else { format!("\"{name}\"") });
    }
    let program = names.join("/");
    // No quoting keeps these from all three shells, so such a path is left to `PATH`.
    if path.contains(['$', '`', '%']) || program.starts_with('"') {
        return "termaxa".into();
    }
    program
}

fn fallback(agent: Agent, if_missing: IfMissing) -> String {
    let cmd = if if_missing == IfMissing::Refuse { "&if errorlevel 1 exit 2" } else { "" };
    let bash = in_bash(if_missing);
    format!(" '{cmd}&rem ' `# <#`; {bash} #>; {}", in_powershell(agent, if_missing))
}

/// A status from 126 up is the shell's own, for a program that it could not start.
fn in_bash(if_missing: IfMissing) -> String {
    let mut script = "s=$?; test $s -lt 126 && exit $s; cat >/dev/null; ".to_owned();
    if if_missing == IfMissing::Refuse {
        script += "[[ -d ${TERMAXA_HOME:-$HOME/.termaxa} ]] && ";
        script += &format!("echo '{REFUSAL}' >&2 && exit 2; ");
    }
    script + "echo '{}'"
}

/// A `trap` holds for all of its script, and only a program that cannot start sets it off. Without
/// the `exit` before it, PowerShell would turn the status 2 into 1, which refuses nothing.
fn in_powershell(agent: Agent, if_missing: IfMissing) -> String {
    let mut script = String::new();
    // An agent that cannot write its payload takes the hook for broken. Cursor has PowerShell itself
    // pipe the payload in, so there this could wait for ever.
    if agent != Agent::Cursor {
        script += "$null = [Console]::In.ReadToEnd(); ";
    }
    if if_missing == IfMissing::Refuse {
        script += "if ((Test-Path env:TERMAXA_HOME) -or (Test-Path ~/.termaxa)) ";
        script += &format!("{{ [Console]::Error.WriteLine('{REFUSAL}'); exit 2 }}; ");
    }
    format!("exit $LASTEXITCODE; trap {{ {script}'{{}}'; exit 0 }}")
}

#[cfg(test)]
mod tests {
    use super::super::command::Invocation;
    use super::*;

    #[test]
    fn a_path_is_quoted_only_inside_and_is_known_again() {
        for if_missing in [IfMissing::Refuse, IfMissing::Tell, IfMissing::Pass] {
            let line =
                line(Agent::Codex, r"C:\Users\Jo Doe\bin\termaxa.exe".as_ref(), "hook", if_missing);
            assert!(line.starts_with(r#"C:/Users/"Jo Doe"/bin/termaxa.exe hook '"#), "{line}");
            let program = "C:/Users/Jo Doe/bin/termaxa.exe".into();
            assert_eq!(
                Invocation::parse(&line),
                Some(Invocation::Direct { folder: None, program })
            );
            assert_eq!(Invocation::parse(&format!("{line}; make")), None);
        }
    }

    /// The status and the output of `line` in a real shell.
    #[cfg(unix)]
    fn run(shell: &Path, line: &str, home: &Path) -> (i32, String) {
        let payload = home.join("payload");
        std::fs::write(&payload, "the payload").unwrap();
        let mut command = std::process::Command::new(shell);
        command.args(["-c", line]).env_clear().env("HOME", home);
        command.env("PATH", "/usr/bin:/bin");
        command.env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        let output = command.stdin(std::fs::File::open(payload).unwrap()).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    #[test]
    #[cfg(unix)]
    fn real_bash_and_powershell_refuse_a_call_once_the_program_has_gone() {
        use std::fs;
        use std::os::unix::fs::PermissionsExt;

        for name in ["bash", "pwsh"] {
            let Ok(shell) = which::which(name) else {
                assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "this test needs {name}");
                continue;
            };
            let scratch = tempfile::tempdir().unwrap();
            let home = scratch.path();
            let program = home.join("Jo Doe/termaxa");
            fs::create_dir(home.join("Jo Doe")).unwrap();
            fs::create_dir(home.join(".termaxa")).unwrap();
            fs::write(&program, "#!/bin/sh\necho $1; cat; exit 2").unwrap();
            fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
            let start =
                |if_missing| run(&shell, &line(Agent::Codex, &program, "hook", if_missing), home);
            assert_eq!(start(IfMissing::Refuse), (2, "hook\nthe payload".into()), "{name}");

            fs::remove_file(&program).unwrap();
            let (status, text) = start(IfMissing::Refuse);
            assert!(status == 2 && text.contains(REFUSAL), "{name}: {text}");
            assert_eq!(start(IfMissing::Pass).0, 0, "{name}");

            fs::remove_dir(home.join(".termaxa")).unwrap();
            let (status, text) = start(IfMissing::Refuse);
            assert!(status == 0 && text.starts_with("{}"), "{name}: {text}");
        }
    }
}
