//! What previews and insurance need from the local programs: exact paths, and git's particulars.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path};

use termaxa_parse::{
    Act, Call, Content, Entry, GitOp, Kind, Layout, MemoryWorld, Plan, Word, World, read,
};

const FILES: &[&str] = &[
    ".hidden/a.csv",
    "data/2024/a.csv",
    "data/B.CSV",
    "data/a.csv",
    "data/two words",
    "notes.txt",
];

fn world(project: &Path) -> MemoryWorld {
    let mut world = MemoryWorld::new(Layout::new("/home/dev", project));
    world.ignore_only(&["dist"]);
    for file in FILES {
        world.add_file(project.join(file), Some("x"), Content::Unsaved);
    }
    world
}

fn plan(command: &str) -> Plan {
    read(&Call::shell(command), Path::new("/proj"), &world(Path::new("/proj")))
}

fn subjects(plan: &Plan, kind: Kind) -> Vec<String> {
    plan.effects()
        .filter(|effect| effect.kind() == kind)
        .map(|effect| effect.subject().replace(MAIN_SEPARATOR, "/"))
        .collect()
}

#[test]
fn a_yes_to_an_unknown_program_covers_its_verbs_and_its_mode() {
    for (command, expected) in [
        ("frob build app --fast", "frob build"),
        ("frob users list --limit 5", "frob users list"),
        ("frob --config a.yml users delete 41 --force", "frob users delete --force"),
        ("frob users obliterate", "frob users obliterate"),
        ("frob deploy destroy", "frob deploy destroy"),
        ("frob purge --dry-run", "frob purge --dry-run"),
        ("frob purge --dry-run=false", "frob purge --dry-run=false"),
        ("frob --list", "frob --list"),
        ("DRY_RUN=1 PORT=80 frob sync", "frob sync DRY_RUN=1"),
        ("frob notes.txt --no-color --key=made-up", "frob"),
    ] {
        assert_eq!(plan(command).steps[0].invocation("frob"), expected);
    }
}

#[test]
fn losses_are_named_exactly() {
    let cases: &[(&str, Kind, &[&str])] = &[
        (
            "find data -name a.csv -delete",
            Kind::Delete,
            &["/proj/data/2024/a.csv", "/proj/data/a.csv"],
        ),
        ("find data -name 'two*' -print0 | xargs -0 rm", Kind::Delete, &["/proj/data/two words"]),
        ("find data/2024 -type f -execdir rm {} +", Kind::Delete, &["/proj/data/2024/a.csv"]),
        ("fd -e csv -d 2 -X rm", Kind::Delete, &["/proj/data/B.CSV", "/proj/data/a.csv"]),
        ("cp -r data/2024/. data", Kind::Replace, &["/proj/data/a.csv"]),
        ("mv data/2024/a.csv data", Kind::Replace, &["/proj/data/a.csv"]),
        ("rsync -a --delete .hidden/ data/2024/", Kind::Replace, &["/proj/data/2024/a.csv"]),
        (
            "rsync -a --delete --exclude 2024 .hidden/ data",
            Kind::Delete,
            &["/proj/data/B.CSV", "/proj/data/two words"],
        ),
        ("tar -xf old.tar -C data", Kind::Edit, &["/proj/data/…"]),
        ("git push origin --delete topic tag v1", Kind::Push, &["origin :topic :refs/tags/v1"]),
        ("git push origin main +topic", Kind::Push, &["origin main", "origin +topic"]),
        ("git branch -D a b", Kind::GitDeleteRef, &["refs/heads/a refs/heads/b"]),
        ("git stash drop 2", Kind::GitDiscard, &["stash@{2}"]),
    ];
    for (command, kind, expected) in cases {
        assert_eq!(subjects(&plan(command), *kind), *expected, "{command}");
    }
}

#[test]
fn a_discard_says_where_its_content_comes_from() {
    for (command, from, moves) in [
        ("git reset --hard HEAD~1", Some("HEAD~1"), true),
        ("git checkout -f topic", Some("topic"), false),
        ("git checkout topic notes.txt", Some("topic"), false),
        ("git restore --staged --worktree .", Some("HEAD"), false),
        ("git checkout notes.txt", None, false),
    ] {
        let plan = plan(command);
        let Some(Act::Git(change)) = plan.effects().next().map(|effect| &effect.act) else {
            panic!("{command}: {plan:?}")
        };
        let GitOp::Discard { source, moves_branch, .. } = &change.op else { panic!("{command}") };
        assert_eq!(
            (source.as_ref().and_then(Word::known), *moves_branch),
            (from, moves),
            "{command}"
        );
    }
}

#[cfg(unix)]
#[test]
fn find_matches_what_the_real_one_prints() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for file in FILES.iter().map(|file| root.join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "x").unwrap();
    }
    for expression in [
        ". -name *.csv",
        ". -iname *.csv ! -path */2024/*",
        ". -name data -prune -o -type f",
        ". -depth -name data -prune -o -type f",
        ". -mindepth 2 -maxdepth 2",
        "data/ .hidden ( -name [ab].* -o -type d ) -a ! -name 2*",
        "notes.txt -type f",
    ] {
        let words: Vec<_> = expression.split(' ').collect();
        let mut find = std::process::Command::new("find");
        let printed = find.args(&words).arg("-print").current_dir(&root).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        let mut real: Vec<_> = printed.lines().map(|line| root.join(line)).collect();

        let call = Call::argv(&[&["find"], &words[..], &["-exec", "rm", "-r", "{}", "+"]].concat());
        let plan = read(&call, &root, &world(&root));
        let deleted = subjects(&plan, Kind::Delete);
        let mut ours: Vec<_> = deleted.iter().map(std::path::PathBuf::from).collect();
        real.sort();
        ours.sort();
        assert_eq!(ours, real, "find {expression}");
    }
}

/// Counts the questions that cost a listing, a file's content or a look at the repository.
struct Costly(MemoryWorld, Cell<usize>);

impl Costly {
    fn count<T>(&self, answer: T) -> T {
        self.1.set(self.1.get() + 1);
        answer
    }
}

impl World for Costly {
    fn layout(&self) -> &Layout {
        self.0.layout()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.0.entry(path)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        self.count(self.0.list(directory))
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.count(self.0.read(path, limit))
    }

    fn is_ignored(&self, _: &Path) -> bool {
        self.count(false)
    }

    fn content(&self, _: &Path) -> Content {
        self.count(Content::Unsaved)
    }

    fn is_revision(&self, _: &Path, _: &str) -> Option<bool> {
        self.count(None)
    }
}

#[test]
fn a_command_that_only_reads_asks_nothing_costly() {
    for command in [
        "git status && git log -3 && git diff main",
        "cat notes.txt dist/app.js | head",
        "find . dist -name '*.csv' -exec grep -l x {} + | sort",
        "ls data; rg x dist; sed -n 1p notes.txt",
    ] {
        let world = Costly(world(Path::new("/proj")), Cell::new(0));
        read(&Call::shell(command), Path::new("/proj"), &world);
        assert_eq!(world.1.get(), 0, "{command}");
    }
}

#[test]
fn copying_a_tree_into_itself_again_and_again_stays_small() {
    let copies: String = (0..200).map(|n| format!("cp -r new new/{n}; ")).collect();
    let plan = plan(&format!("mkdir new; touch new/a; {copies} rm notes.txt"));
    assert_eq!(subjects(&plan, Kind::Delete), ["/proj/notes.txt"]);
}
