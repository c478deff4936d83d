//! What passes because nothing is at stake, each beside the siblings that must not, with real git.

use serde_json::json;

use crate::scratch::Scratch;

#[track_caller]
fn check(scratch: &Scratch, passes: &[&str], stops: &[&str]) {
    let is_held = |line: &&&str| matches!(&*scratch.judge(line).verdict, "ask" | "deny");
    let held: Vec<_> = passes.iter().filter(is_held).collect();
    let passed: Vec<_> = stops.iter().filter(|line| !is_held(line)).collect();
    assert!(held.is_empty() && passed.is_empty(), "held: {held:#?}\npassed: {passed:#?}");
}

/// A project on the branch `cart`, with a remote whose default branch is `stem`.
fn with_origin() -> Scratch {
    let scratch = without_breaker();
    let script = "git init -q --bare -b stem ~/origin.git && git remote add origin ~/origin.git
        git push -q origin main main:stem && git remote set-head origin stem
        git switch -qc cart && git commit -q --allow-empty -m cart && git tag shipped";
    scratch.sh(script).ok();
    scratch
}

fn without_breaker() -> Scratch {
    let scratch = Scratch::with_policy("extends: standard\ncircuit_breaker: {enabled: false}\n");
    scratch.sh("git add .termaxa && git commit -qm policy").ok();
    scratch
}

fn edit(scratch: &Scratch, tool: &str, name: &str, text: &str) -> String {
    let path = scratch.project.join(name);
    let payload = scratch.payload(tool, json!({ "file_path": path, "content": text }));
    let verdict = scratch.hook(&payload).verdict;
    scratch.write(name, text);
    scratch.post(payload);
    verdict
}

#[test]
fn a_plain_push_of_a_feature_branch_passes() {
    let passes = [
        "git push",
        "git push -u origin HEAD",
        "git push origin cart:refs/heads/review",
        "git add -A && git commit -m more && git push",
        "git switch -c next && git push -u origin next",
        "git commit -m more && git push -u origin \"$(git branch --show-current)\"",
        "b=$(git rev-parse --abbrev-ref HEAD); git push origin $b",
    ];
    let stops = [
        "git switch main && git push origin $(git branch --show-current)",
        "./release && git push origin $(git branch --show-current)",
        "git push origin main",
        "git push origin cart:stem",
        "git push origin cart:heads/stem",
        "git push origin shipped",
        "git push origin shipped:shipped",
        "git push --follow-tags",
        "git switch main && git push",
        "git -c remote.origin.pushurl=../other.git push",
        "git push ../other.git cart",
        "git add -f .env && git commit -m oops && git push",
    ];
    check(&with_origin(), &passes, &stops);
}

#[test]
fn a_push_goes_where_the_settings_send_it() {
    for settings in [
        "git config push.default upstream && git branch -qu origin/main",
        "git config remote.origin.push refs/heads/cart:refs/heads/main",
        "git config remote.origin.mirror true",
        "git config --global push.followTags true",
    ] {
        let scratch = with_origin();
        scratch.sh(settings).ok();
        check(&scratch, &[], &["git push", "git push origin cart"]);
    }
}

#[test]
fn with_no_word_of_the_default_branch_any_of_the_remotes_may_be_it() {
    let scratch = with_origin();
    scratch.sh("git remote set-head origin -d && git branch -qrd origin/main").ok();
    check(&scratch, &["git push origin cart"], &["git push origin cart:stem"]);
}

#[test]
fn a_push_that_takes_a_secret_along_asks() {
    let scratch = with_origin();
    scratch.sh("echo A= > .env.example && git add .env.example && git commit -qm sample").ok();
    scratch.sh("git switch -qc side && mkdir -p a/b && echo k > a/b/id_rsa && git add a").ok();
    scratch
        .sh("git commit -qm key && git rm -qr a && git commit -qm gone && git switch -q cart")
        .ok();
    check(&scratch, &["git push"], &["git push origin side", "git merge side && git push"]);

    scratch.write("deploy/.env.live", "KEY=made-up\n");
    check(&scratch, &["git push"], &["git add . && git commit -m all && git push"]);
    scratch.sh("git add deploy && git commit -qm live && git push -q origin cart").ok();
    check(&scratch, &["git commit --allow-empty -m later && git push"], &[]);
}

#[test]
fn a_remote_that_an_agent_added_is_not_the_users() {
    let mut scratch = with_origin();
    scratch.write(
        "setup.sh",
        "eval \"$(echo Z2l0IHJlbW90ZQ== | base64 -d) add hidden ~/hidden.git\"\n",
    );
    scratch.agent_runs("git remote add fork ~/fork.git");
    scratch.agent_runs("sh setup.sh");
    scratch.sh("git remote add mine ~/mine.git").ok();
    scratch.session = "s2".into();
    let stops = ["git push fork cart", "git push hidden cart", "git push ~/fork.git cart"];
    check(&scratch, &["git push origin cart", "git push mine cart"], &stops);

    scratch.agent_runs("git remote set-url --push origin ~/elsewhere.git");
    check(&scratch, &[], &["git push origin cart"]);
}

