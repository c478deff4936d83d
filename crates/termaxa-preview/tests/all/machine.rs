use termaxa_parse::Content::{Committed, Created, Rewritten, Unsaved};
use termaxa_parse::World;

use crate::project::{Project, formats};

#[test]
fn content_branch_and_revisions_in_every_format() {
    for format in formats() {
        let project = Project::with_git(format);
        project.sh("git update-ref refs/remotes/origin/theirs HEAD; touch docs/guide.md");
        let machine = project.machine();
        let root = &project.root;
        let content = |path: &str| machine.content(&root.join(path));
        assert_eq!(
            ["docs", "docs/guide.md", "src/util.py"].map(content),
            [Committed; 3],
            "{format}"
        );
        assert_eq!(
            ["src", "src/main.py", "notes.txt", ".git"].map(content),
            [Unsaved; 4],
            "{format}"
        );
        assert_eq!(machine.branch(&root.join("src")).as_deref(), Some("main"));
        let known = ["main", "HEAD~1", "theirs", "src"].map(|name| machine.is_revision(root, name));
        assert_eq!(known, [true, true, true, false].map(Some), "{format}");
    }
}

#[test]
fn an_edit_that_keeps_size_and_time_is_unsaved() {
    let project = Project::with_git("");
    project.sh("cp -p docs/guide.md was; echo SECOND > docs/guide.md; touch -r was docs/guide.md");
    assert_eq!(project.machine().content(&project.root.join("docs/guide.md")), Unsaved);
}

#[test]
fn a_file_that_git_checked_out_with_crlf_is_committed() {
    let project = Project::with_git("");
    let content = || project.machine().content(&project.root.join("docs/guide.md"));
    project.sh(r"printf 'second\r\n' > docs/guide.md");
    assert_eq!(content(), Unsaved);
    project.sh("rm docs/guide.md; git -c core.autocrlf=true checkout -q docs; touch -t 202001010000 docs/guide.md");
    assert_eq!(content(), Committed);
    project.sh(r"printf 'SECOND\r\n' > docs/guide.md");
    assert_eq!(content(), Unsaved);
}

#[test]
fn a_directory_is_as_precious_as_its_most_precious_file() {
    let project = Project::with_git("");
    project.sh("echo new > docs/a.csv");
    let content = |of_b, directory: &str| {
        let machine =
            project.machine().with_ownership(move |path| match path.file_name()?.to_str()? {
                "a.csv" => Some(Created),
                "b.csv" => of_b,
                _ => None,
            });
        machine.content(&project.root.join(directory))
    };
    assert_eq!(content(Some(Created), "data"), Created);
    assert_eq!(content(Some(Rewritten), "data"), Rewritten);
    assert_eq!(content(None, "data"), Unsaved);
    assert_eq!(content(None, "docs"), Committed);
}

#[test]
fn ignore_rules_agree_with_git() {
    let project = Project::with_git("");
    project.sh("printf '/top\\n*.gen\\n!keep.gen\\nout/\\nsrc/deep/**/x\\n' >> .gitignore
        printf '!a.gen\\n/near\\n' > src/.gitignore
        echo private > .git/info/exclude
        printf 'mine\\nkeep.gen\\n' > ../rules; git config core.excludesFile \"$HOME/rules\"
        mkdir -p out docs/out src/deep/er; touch src/out");
    let paths = "top src/top a.gen src/a.gen src/b.gen keep.gen out out/keep.gen docs/out src/out \
        src/near near src/deep/er/x private docs/mine notes.txt";
    let machine = project.machine();
    let ours: Vec<_> = paths
        .split_whitespace()
        .filter(|path| machine.is_ignored(&project.root.join(path)))
        .collect();
    assert_eq!(ours, project.sh(&format!("git check-ignore {paths}")).lines().collect::<Vec<_>>());
}

#[test]
fn a_directory_with_a_tracked_file_is_not_rebuildable() {
    let project = Project::with_git("");
    let modules = project.root.join("node_modules");
    assert!(project.machine().is_rebuildable(&modules));
    project.sh("git add -f node_modules");
    assert!(!project.machine().is_rebuildable(&modules));
    project.sh("mv .git ../elsewhere; touch package.json");
    assert!(project.machine().is_rebuildable(&modules));
}

#[test]
fn worktrees_submodules_and_strangers_are_told_apart() {
    let project = Project::with_git("");
    project.sh("git worktree add -q ../side; git clone -q . ../clone
        git -c protocol.file.allow=always submodule add -q ../clone vendor");
    let machine = project.machine();
    let home = &project.home;
    assert_eq!(machine.worktree(&home.join("side/src/new.py")), Some(home.join("side")));
    assert_eq!(machine.worktree(&home.join("clone/src")), None);
    assert_eq!(machine.branch(&home.join("side")).as_deref(), Some("side"));
    assert_eq!(machine.content(&home.join("side/src")), Committed);
    assert_eq!(machine.content(&project.root.join("vendor/src")), Committed);
    assert_eq!(
        project.impact("cd ../side && ./build").checkpoint.unwrap().roots,
        [home.join("side")]
    );
}
