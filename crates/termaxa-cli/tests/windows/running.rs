//! Hook entries, programs and processes.

use std::fs;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::scratch::{BINARY, Scratch};

#[test]
fn the_entry_works_in_cmd_from_a_folder_with_a_space_and_refuses_once_the_binary_has_gone() {
    let scratch = Scratch::new();
    let program = scratch.home.join(r"my tools\termaxa.exe");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::copy(BINARY, &program).unwrap();
    scratch.run(scratch.command(&program).args(["init", "--claude-code"]), b"").ok();
    let checkup = scratch.run(scratch.command(&program).arg("doctor"), b"");
    assert!(checkup.text().contains("is live"), "{}", checkup.text());

    let start = |file: &str, command: &str| {
        let settings: Value = serde_json::from_str(&scratch.read(file).unwrap()).unwrap();
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
        scratch.cmd(line, &scratch.shell_payload("Bash", command).to_string())
    };
    let own = "../.claude/settings.json";
    for file in [own, ".claude/settings.json"] {
        assert_eq!(start(file, "ls").ok().verdict(), "allow", "{file}");
        assert_eq!(start(file, "rm -rf ~").verdict(), "deny", "{file}");
    }
    fs::remove_file(&program).unwrap();
    assert_eq!(start(own, "ls").status, 2);
}

#[test]
fn run_starts_a_program_that_is_a_batch_file() {
    let scratch = Scratch::new();
    scratch.write("../bin/npm", "#!/bin/sh\n");
    scratch.write("../bin/npm.cmd", "@echo npm got %1\r\n");
    let path = format!("{};{}", scratch.home.join("bin").display(), std::env::var("PATH").unwrap());
    let mut command = scratch.command(BINARY);
    let ran = scratch.run(command.args(["run", "--", "npm", "ls"]).env("PATH", path), b"").ok();
    assert!(ran.text().contains("npm got ls"), "{}", ran.text());
}

#[test]
fn only_the_sessions_own_process_is_stopped_with_no_ask() {
    let scratch = Scratch::new();
    let start_server =
        || scratch.command("cmd").stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
    let users = start_server().unwrap();
    sleep(Duration::from_secs(3));
    let mut own: Option<Child> = None;
    scratch.agent_runs("Bash", "cargo run", || own = start_server().ok());
    let own = own.unwrap();

    let judge =
        |command: String| scratch.send(&scratch.shell_payload("PowerShell", &command)).verdict();
    let verdicts = [
        judge(format!("Stop-Process -Id {} -Force", own.id())),
        judge(format!("Get-Process -Id {} | Stop-Process", own.id())),
        judge(format!("taskkill /F /T /PID {}", own.id())),
        judge(format!("taskkill /F /PID {} /PID {}", own.id(), users.id())),
        judge("Stop-Process -Name cmd".into()),
    ];
    for mut server in [own, users] {
        server.kill().unwrap();
        server.wait().unwrap();
    }
    assert_eq!(verdicts, ["allow", "allow", "allow", "ask", "ask"]);
}
