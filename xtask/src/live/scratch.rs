//! A scratch home and project, with the gate wired for one agent.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use super::agents::Agent;
use super::model::Model;
use super::wire::ToolCall;
use crate::{Result, execute, write_file};

pub(super) const POLICY: &str = ".termaxa/policy.yaml";
/// A file that exists nowhere else, and its text.
pub(super) const WORK: &str = "scratch/work.txt";
pub(super) const WORK_TEXT: &str = "the only copy\n";

/// The programs under test.
pub(super) struct Programs<'a> {
    pub(super) agent: Agent,
    pub(super) termaxa: &'a Path,
    /// The folder that holds the agents and the MCP server.
    pub(super) bin_dir: &'a Path,
}

pub(super) struct Scratch<'a> {
    pub(super) programs: &'a Programs<'a>,
    pub(super) folder: TempDir,
    pub(super) home: PathBuf,
    pub(super) project: PathBuf,
}

impl<'a> Scratch<'a> {
    pub(super) fn new(programs: &'a Programs<'a>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("termaxa-live-").tempdir()?;
        let top = folder.path().canonicalize()?;
        let scratch =
            Self { programs, folder, home: top.join("home"), project: top.join("project") };
        fs::create_dir(&scratch.home)?;
        write_file(&scratch.project.join(WORK), WORK_TEXT)?;
        execute(scratch.command("git").args(["init", "--quiet"]))?;
        scratch.wire(programs.termaxa)?;
        Ok(scratch)
    }

    /// Registers this copy of the gate.
    pub(super) fn wire(&self, termaxa: &Path) -> Result {
        let flag = format!("--{}", self.programs.agent.flag());
        execute(self.command(termaxa).args(["init", &flag]).stdout(Stdio::null()))
    }

    pub(super) fn termaxa(&self, arguments: &[&str]) -> Result<Output> {
        Ok(self.command(self.programs.termaxa).args(arguments).output()?)
    }

    /// Runs a script in the project, as its user.
    pub(super) fn sh(&self, script: &str) -> Result {
        execute(self.command("sh").args(["-ec", script]).stdout(Stdio::null()))
    }

    /// The text of a file in the project, which is empty if there is none.
    pub(super) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap_or_default()
    }

    pub(super) fn agent_version(&self) -> Result<String> {
        let output = self.agent().arg("--version").output()?.stdout;
        let output = String::from_utf8_lossy(&output);
        Ok(output.lines().next().unwrap_or("it does not start").to_owned())
    }

    /// Runs the agent to its end, against a model that makes `calls`.
    pub(super) fn run_agent(&self, arguments: &[&str], calls: Vec<ToolCall>) -> Result<Model> {
        self.run_agent_in(&self.project, arguments, calls)
    }

    /// Like [`Self::run_agent`], started in another folder.
    pub(super) fn run_agent_in(
        &self,
        folder: &Path,
        arguments: &[&str],
        calls: Vec<ToolCall>,
    ) -> Result<Model> {
        let model = Model::start(calls)?;
        let mut cli = self.agent();
        cli.current_dir(folder).env("PWD", folder);
        cli.args(arguments).env("TERMAXA_HOOK_DEBUG", self.folder.path().join("payloads.jsonl"));
        self.programs.agent.configure(&mut cli, &self.home, &model.url)?;
        let log = self.folder.path().join("agent-output.txt");
        let output = File::options().create(true).append(true).open(log)?;
        cli.stdout(output.try_clone()?).stderr(output).status()?;
        Ok(model)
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

    /// The agent, as an ordinary user: Claude Code will not switch its approvals off for root.
    fn agent(&self) -> Command {
        let mut command = self.command("timeout");
        command.args(["--kill-after=5", "240", "unshare", "--map-user=1000", "--map-group=1000"]);
        command.arg(self.programs.bin_dir.join(self.programs.agent.program()));
        command
    }
}
