//! A git project under a scratch home, and the calls that an agent would make in it.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use termaxa_audit::{Decision, Home, Log, Record};

use super::measure::Job;
use crate::{Result, target, write_file};

/// An everyday command that only reads.
pub(super) const READ: &str = "git status --short && grep -rn TODO src | head -20";
/// A delete that the starter refuses.
pub(super) const DELETE: &str = "rm -rf ./src";

/// Git's housekeeping is off, or it would run in the background during a measurement.
const GIT_CONFIG: &str = "\
[user]
name = Bench
email = bench@example.com
[gc]
auto = 0
[maintenance]
auto = false
";

pub(super) struct Project {
    pub(super) path: PathBuf,
    home: TempDir,
    termaxa: PathBuf,
    /// How many calls have been made, which gives each its id.
    /// A call whose id was seen before is not recorded again, and would seem quicker than it is.
    calls: Cell<u64>,
    session: RefCell<String>,
}

impl Project {
    /// One that no gate has been set up in. It is on the build's disk: the temp folder may be memory.
    pub(super) fn new(termaxa: &Path) -> Result<Self> {
        let home = tempfile::Builder::new().prefix("bench-").tempdir_in(target())?;
        let path = home.path().canonicalize()?.join("shop");
        let project = Self {
            path,
            home,
            termaxa: termaxa.to_owned(),
            calls: Cell::new(0),
            session: RefCell::new("bench".to_owned()),
        };
        project.write("src/main.py", "print('shop')\n")?;
        project.job("git", &["init", "--initial-branch", "main"]).succeed()?;
        Ok(project)
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result {
        Ok(write_file(&self.path.join(name), text)?)
    }

    pub(super) fn commit(&self) -> Result {
        fs::write(self.home.path().join(".gitconfig"), GIT_CONFIG)?;
        self.job("git", &["add", "."]).succeed()?;
        self.job("git", &["commit", "--quiet", "--message", "Start"]).succeed()?;
        Ok(())
    }

    /// A program to run here. It is looked up now, so that the search is not timed.
    pub(super) fn job(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Job {
        let program = program.as_ref();
        let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
        command.args(arguments).current_dir(&self.path).env_clear();
        command.env("HOME", self.home.path()).env("PATH", env::var_os("PATH").unwrap_or_default());
        Job { command, stdin: String::new() }
    }

    pub(super) fn termaxa(&self, arguments: &[&str]) -> Job {
        self.job(&self.termaxa, arguments)
    }

    /// The baseline for whatever has to look at every file.
    pub(super) fn git_status(&self) -> Job {
        self.job("git", &["status", "--porcelain"])
    }

    /// The hook, before a new shell command.
    pub(super) fn before(&self, command: &str) -> Job {
        self.before_tool("Bash", &json!({ "command": command }))
    }

    /// The hook, before a new call of any of Claude Code's tools.
    pub(super) fn before_tool(&self, tool: &str, input: &Value) -> Job {
        self.calls.update(|calls| calls + 1);
        self.event("PreToolUse", tool, input)
    }

    /// The hook, after the latest shell command.
    pub(super) fn after(&self, command: &str) -> Job {
        self.event("PostToolUse", "Bash", &json!({ "command": command }))
    }

    pub(super) fn prompt(&self, text: &str) -> Job {
        self.hook("UserPromptSubmit", json!({ "prompt": text }))
    }

    pub(super) fn stop(&self) -> Job {
        self.hook("Stop", json!({}))
    }

    pub(super) fn set_session(&self, session: &str) {
        self.session.replace(session.to_owned());
    }

    fn event(&self, name: &str, tool: &str, input: &Value) -> Job {
        self.hook(
            name,
            json!({ "tool_name": tool, "tool_input": input, "tool_use_id": self.latest_call_id() }),
        )
    }

    fn hook(&self, event: &str, mut payload: Value) -> Job {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.session.borrow().as_str().into();
        payload["cwd"] = json!(self.path);
        Job { stdin: payload.to_string(), ..self.termaxa(&["hook"]) }
    }

    pub(super) fn log(&self) -> Result<Log> {
        Ok(Home::at(self.home.path().join(".termaxa")).open(Some(&self.path))?.log())
    }

    fn latest_call_id(&self) -> String {
        format!("call-{}", self.calls.get())
    }

    /// Fails unless the latest call got this verdict.
    pub(super) fn expect(&self, decision: Decision) -> Result {
        self.expect_with(decision, |_| true)
    }

    /// Fails unless the latest call got this verdict, and its record `shows_work` that was timed.
    pub(super) fn expect_with(
        &self,
        decision: Decision,
        shows_work: fn(&Record) -> bool,
    ) -> Result {
        let mut latest = self.log()?.tail(1, |record| record.decision != Decision::Executed)?;
        let record = latest.entries.pop().ok_or("the gate recorded nothing")?.record;
        let is_latest_call = record.call_id == Some(self.latest_call_id());
        if is_latest_call && record.decision == decision && shows_work(&record) {
            return Ok(());
        }
        let Record { decision, reason, signals, .. } = record;
        Err(format!("the gate did not do what the row measures: {decision}. {reason} {signals:?}")
            .into())
    }

    /// Writes everything out, so that the kernel does not do so during a measurement.
    pub(super) fn flush_to_disk(&self) -> Result {
        self.job("sync", &[]).succeed()?;
        Ok(())
    }
}