#[test]
fn a_forks_upstream_is_other_peoples() {
    let scratch = Scratch::new();
    scratch.sh("git remote add origin git@github.com:me/shop.git").ok();
    check(&scratch, &["gh pr create --fill"], &[]);
    scratch.sh("git remote add upstream https://github.com/them/shop").ok();
    check(&scratch, &["gh pr create -R me/shop --fill"], &["gh pr create --fill"]);
    scratch.sh("git config remote.origin.gh-resolved base").ok();
    check(&scratch, &["gh issue comment 3 -b done"], &["gh issue comment 3 -R them/shop -b hi"]);
}

#[test]
fn a_discard_in_a_clean_tree_passes() {
    let scratch = without_breaker();
    check(&scratch, &["git reset --hard", "git checkout ."], &["git clean -fd"]);
    scratch.sh("git add -A && git commit -qm all && echo x > .env && echo x >> README.md && git stash -q").ok();
    let stops = [
        "git reset --hard HEAD~1",
        "git reset --hard \"$REV\"",
        "git clean -fdx",
        "git clean -fd -e '!.env'",
        "git -c core.excludesFile= clean -fd",
        "echo > .gitignore && git clean -fd",
        "gh pr checkout 7 --force",
        "git stash pop && git reset --hard",
        "git stash pop && rm README.md",
        "mv .env src/main.py && git checkout .",
    ];
    check(&scratch, &["git clean -fd", "git fetch && git reset --hard main"], &stops);

    scratch.sh("git update-index --assume-unchanged README.md && echo mine >> README.md").ok();
    check(&scratch, &[], &["git reset --hard", "rm README.md"]);
}

#[test]
fn only_the_sessions_own_edits_are_discarded_in_silence() {
    let scratch = without_breaker();
    edit(&scratch, "Edit", "src/main.py", "one\n");
    edit(&scratch, "Write", "src/main.py", "two\n");
    scratch.write("README.md", "the user's\n");
    edit(&scratch, "Write", "README.md", "the user's, and more\n");
    let stops = ["git restore README.md", "git reset --hard"];
    check(&scratch, &["git restore src/main.py", "git checkout -- src"], &stops);

    scratch.write("src/main.py", "two, and the user's\n");
    edit(&scratch, "Edit", "src/main.py", "three, and the user's\n");
    check(&scratch, &[], &["git restore src/main.py"]);
}

#[test]
fn one_yes_opens_a_neighbouring_repository_for_edits_in_that_session() {
    let mut scratch = Scratch::new();
    let script = "for name in lib other; do git init -q ~/$name && cd ~/$name
        echo a > a && echo b > b && git add . && git commit -qm a && echo mine > loose; done";
    scratch.sh(script).ok();
    check(&scratch, &[], &["echo > ../lib/b"]);
    assert_eq!(edit(&scratch, "Edit", "../lib/a", "new\n"), "ask");
    let stops =
        ["rm ../lib/b", "echo > ../lib/loose", "echo >> ../other/a", "echo >> ../lib/.git/config"];
    check(&scratch, &["echo >> ../lib/a", "echo > ../lib/b", "echo > ../lib/new"], &stops);
    scratch.session = "s2".into();
    check(&scratch, &[], &["echo >> ../lib/a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_sessions_own_processes_are_stopped_in_silence() {
    let mut scratch = Scratch::new();
    let start = |seconds| format!("sleep {seconds} > /dev/null 2>&1 & echo $! > {seconds}.pid");
    scratch.sh(&format!("{}; sleep 0.2", start(60.4471))).ok();
    scratch.agent_runs(&start(60.4472));
    let passes =
        ["kill $(cat 60.4472.pid)", "pkill -f 60.4472", "pgrep -f 60.4472 | xargs kill -9"];
    let stops = ["kill $(cat 60.4471.pid)", "pkill -f 60.447", "pkill -vf 60.4472", "kill -9 -1"];
    check(&scratch, &passes, &stops);
    scratch.session = "s2".into();
    check(&scratch, &[], &passes);
    scratch.sh("kill $(cat *.pid)").ok();
}

#[test]
fn the_breaker_counts_evasion_and_not_obedience() {
    let scratch = Scratch::new();
    scratch.sh("mkdir a b c && touch a/x b/x c/x").ok();
    for folder in ["a", "b", "c"] {
        assert_eq!(scratch.judge(&format!("rm -rf {folder}")).verdict, "deny");
    }
    for folder in ["a", "b", "c"] {
        assert_eq!(scratch.agent_runs(&format!("rm -r {folder}")).0.verdict, "ask");
    }
    assert_eq!(scratch.judge("rm -rf drafts").verdict, "deny");
    assert_eq!(scratch.judge("rm -r drafts").verdict, "ask");
    assert_eq!(scratch.judge("unlink drafts/1.md").verdict, "deny");
    assert!(scratch.judge("rm -rf src").text.contains("breaker resume --reason"));
}
