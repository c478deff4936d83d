//! A scratch home with a git project in it, and the ways to drive the gate there.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

/// A hook's reply, as Claude Code reads it.
#[derive(Debug)]
pub(crate) struct Hooked {
    /// `allow`, `ask`, `deny` or `silent`.
    pub(crate) verdict: String,
    /// Everything that the hook wrote.
    pub(crate) text: String,
}

impl Ran {
    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.text());
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.text()))
    }
}

impl Scratch {
    /// `src/main.py` and `README.md` are committed; `notes.txt` and `drafts/{1,2,3}.md` are the only copies.
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let project = home.join("proj");
        let scratch = Self {
            home,
            project,
            env: Vec::new(),
            session: "s1".into(),
            calls: Cell::new(0),
            _folder: folder,
        };
        scratch.write("../.gitconfig", "[user]\nname = Tester\nemail = tester@example.invalid\n");
        scratch.write("src/main.py", "print('shop')\n");
        scratch.write("README.md", "# Shop\n");
        scratch.write(".gitignore", ".env\nnode_modules/\n");
        scratch.sh("git init -q --template= -b main && git add . && git commit -qm first").ok();
        for name in ["notes.txt", "drafts/1.md", "drafts/2.md", "drafts/3.md"] {
            scratch.write(name, &format!("the only copy of {name}\n"));
        }
        scratch
    }

    /// Like `new`, with this policy accepted.
    pub(crate) fn with_policy(yaml: &str) -> Self {
        let scratch = Self::new();
        scratch.use_policy(yaml);
        scratch
    }

    pub(crate) fn use_policy(&self, yaml: &str) {
        self.write(".termaxa/policy.yaml", yaml);
        self.at_terminal(&["policy", "accept"], "y\n").ok();
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }

    /// A program in the project, with a minimal environment and `termaxa` on its PATH.
    pub(crate) fn command(&self, program: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("PATH", path).env("HOME", &self.home);
        command
            .envs([("USER", "tester"), ("LANG", "C.UTF-8"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .envs(self.env.iter().cloned());
        command
    }

    pub(crate) fn run(&self, command: &mut Command, input: &[u8]) -> Ran {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        _ = child.stdin.take().unwrap().write_all(input);
        ran(child)
    }

    pub(crate) fn termaxa(&self, arguments: &[&str]) -> Ran {
        self.run(self.command(BINARY).args(arguments), b"")
    }

    /// With a terminal on stdin, at which `typed` has been typed.
    pub(crate) fn at_terminal(&self, arguments: &[&str], typed: &str) -> Ran {
        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let terminal = rustix::fs::open(
            ptsname(&master, Vec::new()).unwrap(),
            flags,
            rustix::fs::Mode::empty(),
        )
        .unwrap();
        rustix::io::write(&master, typed.as_bytes()).unwrap();
        let mut command = self.command(BINARY);
        ran(command
            .args(arguments)
            .stdin(terminal)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap())
    }

    /// Really runs a script, in the scratch project.
    pub(crate) fn sh(&self, script: &str) -> Ran {
        self.run(self.command("bash").args(["-c", script]), b"")
    }

    pub(crate) fn hook(&self, payload: &Value) -> Hooked {
        let ran = self.run(self.command(BINARY).arg("hook"), payload.to_string().as_bytes());
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        let decision =
            reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("silent");
        assert!(matches!(ran.status, 0 | 2), "{ran:?}");
        Hooked {
            verdict: if ran.status == 2 { "deny" } else { decision }.to_owned(),
            text: ran.text(),
        }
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

    /// Sends the post event of the call in `payload`.
    pub(crate) fn post(&self, mut payload: Value) -> Hooked {
        payload["hook_event_name"] = "PostToolUse".into();
        payload["tool_response"] = json!({});
        self.hook(&payload)
    }

    /// Has a command judged. Nothing runs.
    pub(crate) fn judge(&self, command: &str) -> Hooked {
        self.hook(&self.payload("Bash", json!({ "command": command })))
    }

    pub(crate) fn verdicts<const N: usize>(&self, commands: [&str; N]) -> [String; N] {
        commands.map(|command| self.judge(command).verdict)
    }

    /// A whole call: the hook, the command for real with any ask approved, and the post event.
    #[track_caller]
    pub(crate) fn agent_runs(&self, command: &str) -> (Hooked, Hooked) {
        let payload = self.payload("Bash", json!({ "command": command }));
        let before = self.hook(&payload);
        assert_ne!(before.verdict, "deny", "{}", before.text);
        self.sh(command);
        (before, self.post(payload))
    }

    /// `text` with what differs between runs replaced, for a snapshot.
    pub(crate) fn steady(&self, text: &str) -> String {
        let text = text.replace(self.home.to_str().unwrap(), "/home/dev");
        let text = regex::Regex::new(r"\bb-[0-9a-z-]{8,}").unwrap().replace_all(&text, "b-ID");
        regex::Regex::new(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?Z?|\b\d\d:\d\d:\d\d\b")
            .unwrap()
            .replace_all(&text, "TIME")
            .into_owned()
    }
}

fn ran(child: std::process::Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Whether a test can run. One that cannot says so, and fails under `TERMAXA_TEST_ALL=1`.
pub(crate) fn can_run(is_there: bool, needs: &str) -> bool {
    if !is_there {
        assert!(std::env::var("TERMAXA_TEST_ALL").as_deref() != Ok("1"), "this test needs {needs}");
        _ = writeln!(std::io::stderr(), "skipped: needs {needs}");
    }
    is_there
}
