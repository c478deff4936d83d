//! A scratch profile with a git project in it, and the ways to drive the gate there.

use std::fs;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use gix::objs::tree::{Entry, EntryKind};
use serde_json::{Value, json};

use crate::common::as_post_event;
pub(crate) use crate::common::{BINARY, Ran, Scratch};

const COMMITTED: [(&str, &str); 3] = [
    (".gitignore", ".env\ndist/\n"),
    ("README.md", "# Shop\n"),
    ("package.json", r#"{"scripts":{"clean":"rimraf drafts"}}"#),
];
const MAIN: &str = "print('shop')\n";
const ONLY_COPIES: &str = "todo.txt docs/notes.md drafts/1.txt drafts/2.txt .env dist/app.js \
    ../.ssh/id_ed25519 ../Documents/thesis.md ../AppData/Local/Temp/old.log";

impl Ran {
    /// What a hook has decided.
    pub(crate) fn verdict(&self) -> &'static str {
        let decided = |verdict: &&str| self.text().contains(&format!(r#"Decision":"{verdict}""#));
        let verdict = ["deny", "ask"].into_iter().find(decided);
        assert!(verdict.is_some() || self.status == 0, "{self:?}");
        verdict.unwrap_or("allow")
    }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        // The profile's name has a space, as many have.
        let scratch = Self::empty("Jo Doe", "Shop");
        for (name, text) in COMMITTED.into_iter().chain([("src/main.py", MAIN)]) {
            scratch.write(name, text);
        }
        commit(&scratch.project);
        for name in ONLY_COPIES.split_whitespace() {
            scratch.write(name, &format!("the only copy of {name}\r\n"));
        }
        scratch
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
        command.envs(self.env.iter().cloned());
        command
    }

    /// Really runs a line, in the scratch project.
    pub(crate) fn cmd(&self, line: &str, input: &str) -> Ran {
        self.run(self.command("cmd").arg("/c").raw_arg(format!("\"{line}\"")), input.as_bytes())
    }

    /// Claude Code's payload before a new call of its `Bash` or its `PowerShell`.
    pub(crate) fn shell_payload(&self, tool: &str, command: &str) -> Value {
        self.payload(tool, json!({ "command": self.spell(command) }))
    }

    /// A whole call, with any ask approved. Returns its verdict.
    #[track_caller]
    pub(crate) fn agent_runs(&self, tool: &str, command: &str, act: impl FnOnce()) -> &'static str {
        let payload = self.shell_payload(tool, command);
        let before = self.send(&payload);
        assert_ne!(before.verdict(), "deny", "{}", before.text());
        act();
        self.send(&as_post_event(payload)).ok();
        before.verdict()
    }

    #[track_caller]
    pub(crate) fn undo(&self) {
        let undone = self.termaxa(&["undo", "--yes"]).ok();
        assert!(undone.text().contains("Restored"), "{}", undone.text());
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
