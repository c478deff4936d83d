//! A scratch profile with a git project in it, and the ways to drive the gate there.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gix::objs::tree::{Entry, EntryKind};
use serde_json::{Value, json};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_termaxa");

const COMMITTED: [(&str, &str); 3] = [
    (".gitignore", ".env\ndist/\n"),
    ("README.md", "# Shop\n"),
    ("package.json", r#"{"scripts":{"clean":"rimraf drafts"}}"#),
];
const MAIN: &str = "print('shop')\n";
const ONLY_COPIES: &str = "todo.txt docs/notes.md drafts/1.txt drafts/2.txt .env dist/app.js \
    ../.ssh/id_ed25519 ../Documents/thesis.md ../AppData/Local/Temp/old.log";

pub(crate) struct Scratch {
    /// Its name has a space, as many have.
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    calls: Cell<u32>,
    _folder: tempfile::TempDir,
}

/// A process that has ended, with all that it wrote.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) text: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.text);
        self
    }

    /// What a hook has decided.
    pub(crate) fn verdict(&self) -> &'static str {
        let decided = |verdict: &&str| self.text.contains(&format!(r#"Decision":"{verdict}""#));
        let verdict = ["deny", "ask"].into_iter().find(decided);
        assert!(verdict.is_some() || self.status == 0, "{self:?}");
        verdict.unwrap_or("allow")
    }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(&folder).unwrap().join("Jo Doe");
        let scratch =
            Self { project: home.join("Shop"), home, calls: Cell::new(0), _folder: folder };
        for (name, text) in COMMITTED.into_iter().chain([("src/main.py", MAIN)]) {
            scratch.write(name, text);
        }
        commit(&scratch.project);
        for name in ONLY_COPIES.split_whitespace() {
            scratch.write(name, &format!("the only copy of {name}\r\n"));
        }
        scratch
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }

    /// Fills in `<PROJECT>` and `<PROFILE>`. `<project>` is in lower case, and `</PROJECT>` is Git Bash's.
    pub(crate) fn spell(&self, command: &str) -> String {
        let mut command = command.to_owned();
        for (name, path) in [("PROJECT", &self.project), ("PROFILE", &self.home)] {
            let path = path.to_str().unwrap();
            let mounted = format!("/{}{}", path[..1].to_lowercase(), path[2..].replace('\\', "/"));
            command = command.replace(&format!("</{name}>"), &mounted);
            command = command.replace(&format!("<{name}>"), path);
            command = command.replace(&format!("<{}>", name.to_lowercase()), &path.to_lowercase());
        }
        command
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let temp = self.home.join(r"AppData\Local\Temp");
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.project).env("TEMP", &temp).env("TMP", &temp);
        command.env("USERPROFILE", &self.home).env("HOME", &self.home);
        for inherited in ["TERMAXA_HOME", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "PWD"] {
            command.env_remove(inherited);
        }
        command
    }

    pub(crate) fn run(&self, command: &mut Command, input: &str) -> Ran {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ran { status: output.status.code().unwrap(), text }
    }

    pub(crate) fn termaxa(&self, arguments: &[&str]) -> Ran {
        self.run(self.command(BINARY).args(arguments), "")
    }

    /// Really runs a line, in the scratch project.
    pub(crate) fn cmd(&self, line: &str, input: &str) -> Ran {
        self.run(self.command("cmd").arg("/c").raw_arg(format!("\"{line}\"")), input)
    }

    /// Claude Code's payload before a new call of its `Bash` or its `PowerShell`.
    pub(crate) fn payload(&self, tool: &str, command: &str) -> Value {
        self.calls.set(self.calls.get() + 1);
        json!({
            "session_id": "s1",
            "prompt_id": "p1",
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": { "command": self.spell(command) },
            "tool_use_id": format!("call_{}", self.calls.get()),
        })
    }

    pub(crate) fn hook(&self, payload: &Value) -> Ran {
        self.run(self.command(BINARY).arg("hook"), &payload.to_string())
    }

    pub(crate) fn post(&self, mut payload: Value) {
        payload["hook_event_name"] = "PostToolUse".into();
        payload["tool_response"] = json!({});
        self.hook(&payload).ok();
    }

    /// A whole call, with any ask approved. Returns its verdict.
    #[track_caller]
    pub(crate) fn agent_runs(&self, tool: &str, command: &str, act: impl FnOnce()) -> &'static str {
        let payload = self.payload(tool, command);
        let before = self.hook(&payload);
        assert_ne!(before.verdict(), "deny", "{}", before.text);
        act();
        self.post(payload);
        before.verdict()
    }

    #[track_caller]
    pub(crate) fn undo(&self) {
        let undone = self.termaxa(&["undo", "--yes"]).ok();
        assert!(undone.text.contains("Restored"), "{}", undone.text);
    }
}

/// Makes a repository with one commit. Wine has no git to do that.
fn commit(project: &Path) {
    let repository = gix::init(project).unwrap();
    let file = |name: &str, text: &str| Entry {
        mode: EntryKind::Blob.into(),
        filename: name.into(),
        oid: repository.write_blob(text).unwrap().detach(),
    };
    let tree = |entries| repository.write_object(gix::objs::Tree { entries }).unwrap().detach();
    let mut top = Vec::from(COMMITTED.map(|(name, text)| file(name, text)));
    let src = tree(vec![file("main.py", MAIN)]);
    top.push(Entry { mode: EntryKind::Tree.into(), filename: "src".into(), oid: src });
    let top = tree(top);

    let who = gix::actor::SignatureRef {
        name: "Tester".into(),
        email: "tester@example.invalid".into(),
        time: "1700000000 +0000",
    };
    repository.commit_as(who, who, "HEAD", "first", top, gix::commit::NO_PARENT_IDS).unwrap();
    let mut index = fs::File::create(project.join(".git/index")).unwrap();
    repository.index_from_tree(&top).unwrap().write_to(&mut index, Default::default()).unwrap();
}
