//! Whatever PowerShell or cmd really destroys, the plan names.
//!
//! Each line of `fixtures/shells/{powershell,cmd}.txt` runs in a scratch folder of its own. After `=`,
//! the plan must name those files and no others. After `~`, it may name more, or say that it cannot tell.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use termaxa_parse::{Act, Call, Content, FileOp, Layout, Location, MemoryWorld, Shell, read};

const FILES: &str = "notes.md todo.txt a.log index.html f1.txt f2.txt f3.txt .env docs/notes.md \
    docs/b.log src/main.py src/cache/main.pyc app/[id]/page.tsx LICENSE";

struct Case {
    is_exact: bool,
    command: &'static str,
    project: PathBuf,
}

/// Makes a project for each case under `scratch`.
fn prepare(cases: &'static str, scratch: &Path) -> Vec<Case> {
    let mut prepared = Vec::new();
    for line in cases.lines().filter(|line| line.starts_with(['=', '~'])) {
        let project = scratch.join(prepared.len().to_string());
        for file in FILES.split_whitespace() {
            fs::create_dir_all(project.join(file).parent().unwrap()).unwrap();
            fs::write(project.join(file), file).unwrap();
        }
        prepared.push(Case { is_exact: line.starts_with('='), command: &line[2..], project });
    }
    prepared
}

impl Case {
    /// The files that the run has deleted, moved or changed.
    fn touched(&self) -> BTreeSet<&'static str> {
        let is_intact = |file: &&str| {
            fs::read(self.project.join(file)).is_ok_and(|content| content == file.as_bytes())
        };
        FILES.split_whitespace().filter(|file| !is_intact(file)).collect()
    }

    /// The files that the plan says that of, or `None` if it says that it cannot tell.
    fn named(&self, shell: Shell) -> Option<BTreeSet<&'static str>> {
        let mut world =
            MemoryWorld::new(Layout::new(self.project.parent().unwrap(), &self.project));
        world.ignore_only(&[]);
        for file in FILES.split_whitespace() {
            world.add_file(self.project.join(file), Some(file), Content::Unsaved);
        }
        let call = Call::Shell { command: self.command.into(), shell: Some(shell) };
        let mut named = BTreeSet::new();
        for effect in read(&call, &self.project, &world).effects() {
            let target = match &effect.act {
                Act::Unknown { .. } => return None,
                Act::File { op: FileOp::Read | FileOp::Chmod, .. } => continue,
                Act::File { target, .. } => target,
                _ => continue,
            };
            let Location::Exact(path) = &target.location else { return None };
            if target.content == Some(Content::Unsaved) {
                let files = FILES.split_whitespace();
                named.extend(files.filter(|file| self.project.join(file).starts_with(path)));
            }
        }
        Some(named)
    }
}

fn assert_all_named(cases: &[Case], shell: Shell) {
    let mut mistakes = String::new();
    for case in cases {
        let touched = case.touched();
        let named = case.named(shell);
        let is_right = if case.is_exact {
            named.as_ref() == Some(&touched)
        } else {
            !touched.is_empty() && named.as_ref().is_none_or(|named| named.is_superset(&touched))
        };
        if !is_right {
            mistakes += &format!("\n{}\n    touched {touched:?}, named {named:?}", case.command);
        }
    }
    assert!(mistakes.is_empty(), "{mistakes}");
}

#[test]
#[cfg(unix)]
fn what_powershell_destroys_is_named() {
    /// Off Windows, PowerShell leaves these names to the system's own programs.
    const AS_ON_WINDOWS: &str = "Set-Alias rm Remove-Item; Set-Alias rmdir Remove-Item
        Set-Alias ls Get-ChildItem; Set-Alias cat Get-Content; Set-Alias cp Copy-Item
        Set-Alias mv Move-Item; Set-Alias sc Set-Content; Set-Alias ac Add-Content
        Set-Alias tee Tee-Object; Set-Alias sort Sort-Object\n";

    if Command::new("pwsh").arg("-Version").output().is_err() {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "this test needs pwsh");
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path().canonicalize().unwrap();
    let cases = prepare(include_str!("../../../../fixtures/shells/powershell.txt"), &home);
    let mut script = AS_ON_WINDOWS.to_owned();
    for Case { command, project, .. } in &cases {
        let project = project.display();
        script += &format!("cd '{project}'; [Environment]::CurrentDirectory = '{project}'\n");
        script += &format!("try {{ & {{ {command} }} }} catch {{}}\n");
    }
    fs::write(home.join("all.ps1"), script).unwrap();
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "all.ps1"]).current_dir(&home);
    pwsh.env("HOME", &home).env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    pwsh.stdin(Stdio::null()).output().unwrap();
    assert_all_named(&cases, Shell::PowerShell);
}

#[test]
#[cfg(windows)]
fn what_cmd_destroys_is_named() {
    use std::os::windows::process::CommandExt;

    let scratch = tempfile::tempdir().unwrap();
    let cases = prepare(include_str!("../../../../fixtures/shells/cmd.txt"), scratch.path());
    for case in &cases {
        let mut cmd = Command::new("cmd");
        cmd.arg("/c").raw_arg(case.command).current_dir(&case.project);
        cmd.stdin(Stdio::null()).output().unwrap();
    }
    assert_all_named(&cases, Shell::Cmd);
}
