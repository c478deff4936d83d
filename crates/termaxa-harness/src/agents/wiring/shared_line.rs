//! How the line for Unix also runs in PowerShell and cmd, so that a team commits one text.
//!
//! ```text
//! set payload -Description x'=&CMD&rem '\'' <#'; UNIX #>; POWERSHELL
//! ```
//!
//! - To a Unix shell, and to Git Bash, the `set` changes nothing that matters, `\'` is a character
//!   and so `<#` is quoted, and `#>` starts a comment.
//! - To cmd a single quote is no quote, so it runs what is between them, and `rem` hides the rest.
//! - To PowerShell `\` is a character and so `<# … #>` is a comment. Its `set` keeps the payload if
//!   that is piped into the line, as Cursor does.
//!
//! Neither part for Windows has a double quote, since every agent escapes those in a way of its own.
//! Both let the call pass if there is no program. The [user's own entry](super::windows_line) refuses it.

use super::reach::Reach;

/// How every such line starts.
pub(super) const START: &str = r"set payload -Description x'=&set PATH=%USERPROFILE%\.termaxa\link";

pub(super) fn around(unix_line: &str, reach: Reach) -> String {
    format!("{}{unix_line}{}", before(reach), after(reach))
}

/// What comes before the line for Unix. 9009 is cmd's status for a program that it did not find.
pub(super) fn before(reach: Reach) -> String {
    let status = "if errorlevel 9009 (exit 0) else if errorlevel 2 exit 2";
    format!(r"{START};%PATH%&termaxa {}&{status}&rem '\'' <#'; ", arguments(reach))
}

/// Without the `exit`, PowerShell would turn the status 2 into 1, which refuses nothing.
fn after(reach: Reach) -> String {
    let find = "$gate = (@(gc ~/.termaxa/link/program -Encoding utf8 -ea 0) + 'termaxa')[0]";
    let start = format!("& $gate {}", arguments(reach));
    let run = format!("if ($payload) {{ $payload | {start} }} else {{ {start} }}");
    format!(" #>; {find}; try {{ {run} }} catch {{ '{{}}' }}; exit $LASTEXITCODE")
}

fn arguments(reach: Reach) -> String {
    format!("hook {} {reach}", Reach::OPTION)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs::{self, File};
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::process::Command;

    use super::super::command::{IfMissing, line};
    use super::super::link::write_pointers;
    use super::*;
    use crate::Agent;

    /// The status and the output of `line` in a real shell.
    fn run(shell: &Path, line: &str, home: &Path) -> (i32, String) {
        fs::write(home.join("payload"), "the payload\n").unwrap();
        let mut command = Command::new(shell);
        command.args(["-c", line]).env_clear().env("HOME", home).current_dir(home);
        command.env("PATH", "/usr/bin:/bin").env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        let output = command.stdin(File::open(home.join("payload")).unwrap()).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    #[test]
    fn each_real_shell_finds_the_program_as_on_windows_and_does_without_one() {
        let line = line(Agent::Codex, Reach::ProjectsOf(Agent::Codex), None, IfMissing::Refuse);
        for name in ["sh", "bash", "zsh", "pwsh"] {
            let Ok(shell) = which::which(name) else {
                assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "this test needs {name}");
                continue;
            };
            let scratch = tempfile::tempdir().unwrap();
            let home = scratch.path();
            assert_eq!(run(&shell, &line, home), (0, "{}\n".into()), "{name}");

            let program = home.join("Zoë's tools");
            fs::write(&program, "#!/bin/sh\necho $*; cat; exit 2").unwrap();
            write_pointers(&home.join(".termaxa"), &program, home).unwrap();
            // Git Bash runs any file that starts with `#!`.
            for file in [&program, &home.join(".termaxa/link/termaxa")] {
                fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
            }
            let answer = |payload| (2, format!("hook --wired codex\n{payload}\n"));
            assert_eq!(run(&shell, &line, home), answer("the payload"), "{name}");
            if name == "pwsh" {
                assert_eq!(run(&shell, &format!("'piped' | {line}"), home), answer("piped"));
            }
        }
    }
}
