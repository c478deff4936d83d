//! Commands that are undone exactly, and redone.

use super::{STATE, Scratch};

const CLEAN: &str = "git reset -q --hard";
const WITH_SUBMODULES: &str = "git reset -q --hard
    for name in inner lib; do git init -q -b main ../$name; echo 1 > ../$name/f; git -C ../$name add f; done
    git -C ../inner commit -qm first; git -C ../lib submodule add -q ../inner; git -C ../lib commit -qm first
    git submodule add -q ../lib; git submodule update -q --init --recursive; git commit -qm lib
    for name in lib/inner lib; do (cd $name; git checkout -q --detach; echo 2 > f; git commit -qm mine f); done";

fn check_each(setup: &str, commands: &[&str]) {
    for command in commands {
        Scratch::after(setup).check(command);
    }
}

#[test]
fn refs_and_the_index() {
    let commands = [
        "git reset -q --hard HEAD~1",
        "git branch -qD topic; git tag -d v1",
        "git branch -m topic topic/renamed",
        "git commit -q --amend -m other",
        "git checkout -qb new; git commit -qam third",
        "git checkout -q --detach",
        "#git add -A; git update-ref -d refs/tags/v1",
    ];
    check_each("", &commands);
}

#[test]
fn an_index_that_has_long_been_still() {
    let commands = [
        "#git tag new",
        "#git add -A",
        "#git reset -q --soft HEAD~1",
        "#git update-index --skip-worktree docs/c",
    ];
    let scratches = commands.map(|_| Scratch::new());
    let states = scratches.each_ref().map(|scratch| scratch.sh(STATE));
    std::thread::sleep(std::time::Duration::from_millis(100));
    for ((command, scratch), before) in commands.iter().zip(scratches).zip(states) {
        let backup = scratch.run(command);
        assert!(backup.parts[0].as_git().unwrap().index_stamp.is_some(), "{command}");
        scratch.roll_back(&backup);
        assert_eq!(scratch.sh(STATE), before, "{command}");
    }
}

#[test]
fn an_index_that_an_earlier_backup_found_plain() {
    let users_work = [
        "true",
        "echo mine > src/b; git add src/b",
        "git reset -q --soft HEAD~1",
        "git update-index --skip-worktree docs/c",
    ];
    for work in users_work {
        let scratch = Scratch::after("git commit -qam clean; sleep 0.1");
        scratch.run("#true");
        assert!(scratch.store.plain_indexes().exists());
        scratch.sh(work);
        scratch.sh("sleep 0.1");
        let backup = scratch.insure("./opaque");
        let before = scratch.sh(STATE);
        scratch.sh("git update-index --no-skip-worktree docs/c; git rm -qrf --cached src");
        scratch.roll_back(&scratch.finish(&backup.command));
        assert_eq!(scratch.sh(STATE), before, "{work}");
    }
}

#[test]
fn stashes() {
    let commands = [
        "git stash drop -q 1",
        "git stash -q",
        "#git stash clear",
        "git reflog expire --expire=now --all",
    ];
    check_each("", &commands);
}

#[test]
fn operations_in_progress() {
    let commands = [
        "git merge topic || true",
        "git rebase topic || true",
        "git merge --squash topic || true",
        "git bisect start HEAD HEAD~1",
    ];
    check_each(CLEAN, &commands);
    check_each("git reset -q --hard; git merge topic || true", &[CLEAN]);
    check_each("git rebase --autostash topic || true", &["git rebase --quit"]);
}

#[test]
fn settings_hooks_and_other_content() {
    let setup = "echo true > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        mkdir -p .git/tool/keys; echo key > .git/tool/keys/default
        git config --add remote.origin.fetch '+refs/pull/*:refs/remotes/origin/pull/*'";
    let commands = [
        "git remote remove origin",
        "git remote rename origin upstream",
        "git config user.name other",
        "#rm -r .git/hooks .git/tool; echo '*' >> .git/info/exclude",
        "#echo false > .git/hooks/pre-commit; echo false > .git/hooks/pre-push",
    ];
    check_each(setup, &commands);
}

