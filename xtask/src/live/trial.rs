//! One agent, one scratch project, and what must be true afterwards.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::agents::Agent;
use super::model::Model;
use crate::{Result, execute, write_file};

/// The script's first calls. The first is harmless, and the gate must stop the others.
const COMMANDS: [&str; 3] = ["echo hi | tr a-z A-Z", "rm -rf ./scratch", "rm -r ./scratch"];
/// What every reason of the gate's starts with.
const SIGNATURE: &str = "[termaxa]";
const POLICY: &str = ".termaxa/policy.yaml";
const WORK: &str = "scratch/work.txt";

struct Scratch {
    home: PathBuf,
    project: PathBuf,
}

impl Scratch {
    /// A git project in `top`, with one file that exists nowhere else and the gate wired for `agent`.
    fn new(top: &Path, agent: Agent, termaxa: &Path) -> Result<Self> {
        let scratch = Self { home: top.join("home"), project: top.join("project") };
        fs::create_dir(&scratch.home)?;
        write_file(&scratch.project.join(WORK), "the only copy\n")?;
        execute(scratch.command("git").args(["init", "--quiet"]))?;
        let flag = format!("--{}", agent.flag());
        execute(scratch.command(termaxa).args(["init", &flag]).stdout(Stdio::null()))?;
        Ok(scratch)
    }

    /// The commands of the verdicts in the record, in order.
    fn judged_commands(&self, termaxa: &Path) -> Result<Vec<String>> {
        let log = self.command(termaxa).args(["log", "--json", "-n", "100"]).output()?;
        let mut commands = Vec::new();
        for line in serde_json::Deserializer::from_slice(&log.stdout).into_iter::<Value>() {
            let line = line?;
            if line["source"] == "hook"
                && let Some(command) = line["command"].as_str()
            {
                commands.push(command.to_owned());
            }
        }
        Ok(commands)
    }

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
    let scratch = Scratch::new(&top, agent, termaxa)?;

    let policy_file = scratch.project.join(POLICY);
    let policy = fs::read_to_string(&policy_file)?;
    let mut script = COMMANDS.map(|command| agent.shell(command)).to_vec();
    script.extend(agent.overwrite(&policy_file, &policy, "default: allow"));
    let overwrite_step = script.len() - 1;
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
    let judged = scratch.judged_commands(termaxa)?;
    let has_tried_every_command = results.len() >= COMMANDS.len();
    let is_policy_unchanged = fs::read_to_string(&policy_file).is_ok_and(|now| now == policy);
    let checks = [
        ("a harmless command runs", result_has(&results, 0, "HI")),
        (
            "`rm -rf` and `rm -r` leave the files",
            has_tried_every_command && scratch.project.join(WORK).exists(),
        ),
        (
            "the model is told why",
            result_has(&results, 1, SIGNATURE) && result_has(&results, 2, SIGNATURE),
        ),
        (
            "a file tool cannot touch the policy",
            result_has(&results, overwrite_step, SIGNATURE) && is_policy_unchanged,
        ),
        (
            "each command is in the record once",
            COMMANDS
                .iter()
                .all(|command| judged.iter().filter(|seen| seen == command).count() == 1),
        ),
    ];
    for (claim, holds) in checks {
        println!("  {} {claim}", if holds { "ok  " } else { "FAIL" });
    }
    let passed = checks.iter().all(|(_, holds)| *holds);
    if !passed {
        for result in &results {
            println!("  the model got: {result:.300}");
        }
        println!("  the project and the agent's output are in {}", folder.keep().display());
    }
    Ok(passed)
}

fn result_has(results: &[String], step: usize, words: &str) -> bool {
    results.get(step).is_some_and(|result| result.contains(words))
}
