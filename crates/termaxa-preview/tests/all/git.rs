use insta::assert_snapshot;
use termaxa_parse::{Content, Layout, World};
use termaxa_preview::{Access, Budget, Machine, Recoverability};

use crate::project::{Project, formats};

const WITH_REMOTE: &str = "git init -q --bare -b main ../origin.git; git remote add origin ../origin.git
    git branch topic $(git commit-tree -p HEAD -m unmerged HEAD~1^{tree}); git push -qu origin main topic";

#[test]
fn a_hard_reset_names_its_files_and_commits() {
    assert_snapshot!(Project::with_git("").show("git reset --hard HEAD~1"), @r"
    git impact
      effect: discards uncommitted changes in 2 files and leaves 1 commit behind
      files: src/main.py (unstaged)
      : src/util.py (staged)
      commits: 3fdb5b1b second
      insurance: copy the edits first
    ");
}

#[test]
fn discards_take_only_what_they_name_in_every_format() {
    for format in formats() {
        let project = Project::with_git(format);
        project.sh("git branch with-notes $(git add notes.txt; git commit-tree -m n $(git write-tree)); git reset -q notes.txt");
        let cases: [(&str, &[&str]); 6] = [
            ("git checkout -- .", &["src/main.py"]),
            ("git checkout HEAD -- src", &["src/main.py", "src/util.py"]),
            ("cd docs && git restore .", &[]),
            ("cd docs && git restore ':/*.py'", &["src/main.py"]),
            ("git restore -SW . ':!src/main.py'", &["src/util.py"]),
            ("git reset --hard with-notes", &["notes.txt", "src/main.py", "src/util.py"]),
        ];
        for (command, files) in cases {
            let expected: Vec<_> = files.iter().map(|file| format!("Replace {file}")).collect();
            assert_eq!(project.saved(&project.impact(command)), expected, "{format} {command}");
        }
    }
}

#[test]
fn a_sparse_index_shows_only_real_edits() {
    let project = Project::with_git("");
    project.sh("git sparse-checkout set --sparse-index src; test ! -e docs");
    let saved = project.saved(&project.impact("git reset --hard HEAD~1"));
    assert_eq!(saved, ["Replace src/main.py", "Replace src/util.py"]);
}

#[test]
fn a_clean_lists_what_git_would_remove() {
    let project = Project::with_git("");
    project.sh("rm -r node_modules; printf '*.gen\\ncache/\\n' >> .gitignore
        mkdir -p mixed/sub all cache src/new holder; git init -q holder/nested; git init -q nested
        touch mixed/a.txt mixed/a.gen mixed/sub/b.txt all/a.gen cache/x src/new/a.csv src/b.gen src/c.txt holder/x nested/x");
    for directory in [".", "src", "mixed"] {
        for flags in
            ["", "-d", "-x", "-dx", "-X", "-dX", "-d -ff", "'*.txt'", "-x sub new all", "-dX ."]
        {
            let dry_run = project.sh(&format!("cd {directory}; git clean -n {flags}"));
            let named = dry_run.lines().filter_map(|line| line.strip_prefix("Would remove "));
            let mut expected: Vec<_> =
                named.map(|path| project.root.join(directory).join(path)).collect();
            let impact = project.impact(&format!("cd {directory} && git clean -f {flags}"));
            let mut ours: Vec<_> = impact.paths.into_iter().map(|path| path.path).collect();
            expected.sort();
            ours.sort();
            assert_eq!(ours, expected, "in {directory}: git clean {flags}");
        }
    }
}

#[test]
fn refs_stashes_and_history_are_summarised() {
    let project = Project::with_git("");
    project.sh(&format!(
        "{WITH_REMOTE}; git update-ref -d refs/remotes/origin/topic; git tag -am v1 v1
        git stash -qm older -- src/main.py; git stash -qm newer"
    ));
    let commands = [
        "git branch -D topic",
        "git tag -d v1",
        "git stash drop 1",
        "git stash clear",
        "git commit --amend",
        "git reflog expire --expire=now --all",
    ];
    assert_snapshot!(commands.map(|command| project.impact(command).summary().unwrap()).join("\n"), @r"
    removes topic (loses 1 commit)
    removes tags/v1 (loses no commits)
    drops 1 stash entry
    drops 2 stash entries
    `git commit` rewrites main
    drops 2 stash entries; git: remove the reflog or unreachable objects with no copy taken
    ");
    assert!(project.show("git stash drop 1").contains("older"));
}

#[test]
fn a_force_push_is_measured_against_the_real_tip_only_when_it_may_run() {
    let project = Project::with_git("");
    project.sh(&format!("{WITH_REMOTE}; git commit -q --amend -m rewritten
        git -C ../origin.git update-ref HEAD $(git -C ../origin.git commit-tree -p HEAD -m theirs HEAD^{{tree}})"));
    let refused = project.impact_with("git push -f", &Budget::default(), Access::Static);
    assert_snapshot!(project.render(&refused) + &project.show("git push -f"), @r"
    git impact
      effect: overwrites main (loses 1 commit) on origin
      refs: refs/heads/main at 3fdb5b1b
      commits: 3fdb5b1b second
      as of: the last fetch; the remote may have more
      insurance: copy the remote's tips first, so that a rollback can push them back
    git impact
      effect: overwrites main (loses commits that were never fetched) on origin
      refs: refs/heads/main at 925dcbb8
      insurance: copy the remote's tips first, so that a rollback can push them back
    ");
}

#[test]
fn every_spelling_that_takes_a_remote_ref_is_seen() {
    let project = Project::with_git("");
    project.sh(&format!("{WITH_REMOTE}; git branch -qD topic"));
    for command in
        ["origin :topic", "origin --delete topic", "--mirror", "--prune origin 'refs/heads/*'"]
    {
        let summary = project.impact(&format!("git push {command}")).summary();
        assert_eq!(
            summary.as_deref(),
            Some("removes topic (loses 1 commit) on origin"),
            "{command}"
        );
    }
    let summary = project.impact("git push origin +HEAD:topic").summary();
    assert_eq!(summary.as_deref(), Some("overwrites topic (loses 1 commit) on origin"));
    assert!(project.impact("git push origin main").is_empty());
    assert!(project.impact("git push -f origin HEAD:new").is_empty());
}

#[test]
fn a_remote_that_does_not_answer_is_not_called_insured() {
    let project = Project::with_git("");
    project.sh(&format!("{WITH_REMOTE}; mv ../origin.git ../gone.git"));
    assert_eq!(project.impact("git push -f").recoverability(), Recoverability::Unknown);
}

#[test]
fn a_rewrite_of_all_history_is_not_called_insured() {
    let impact = Project::with_git("").impact("git filter-repo --force --path src");
    assert_eq!(impact.recoverability(), Recoverability::Unknown);
}

#[test]
fn other_repositories_and_work_trees_are_summarised() {
    let project = Project::with_git("");
    project
        .sh("git clone -q --bare . bare.git; mkdir -p old/.hg; git worktree add -q --detach ../try
        git -C ../try commit -q --allow-empty -m mine");
    let cases = [
        ("git -C bare.git/refs branch -D main", "removes main (loses 2 commits)"),
        ("git --git-dir bare.git branch -D main", "removes main (loses 2 commits)"),
        ("git worktree remove try", "removes the work tree try (loses 1 commit)"),
        ("hg revert --all -R old", "`hg revert` discards local work"),
    ];
    for (command, said) in cases {
        let impact = project.impact(command);
        assert_eq!(impact.recoverability(), Recoverability::Insurable, "{command}");
        assert!(impact.summary().unwrap().contains(said), "{command}: {:?}", impact.summary());
    }
}

#[test]
fn git_does_not_hold_what_a_clean_filter_strips() {
    let project = Project::with_git("");
    project.sh("for name in strip lfs; do
            git config filter.$name.clean 'grep -v OUTPUT'; echo \"*.$name filter=$name\" >> .gitattributes
            printf 'cell\\nOUTPUT\\n' > src/a.$name
        done
        echo cell > src/b.strip; touch -t 200001010000 src/*; git add .; git commit -qm notebooks");
    let machine = Machine::new(Layout::new(project.root.parent().unwrap(), &project.root));
    let contents = ["a.strip", "b.strip", "a.lfs"]
        .map(|it| machine.content(&project.root.join("src").join(it)));
    assert_eq!(contents, [Content::Unsaved, Content::Committed, Content::Committed]);
}

#[test]
fn a_mirror_push_says_that_it_would_publish_backups() {
    let project = Project::with_git("");
    project.sh(&format!("{WITH_REMOTE}; git update-ref refs/termaxa/backup/b-1 HEAD"));
    assert!(project.show("git push --mirror").contains("publish the backups"));
}

#[test]
fn nothing_of_the_repository_runs_and_nothing_is_written() {
    for format in formats() {
        let project = Project::with_git(format);
        project.sh("touch docs/guide.md; echo '* filter=mark' > .gitattributes
            for key in filter.mark.clean core.fsmonitor; do git config $key \"touch $HOME/ran; cat\"; done");
        let listing = || project.sh("find .. -type f | sort | xargs cksum");
        let before = listing();
        let impact =
            project.impact("git reset --hard; git clean -fdx; git stash clear; rm -r docs");
        assert_eq!((impact.git.len(), impact.uninsured.len()), (2, 0), "{format}");
        assert_eq!(listing(), before);
    }
}

/// The history has merges, commits of the same second, and parents that claim to be newer.
#[test]
fn a_deleted_branch_loses_the_commits_that_git_counts() {
    let project = Project::with_git("");
    project.sh(
        "set -- $(git rev-parse HEAD)
        for n in $(seq 1 40); do
          eval \"first=\\${$((n * 7 % $# + 1))} second=\\${$((n * 11 % $# + 1))}\"
          merge=; [ $((n % 3)) = 0 ] && [ $first != $second ] && merge=\"-p $second\"
          set -- $(GIT_COMMITTER_DATE=\"$((1900000000 + n / 4 - n % 5 * 600)) +0000\" git commit-tree -p $first $merge -m $n HEAD^{tree}) \"$@\"
          [ $((n % 4)) = 0 ] && git branch b$n $1
        done; true",
    );
    let mut counts = Vec::new();
    for number in (4..=40).step_by(4) {
        let others = format!("--exclude=b{number} --branches");
        let count = project.sh(&format!("git rev-list --count b{number} --not {others}"));
        let summary = project.impact(&format!("git branch -D b{number}")).summary().unwrap();
        let said = if count.trim() == "0" { "no" } else { count.trim() };
        assert!(summary.contains(&format!("loses {said} commit")), "{count}: {summary}");
        counts.push(count);
    }
    assert!(counts.iter().any(|count| *count != counts[0]));
}
