//! A scratch home with a project in it.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use termaxa_parse::{Action, Call, Layout, read};
use termaxa_preview::{Access, Budget, Impact, Machine, preview};

/// Two commits, a staged edit, an unstaged edit, untracked files and ignored ones.
const WORK_IN_PROGRESS: &str = "
    mkdir -p src docs data/empty node_modules/left-pad
    printf '.env\\nnode_modules/\\n' > .gitignore
    for f in src/main.py src/util.py docs/guide.md; do echo first > $f; done
    git add -A; git commit -qm first
    echo second > docs/guide.md; git commit -qam second
    echo staged > src/util.py; git add src/util.py
    echo unstaged > src/main.py
    for f in notes.txt data/a.csv data/b.csv .env node_modules/left-pad/index.js; do echo only > $f; done";

pub(crate) struct Project {
    _scratch: TempDir,
    pub(crate) home: PathBuf,
    pub(crate) root: PathBuf,
}

impl Project {
    pub(crate) fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let root = home.join("app");
        std::fs::create_dir(&root).unwrap();
        Self { _scratch: scratch, home, root }
    }

    /// A repository made with these options of `git init`, with work in progress.
    pub(crate) fn with_git(options: &str) -> Self {
        let project = Self::empty();
        project.sh(&format!("git init -q -b main {options}\n{WORK_IN_PROGRESS}"));
        project
    }

    pub(crate) fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home);
        for who in ["AUTHOR", "COMMITTER"] {
            let fields =
                [("NAME", "dev"), ("EMAIL", "dev@example.invalid"), ("DATE", "@1700000000 +0000")];
            shell.envs(fields.map(|(field, value)| (format!("GIT_{who}_{field}"), value)));
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Makes each of these files, with the folders that lead to it.
    pub(crate) fn add_files(&self, names: &str) {
        for name in names.split_whitespace() {
            let path = self.root.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "text\n").unwrap();
        }
    }

    pub(crate) fn machine(&self) -> Machine<'static> {
        Machine::new(Layout::new(&self.home, &self.root))
    }

    pub(crate) fn impact_with(&self, command: &str, budget: &Budget, access: Access) -> Impact {
        let machine = self.machine();
        preview(&read(&Call::shell(command), &self.root, &machine), &machine, budget, access)
    }

    pub(crate) fn impact(&self, command: &str) -> Impact {
        self.impact_with(command, &Budget::default(), Action::Ask.may_run().into())
    }

    /// The preview as a person would see it, with the scratch home spelt `~`.
    pub(crate) fn render(&self, impact: &Impact) -> String {
        let mut text = String::new();
        for section in impact.sections() {
            text += &format!("{}\n", section.title);
            for row in section.rows {
                text += &format!(
                    "{} {}: {}\n",
                    if row.warning { '!' } else { ' ' },
                    row.label,
                    row.text
                );
            }
        }
        text.replace(self.home.to_str().unwrap(), "~")
    }

    pub(crate) fn show(&self, command: &str) -> String {
        self.render(&self.impact(command))
    }

    /// What insurance is told to save for a command, sorted.
    pub(crate) fn saves(&self, command: &str) -> Vec<String> {
        let mut saved = self.saved(&self.impact(command));
        saved.sort();
        saved
    }

    /// What insurance is told to save, as `Delete data`.
    pub(crate) fn saved(&self, impact: &Impact) -> Vec<String> {
        let name =
            |path: &PathBuf| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        impact.paths_to_save().map(|path| format!("{:?} {}", path.op, name(&path.path))).collect()
    }
}

/// Whether git can make reftable repositories, which it has since 2.45.
pub(crate) fn has_reftable() -> bool {
    let works =
        Project::empty().sh("git init -q --ref-format=reftable && echo yes || true") == "yes\n";
    assert!(works || std::env::var_os("TERMAXA_TEST_ALL").is_none(), "git has no reftable support");
    if !works {
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: git has no reftable support\n",
        )
        .unwrap();
    }
    works
}

/// The options of `git init` for each way of storing a repository.
pub(crate) fn formats() -> Vec<&'static str> {
    let reftable = if has_reftable() { Some("--ref-format=reftable") } else { None };
    ["", "--object-format=sha256"].into_iter().chain(reftable).collect()
}