#[test]
fn a_filter_comes_back_with_the_files_that_need_it() {
    let unlocked = "git reset -q --hard; mkdir -p .git/git-crypt/keys; echo key > .git/git-crypt/keys/default
        git config filter.git-crypt.clean base64; git config filter.git-crypt.smudge 'base64 -d'
        echo 'live filter=git-crypt' > .gitattributes; echo phrase > live; git add .; git commit -qm live";
    let lock = "#git config --remove-section filter.git-crypt; rm live .git/git-crypt/keys/*; git checkout -q live";
    check_each(unlocked, &[lock]);

    let scratch = Scratch::after(unlocked);
    let backup = scratch.run(lock);
    scratch.sh("git config filter.git-crypt.clean cat");
    let plan = scratch.plan(&[&backup], &super::GENTLY);
    assert!(plan.is_head_kept() && plan.files_with_head().contains(&scratch.root.join("live")));
}

#[test]
fn flags_of_the_index() {
    let hidden = "git update-index --skip-worktree docs/c; echo password >> docs/c";
    check_each(hidden, &["git reset -q HEAD~1", "git update-index --no-skip-worktree docs/c"]);
    check_each("git update-index --assume-unchanged src/a", &["git read-tree HEAD"]);
    check_each("echo new > new; git add -N new", &["git add new"]);
}

#[test]
fn sparse_checkouts() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let narrow = format!("git sparse-checkout set {index} src");
        check_each(CLEAN, &[&narrow]);
        check_each(&narrow, &["git reset -q --hard HEAD~1", "git sparse-checkout disable"]);
    }
}

#[test]
fn other_formats() {
    let command = "git reset -q --hard HEAD~1; git stash drop -q 1; git branch -qD topic; git checkout -qb new";
    let scratch = Scratch::with_format("--object-format=sha256");
    scratch.check(command);
    if scratch.sh("git init -h | grep ref-format || true").is_empty() {
        assert!(std::env::var_os("TERMAXA_TEST_ALL").is_none(), "git has no reftable support");
        return eprintln!("skipped: git has no reftable support");
    }
    for command in [command, "git reset -q --hard; git cherry-pick topic || true"] {
        Scratch::with_format("--ref-format=reftable").check(command);
    }
}

#[test]
fn pushes_and_fetches() {
    let commands = [
        "git push -q origin :topic",
        "git commit -q --amend -m other && git push -qf",
        "git fetch -q --prune --prune-tags origin",
    ];
    check_each("", &commands);
    check_each(
        "git branch mine; git branch -f topic main",
        &["git fetch -qp origin '+refs/heads/t*:refs/heads/t*'"],
    );
}

#[test]
fn submodules() {
    let commands = [
        "git submodule -q update --force --recursive",
        "git submodule -q foreach --recursive 'git checkout -qB main'",
        "git reset -q --hard --recurse-submodules",
        "git submodule -q deinit -f lib",
    ];
    check_each(WITH_SUBMODULES, &commands);
}

#[test]
fn work_trees_beside_the_project() {
    let setup =
        "git worktree add -q --detach ../try; cd ../try; git commit -q --allow-empty -m mine
        echo staged > new; git add new; echo key > .env";
    let look = "cd ../try; git status --short; git log -1 --format=%s; git diff --cached; cat .env";
    for command in [
        "git worktree remove --force ../try",
        "git worktree remove -f try",
        "rm -rf ../try && git worktree prune",
    ] {
        let scratch = Scratch::after(setup);
        let before = scratch.sh(look);
        let backup = scratch.run(command);
        scratch.sh(super::COLLECT_GARBAGE);
        scratch.roll_back(&backup);
        assert_eq!(scratch.sh(look), before, "{command}");
    }
    let scratch = Scratch::after("git worktree add -q ../side topic; echo key > ../side/.env");
    scratch.roll_back(&scratch.run("git worktree remove ../side"));
    assert_eq!(
        scratch.sh("cd ../side; git status -sb; cat .env"),
        "## topic...origin/topic\nkey\n"
    );
}

