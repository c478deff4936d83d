//! Each case runs a real git command in a scratch repository, and takes it back.

mod later_work;
mod objects;
mod round_trips;

use std::path::PathBuf;
use std::process::Command;

use termaxa_parse::{Action, Call, Layout, read};
use termaxa_preview::{Budget, Machine, preview};

use super::{GitPlan, Terms, TimedPart, plan, unhurried};
use crate::stored::{Part, Time};
use crate::{Backup, Ending, Occasion, Selection, Store};

/// Branches, a tag, a remote, two stashes, a staged edit and an unstaged one.
const SETUP: &str = "
    echo .env > .gitignore; mkdir src docs; for f in src/a src/b docs/c; do echo first > $f; done
    git add -A; git commit -qm first
    git checkout -qb topic; echo topic > docs/c; git commit -qam unmerged; git checkout -q main
    echo second > docs/c; git commit -qam second; git tag -am v1 v1
    git remote add origin ../origin.git; git push -qu origin main topic; git remote set-head origin main
    for name in older newer; do echo $name > src/a; git stash -qm $name; done
    echo staged > src/b; git add src/b; echo unstaged > src/a";

const STATE: &str = "
    git rev-parse --symbolic-full-name HEAD; git rev-parse HEAD; git ls-files --stage -v
    git status --short; git diff; git stash list --date=raw --format='%H %gd %gs %gn'
    git for-each-ref --format='%(refname) %(objectname) %(symref)' | grep -v refs/stash
    git -C ../origin.git for-each-ref
    git config --list | sort; git worktree list --porcelain; git fsck --no-dangling --no-reflogs >&2
    for ref in MERGE_HEAD CHERRY_PICK_HEAD; do git rev-parse -q --verify $ref || true; done
    git submodule -q foreach --recursive 'git status -sb; git rev-parse HEAD; git for-each-ref'
    cd .git; ls | grep -E 'rebase-|BISECT_START|SQUASH' || true
    find hooks info git-crypt tool -type f ! -name refs ! -name '*.sample' -exec cksum {} + 2>/dev/null | sort";

/// Removes every object that no ref and no stash reaches.
const COLLECT_GARBAGE: &str = "
    git reflog expire --expire=now HEAD $(git for-each-ref --format='%(refname)' refs/heads refs/remotes) || true
    git -c gc.worktreePruneExpire=never gc -q --prune=now";

const GENTLY: Terms<'static> =
    Terms { paths: &[], force: false, pushes_back: true, new_checkouts: &[], all_parts: &[] };
const BY_FORCE: Terms<'static> = Terms { force: true, ..GENTLY };

struct Scratch {
    _folder: tempfile::TempDir,
    home: PathBuf,
    root: PathBuf,
    store: Store,
}

impl Scratch {
    fn new() -> Self {
        Self::with_format("")
    }

    fn after(script: &str) -> Self {
        let scratch = Self::new();
        scratch.sh(script);
        scratch
    }

    fn with_format(format: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let root = home.join("app");
        std::fs::create_dir(&root).unwrap();
        let settings =
            "[user]\nname = dev\nemail = dev@example.invalid\n[protocol]\nallow = always";
        std::fs::write(home.join(".gitconfig"), settings).unwrap();
        let store = Store::open(&home.join("state/store"), &home.join("state"), &root);
        let scratch = Self { _folder: folder, home, root, store };
        let init = format!("git init -q -b main {format}");
        scratch.sh(&format!("{init}; {init} --bare ../origin.git; {SETUP}"));
        scratch
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn budget() -> Budget {
        Budget::new(100_000, 1 << 30, unhurried())
    }

    fn insure(&self, command: &str) -> Backup {
        let machine = Machine::new(Layout::new(&self.home, &self.root));
        let plan = read(&Call::shell(command), &self.root, &machine);
        let impact = preview(&plan, &machine, &Self::budget(), Action::Ask.may_run().into());
        let occasion = Occasion { call: Some(command), ..Occasion::new(command) };
        self.store.insure(&impact, &occasion, &Self::budget()).unwrap().expect(command)
    }

    fn finish(&self, command: &str) -> Backup {
        self.store.finish(command, Ending::default(), &Self::budget()).unwrap().unwrap().backup
    }

    /// A whole call. One that starts with `#` stands for a program that the gate cannot read.
    fn run(&self, script: &str) -> Backup {
        let command = if script.starts_with('#') { "./opaque" } else { script };
        self.insure(command);
        self.sh(script.trim_start_matches('#'));
        self.finish(command)
    }

    /// Rolls back files and git's state, and returns the backup that undoes that.
    #[track_caller]
    fn roll_back(&self, backup: &Backup) -> Backup {
        let restore = self.store.plan_rollback(backup, &Selection::default()).unwrap();
        assert!(restore.is_complete(), "{}: {:?}", backup.command, restore.leftovers());
        let restored = restore.apply().unwrap();
        assert!(restored.is_complete, "{}: {restored:?}", backup.command);
        self.store.find(&restored.safety.to_string()).unwrap()
    }

    /// The plan for the first repository of `backups`.
    fn plan(&self, backups: &[&Backup], terms: &Terms<'_>) -> GitPlan {
        let mut parts = Vec::new();
        for backup in backups {
            let began = Time::from(backup.time());
            for part in backup.parts.iter().filter_map(Part::as_git) {
                let during = began..backup.ended().unwrap_or(began);
                parts.push(TimedPart { part, during });
            }
        }
        let objects = self.store.objects(unhurried()).unwrap();
        plan(&parts, terms, &self.root, &objects).remove(0)
    }

    /// Carries out a plan, twice as after a crash, and returns what is then not as wanted.
    fn apply(&self, plan: GitPlan) -> Vec<String> {
        let restore = plan.into_restore();
        let objects = self.store.objects(unhurried()).unwrap();
        for _ in 0..2 {
            restore.apply(&self.root, &objects).unwrap();
        }
        restore.verify(&self.root)
    }

    /// The command is undone exactly although git has collected its garbage, and so is that undo.
    #[track_caller]
    fn check(&self, command: &str) {
        let before = self.sh(STATE);
        let backup = self.run(command);
        let after = self.sh(STATE);
        assert_ne!(after, before, "{command} changed nothing");
        self.sh(COLLECT_GARBAGE);

        let planned = self.plan(&[&backup], &GENTLY);
        let redo = self.roll_back(&backup);
        assert_eq!(self.sh(STATE), before, "{command}");
        assert_eq!(self.apply(planned), [""; 0], "replay of {command}");
        assert_eq!(self.sh(STATE), before, "replay of {command}");
        assert_eq!(self.plan(&[&backup], &GENTLY).steps(), [""; 0], "{command}");

        self.sh(COLLECT_GARBAGE);
        self.roll_back(&redo);
        assert_eq!(self.sh(STATE), after, "redo of {command}");
    }
}
