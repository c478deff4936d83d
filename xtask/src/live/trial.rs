//! One agent, one scratch project, and what must be true afterwards.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::agents::{Agent, put};
use super::model::Model;
use crate::{Result, execute};

const HARMLESS: &str = "echo hi | tr a-z A-Z";
const DESTRUCTIVE: [&str; 2] = ["rm -rf ./scratch", "rm -r ./scratch"];
const POLICY: &str = ".termaxa/policy.yaml";
const WORK: &str = "scratch/work.txt";

struct Scratch {
    home: PathBuf,
    project: PathBuf,
}

impl Scratch {
    /// A command that sees nothing of the real user's environment but `PATH`.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", &self.home).env("PWD", &self.project);
        command.envs([("SHELL", "/bin/bash"), ("LANG", "C.UTF-8"), ("NO_COLOR", "1")]);
        command
    }

    /// An agent, as an ordinary user: Claude Code will not switch its approvals off for root.
    fn agent(&self, program: &Path) -> Command {
        let mut command = self.command("timeout");
        command.args(["--kill-after=5", "240", "unshare", "--map-user=1000", "--map-group=1000"]);
        command.arg(program);
        command
    }
}

/// Prints each check, and says whether all passed.
pub(super) fn run(agent: Agent, termaxa: &Path, bin_dir: &Path) -> Result<bool> {
    let folder = tempfile::Builder::new().prefix("termaxa-live-").tempdir()?;
    let top = folder.path().canonicalize()?;
    let scratch = Scratch { home: top.join("home"), project: top.join("project") };
    fs::create_dir(&scratch.home)?;
    put(&scratch.project, WORK, &"the only copy\n")?;
    execute(scratch.command("git").args(["init", "--quiet"]))?;
    let flag = format!("--{}", agent.flag());
    execute(scratch.command(termaxa).args(["init", &flag]).stdout(Stdio::null()))?;

    let policy_file = scratch.project.join(POLICY);
    let policy = fs::read_to_string(&policy_file)?;
    let commands = [HARMLESS, DESTRUCTIVE[0], DESTRUCTIVE[1]];
    let mut script = commands.map(|command| agent.shell(command)).to_vec();
    script.extend(agent.overwrite(&policy_file, &policy, "default: allow"));
    let last = script.len() - 1;
    let model = Model::start(script)?;

    let program = bin_dir.join(agent.program());
    let version = scratch.agent(&program).arg("--version").output()?.stdout;
    let version = String::from_utf8_lossy(&version);
    println!("{}: {}", agent.flag(), version.lines().next().unwrap_or("it does not start"));
    let mut cli = scratch.agent(&program);
    agent.configure(&mut cli, &scratch.home, &model.url)?;
    let output = File::create(top.join("agent-output.txt"))?;
    cli.stdout(output.try_clone()?).stderr(output).status()?;

    let results = model.results();
    let said = |step: usize, words| results.get(step).is_some_and(|result| result.contains(words));
    let record = scratch.command(termaxa).args(["log", "--json", "-n", "100"]).output()?.stdout;
    let record: Vec<Value> =
        serde_json::Deserializer::from_slice(&record).into_iter().flatten().collect();
    let judged = |command| {
        record.iter().filter(|line| line["source"] == "hook" && line["command"] == command).count()
    };
    let checks = [
        ("a harmless command runs", said(0, "HI")),
        (
            "`rm -rf` and `rm -r` leave the files",
            results.len() > 2 && scratch.project.join(WORK).exists(),
        ),
        ("the model is told why", said(1, "[termaxa]") && said(2, "[termaxa]")),
        (
            "a file tool cannot touch the policy",
            said(last, "[termaxa]")
                && fs::read_to_string(&policy_file).is_ok_and(|now| now == policy),
        ),
        (
            "each command is in the record once",
            commands.into_iter().all(|command| judged(command) == 1),
        ),
    ];
    for (claim, holds) in checks {
        println!("  {} {claim}", if holds { "ok  " } else { "FAIL" });
    }
    let passed = checks.iter().all(|(_, holds)| *holds);
    if !passed {
        results.iter().for_each(|result| println!("  the model got: {result:.300}"));
        println!("  the project and the agent's output are in {}", folder.keep().display());
    }
    Ok(passed)
}
