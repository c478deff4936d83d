//! What the tests for Unix and for Windows share: a scratch home, and running the binary in it.
//!
//! Each suite's `scratch` fills the project, and adds `Scratch::command` for its own system.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_termaxa");

pub(crate) struct Scratch {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    /// Added to the environment of everything that runs.
    pub(crate) env: Vec<(String, String)>,
    pub(crate) session: String,
    calls: Cell<u32>,
    _folder: tempfile::TempDir,
}

/// A process that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    /// Waits for `child` to end.
    pub(crate) fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.text());
        self
    }
}

impl Scratch {
    /// A home and a project in it, by these names. The first `write` creates them.
    pub(crate) fn empty(home: &str, project: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(&folder).unwrap().join(home);
        Self {
            project: home.join(project),
            home,
            env: Vec::new(),
            session: "s1".into(),
            calls: Cell::new(0),
            _folder: folder,
        }
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }

    pub(crate) fn run(&self, command: &mut Command, input: &[u8]) -> Ran {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(input);
        Ran::of(child)
    }

    pub(crate) fn termaxa(&self, arguments: &[&str]) -> Ran {
        self.run(self.command(BINARY).args(arguments), b"")
    }

    /// Runs the hook on `payload`.
    pub(crate) fn send(&self, payload: &Value) -> Ran {
        self.run(self.command(BINARY).arg("hook"), payload.to_string().as_bytes())
    }

    /// Claude Code's payload before a new call.
    pub(crate) fn payload(&self, tool: &str, input: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        json!({
            "session_id": self.session,
            "prompt_id": "p1",
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": format!("call_{}", self.calls.get()),
        })
    }
}

/// The event after the call in `payload`.
pub(crate) fn as_post_event(mut payload: Value) -> Value {
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] = json!({});
    payload
}
