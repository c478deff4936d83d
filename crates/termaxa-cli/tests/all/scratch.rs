//! A scratch home with a git project in it, and the ways to drive the gate there.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::as_post_event;
pub(crate) use crate::common::{BINARY, Ran, Scratch};

/// A hook's reply, as Claude Code reads it.
#[derive(Debug)]
pub(crate) struct Hooked {
    /// `allow`, `ask`, `deny` or `silent`.
    pub(crate) verdict: String,
    /// Everything that the hook wrote.
    pub(crate) text: String,
}

impl Ran {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.text()))
    }
}

impl Scratch {
    /// `src/main.py` and `README.md` are committed; `notes.txt` and `drafts/{1,2,3}.md` are the only copies.
    pub(crate) fn new() -> Self {
        let scratch = Self::empty("home", "proj");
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
        Ran::of(
            command
                .args(arguments)
                .stdin(terminal)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    /// Really runs a script, in the scratch project.
    pub(crate) fn sh(&self, script: &str) -> Ran {
        self.run(self.command("bash").args(["-c", script]), b"")
    }

    pub(crate) fn hook(&self, payload: &Value) -> Hooked {
        let ran = self.send(payload);
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        let decision =
            reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("silent");
        assert!(matches!(ran.status, 0 | 2), "{ran:?}");
        Hooked {
            verdict: if ran.status == 2 { "deny" } else { decision }.to_owned(),
            text: ran.text(),
        }
    }

    /// Sends the post event of the call in `payload`.
    pub(crate) fn post(&self, payload: Value) -> Hooked {
        self.hook(&as_post_event(payload))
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

/// Whether a test can run. One that cannot says so, and fails under `TERMAXA_TEST_ALL=1`.
pub(crate) fn can_run(is_there: bool, needs: &str) -> bool {
    if !is_there {
        assert!(std::env::var("TERMAXA_TEST_ALL").as_deref() != Ok("1"), "this test needs {needs}");
        _ = writeln!(std::io::stderr(), "skipped: needs {needs}");
    }
    is_there
}