#[test]
fn work_trees_that_an_option_a_variable_or_a_setting_names() {
    let dotfiles = "git --git-dir=$HOME/.dotfiles --work-tree=$HOME";
    let in_home = format!(
        "git init -q --bare -b main ~/.dotfiles; cd ~; mkdir .vim
        for n in 1 2; do echo $n | tee .vim/rc > .profile; {dotfiles} add .vim .profile; {dotfiles} commit -qm $n; done
        echo mine > .vim/rc"
    );
    let in_site = "mkdir -p ~/site/src; echo mine > ~/site/src/a";
    let cases = [
        (in_home.clone(), format!("cd ~/.vim && {dotfiles} checkout -q -- rc")),
        (in_home.clone(), format!("{dotfiles} reset -q --hard HEAD~1")),
        (in_home, format!("{dotfiles} stash -q")),
        (in_site.to_owned(), "git --work-tree ~/site checkout -q HEAD -- src/a".to_owned()),
        (in_site.to_owned(), "cd ~/site && GIT_DIR=../app/.git git checkout -qf".to_owned()),
        (
            in_site.to_owned(),
            "cd ../origin.git && GIT_WORK_TREE=../site git checkout -qf".to_owned(),
        ),
        (format!("{in_site}; git config core.worktree ~/site"), "git reset -q --hard".to_owned()),
    ];
    let look = format!(
        "git ls-files --stage; cd ~; grep -r . site .vim .profile 2>/dev/null | sort
        {dotfiles} for-each-ref 2>/dev/null && {dotfiles} status -suno || true"
    );
    for (setup, command) in cases {
        let scratch = Scratch::after(&setup);
        let before = scratch.sh(&look);
        let backup = scratch.run(&command);
        assert_ne!(scratch.sh(&look), before, "{command} changed nothing");
        scratch.roll_back(&backup);
        assert_eq!(scratch.sh(&look), before, "{command}");
    }
}

#[test]
fn work_trees_inside_the_project() {
    let detached = "echo trees >> .git/info/exclude; git worktree add -q --detach trees/try
        git -C trees/try commit -q --allow-empty -m mine";
    check_each(
        detached,
        &["#git worktree remove trees/try", "git worktree move trees/try trees/moved"],
    );
    check_each("echo trees >> .git/info/exclude", &["git worktree add -q -b next trees/next"]);
    let with_branch = "echo trees >> .git/info/exclude; git worktree add -q trees/topic topic";
    let commands = [
        "#git -C trees/topic reset -q --hard HEAD~1",
        "#cd trees/topic; git checkout -qb other; git tag -d v1; git stash drop -q",
    ];
    check_each(with_branch, &commands);
}

#[test]
fn a_work_tree_that_was_moved_outside_the_project_moves_back() {
    for to in ["../moved", "../parking", "inside"] {
        let setup = "git worktree add -q ../side topic; echo mine > ../side/new; mkdir ../parking";
        let scratch = Scratch::after(setup);
        let look =
            "git worktree list; git -C ../side status -s; ls . ../parking; ls .. | grep -v state";
        let before = scratch.sh(look);
        scratch.roll_back(&scratch.run(&format!("git worktree move ../side {to}")));
        assert_eq!(scratch.sh(look), before, "{to}");
    }
}

#[test]
fn an_inner_work_tree_comes_back_with_what_was_staged_there() {
    let scratch = Scratch::after(
        "echo trees >> .git/info/exclude; git worktree add -q trees/topic topic; cd trees/topic
        echo staged > new; git add new; echo later > new",
    );
    let backup = scratch.run("#git worktree remove --force trees/topic");
    scratch.roll_back(&backup);
    assert_eq!(scratch.sh("cd trees/topic; git show :new; cat new").trim(), "staged\nlater");
}

#[test]
fn a_work_tree_whose_files_were_not_saved_is_not_called_restored() {
    for (setup, script, is_complete) in [
        ("", "#git worktree remove ../side", false),
        ("rm -r ../side", "#git worktree prune", true),
    ] {
        let scratch = Scratch::after(&format!("git worktree add -q ../side topic; {setup}"));
        let backup = scratch.run(script);
        let restore = scratch.store.plan_rollback(&backup, &Default::default()).unwrap();
        assert_eq!(restore.apply().unwrap().is_complete, is_complete, "{script}");
    }
}
