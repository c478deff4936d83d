//! `match` rules, and the policies of projects, users and untrusted files together.

use termaxa_policy::{Call, Policy, PolicyFile, Preset, read};

use crate::shop;

pub(crate) fn file(yaml: &str) -> PolicyFile {
    PolicyFile::parse(yaml.as_bytes(), "policy.yaml".as_ref()).unwrap()
}

fn starter_with(rules: &str) -> Policy {
    Policy::new(file(&Preset::Standard.text().replacen(
        "rules:\n",
        &format!("rules:\n{rules}\n"),
        1,
    )))
}

/// Each line is a verdict and a command, or `Write PATH` for a file tool.
#[track_caller]
fn check(policy: &Policy, cases: &str) {
    let mut world = shop::world();
    world.add_file(
        format!("{}/tidy.sh", shop::PROJECT),
        Some("rm -rf dist\nrm -r scratch\n"),
        termaxa_parse::Content::Committed,
    );
    world.add_file(
        format!("{}/build.sh", shop::PROJECT),
        Some("rm -rf dist\ncargo build\n"),
        termaxa_parse::Content::Committed,
    );
    world.add_file(
        format!("{}/node_modules/orm/db/migrations/1.js", shop::PROJECT),
        None,
        termaxa_parse::Content::Unsaved,
    );
    for name in ["api/db/migrations/1.sql", "web/db/seed.sql"] {
        let path = format!("{}/{name}", shop::PROJECT);
        world.add_file(path, None, termaxa_parse::Content::Committed);
    }
    let judged = cases.trim().lines().map(|line| {
        let command = line.trim().split_once(' ').unwrap().1.trim();
        let call = command
            .strip_prefix("Write ")
            .map_or(Call::shell(command), |path| Call::Write { path: path.into() });
        format!(
            "{:5} {command}",
            policy.judge_in(&read(&call, shop::PROJECT.as_ref(), &world), &world).action()
        )
    });
    let wrong: Vec<_> = judged
        .zip(cases.trim().lines())
        .filter(|(got, want)| got != want.trim())
        .map(|(got, _)| got)
        .collect();
    assert!(wrong.is_empty(), "got:\n{}", wrong.join("\n"));
}

#[test]
fn a_policy_of_text_patterns_keeps_its_meaning() {
    let policy =
        Policy::new(file(include_str!("../../../../fixtures/policies/text-patterns.yaml")));
    check(
        &policy,
        r#"
        allow GIT   status -s
        allow git -C src status
        allow X=1 env nice git status
        allow F=README.md; cat "$F"
        allow sh -c 'git status && ls'
        allow tail -f products.log
        allow git commit -m 'never rm -rf here'
        allow sh build.sh
        allow Write src/main.py
        ask   whoami
        ask   sudo ls
        ask   ./ls
        ask   git status && whoami
        ask   ls $(whoami)
        ask   sh tidy.sh
        ask   git push origin main
        ask   git reset --hard
        ask   Write docs/notes.md
        deny  rm -f -r dist
        deny  sudo /bin/rm -rf dist
        deny  git -C . push origin --force
        deny  psql -c 'drop table users'
        deny  ls > .env
        deny  Write .env
        deny  termaxa init
        "#,
    );
}

#[test]
fn a_match_allow_covers_its_own_step_and_no_more() {
    let policy = starter_with(
        "  - {match: 'frob*', action: allow}
  - {match: 'echo*', action: allow}
  - {match: 'git push*', action: allow}
  - {match: 'sh *', action: allow}
  - {match: 'rm -rf scratch*', action: allow}
  - {match: 'cargo bench*', action: deny}",
    );
    check(
        &policy,
        "
        allow frob --all
        allow timeout 5 frob
        allow git push origin main
        allow rm -rf scratch
        ask   git push origin :feature
        ask   frob $(rm todo.txt)
        ask   sh tidy.sh
        ask   sh -c 'rm todo.txt'
        deny  git push --force
        deny  echo x > .env
        deny  echo x > .termaxa/policy.yaml
        deny  rm -rf scratch ~
        deny  cargo bench
        ",
    );
}

#[test]
fn options_before_a_subcommand_get_past_no_ask_or_deny() {
    let policy = starter_with(
        "  - {match: 'make ship-docs*', action: allow}
  - {match: 'make ship*', action: deny}
  - {match: 'npm run ship*', action: deny}
  - {match: 'cargo bench*', action: ask}
  - {match: 'docker compose up*', action: deny}
  - {match: 'frob purge*', action: deny}
  - {match: 'frob list*', action: allow}
  - {match: 'ls -l*', action: allow}
  - {match: 'ls*', action: ask}",
    );
    check(
        &policy,
        "
        deny  make -C src ship
        deny  /usr/bin/make -j 8 --directory=src ship
        deny  make STAGE=1 -s ship
        allow make -C src ship-docs
        allow make -C ship build
        deny  npm --prefix src run --silent ship
        ask   cargo +nightly --locked bench
        deny  docker --context a compose -f b.yml up
        deny  frob --profile a -v purge
        ask   frob --profile a list
        allow ls -l src
        ",
    );
}

#[test]
fn options_between_the_words_get_past_no_ask_or_deny_and_widen_no_allow() {
    let policy = starter_with(
        "  - {match: 'git push origin main-docs', action: allow}
  - {match: 'git commit -q --no-verify', action: allow}
  - {match: 'git push origin main*', action: deny}
  - {match: 'git push origin feature*', action: ask}
  - {match: 'git commit --no-verify*', action: deny}
  - {match: '*frob drop table*', action: deny}
  - {match: 'npm install', action: deny}
  - {match: 'frob list all', action: allow}
  - {match: 'rm src*', action: ask}",
    );
    check(
        &policy,
        "
        deny  git push -q origin main
        deny  git push origin --no-verify main
        deny  git -C src push -o ci.skip origin -v main
        deny  timeout 5 /usr/bin/git push -q origin main
        allow git push --dry-run origin main
        allow git push -q origin main-docs
        ask   git push -q origin feature
        deny  git push --force origin feature
        deny  rm -rf src
        deny  git commit -m 'a b' --no-verify
        allow git commit -q --no-verify
        allow git commit -qm 'never frob drop -v table'
        deny  frob drop --if-exists table users
        deny  npm install --silent
        allow npm install -D left-pad
        ask   frob list --purge all
        ",
    );
}

#[test]
fn a_path_may_start_at_the_project_or_the_home() {
    let policy = starter_with(
        "  - {effect: delete, match_path: ./todo.txt, action: allow}
  - {effect: delete, match_path: './scratch/*', action: allow}
  - {effect: delete, match_path: ./data.txt, action: allow}
  - {effect: delete, match_path: docs/notes.md, action: allow}
  - {effect: change, match_path: './tests/*', action: deny}
  - {effect: read, match_path: '~/Documents/*', action: deny}
  - {match: 'frob ~/other', action: allow}
  - {match: 'touch ~*', action: deny}",
    );
    check(
        &policy,
        r#"
        allow rm todo.txt
        allow cd src && rm ../todo.txt
        ask   rm "scratch/$(pick)"
        ask   rm shared/data.txt
        ask   rm docs/notes.md
        deny  rm "tests/$(pick)"
        deny  Write tests/new.py
        allow Write src/tests/new.py
        deny  cat ../Documents/thesis.md
        allow frob "$HOME/other"
        allow touch "$PWD/new"
        "#,
    );
}

#[test]
fn a_rule_about_a_path_holds_for_the_folders_around_it() {
    let policy = starter_with(
        "  - {match: 'mv *', action: allow}
  - {match_path: '*/db/migrations/*', action: deny}
  - {effect: delete, match_path: './target/debug/*', action: deny}
  - {effect: [move, delete], match_path: '*/*.tf', action: ask}",
    );
    check(
        &policy,
        "
        deny  rm -r api/db
        deny  rm -r api
        deny  mv api/db x
        deny  git rm -r api
        deny  git mv api x
        deny  chmod -R a-w api
        allow chmod a+x api
        allow mv web/db x
        ask   rm -r web
        allow rm -rf node_modules
        deny  rm -rf target
        allow mv infra x
        ask   /bin/mv infra x
        deny  rm -rf infra
        ",
    );
}

#[test]
fn an_objection_holds_wherever_its_options_stand() {
    let policy = starter_with(
        "  - {match: 'git push --force-with-lease*', action: allow}
  - {match: 'git push --force*', action: deny}
  - {match: 'kubectl get -n prod*', action: deny}
  - {match: '*commit --amend --no-edit*', action: ask}
  - {match: 'git fetch origin --prune*', action: ask}
  - {match: 'python -c*', action: deny}
  - {match: 'docker run -v*', action: deny}
  - {match: 'npx jest --ci*', action: deny}
  - {match: 'frob --list*', action: allow}",
    );
    check(
        &policy,
        "
        deny  kubectl get pods -n prod
        deny  kubectl get pods -o wide -n prod
        allow kubectl get pods prod -n dev
        deny  git push /tmp/hub.git --force
        deny  git push -q /tmp/hub.git main --force
        ask   git push origin main --force-with-lease
        allow git push origin --force --dry-run
        ask   git commit --no-edit --amend
        allow git commit --amend -m x
        ask   git fetch --prune origin
        allow git fetch --prune upstream
        allow python src/main.py -c shop.ini
        allow python -m pytest -c shop.ini
        allow docker run --rm img node -v
        deny  docker run --rm -v a:/a img node --version
        deny  npx -y jest src --ci
        ask   frob users --list
        ",
    );
}

#[test]
fn a_rule_against_deleting_holds_against_git_rm() {
    let policy = starter_with(
        "  - {match: 'git rm Makefile', action: allow}
  - {effect: edit, action: allow}
  - {effect: delete, match_path: '*/tests/*', action: deny}
  - {effect: delete, action: ask}",
    );
    check(
        &policy,
        "
        deny  git rm tests/test_app.py
        deny  git rm -r tests
        deny  git -C tests rm -f test_app.py
        deny  git rm 'tests/*.py'
        ask   git rm README.md
        allow git rm Makefile
        allow git rm --cached tests/test_app.py
        allow git rm -n tests/test_app.py
        ",
    );

    let without_nothing_lost =
        Preset::Standard.text().replace("manner: lossless", "manner: dumped");
    check(&Policy::new(file(&without_nothing_lost)), "ask   rm README.md\nallow git rm README.md");
}

#[test]
fn a_project_cannot_loosen_the_users_denies() {
    let user = file(
        "rules:\n- {match: 'cargo bench*', action: deny}\n- {match: 'frob*', action: allow}\n- {match: 'git push*', action: allow}",
    );
    let policy = starter_with("  - {match: 'cargo*', action: allow}").with_user_policy(user);
    check(&policy, "deny  cargo bench\nallow frob\nask   git push\nallow ls");
}

#[test]
fn an_untrusted_policy_only_tightens() {
    let untrusted = file(
        "default: allow\nmode: observe\nrules:\n- {match: 'rm*', action: allow}\n- {match: 'cargo bench*', action: ask}",
    );
    check(
        &Policy::starter().unwrap().tightened_by(untrusted),
        "deny  rm -rf src\nask   frob\nask   cargo bench\nallow ls",
    );

    let grants = file("permissions: {mode: capability, preset: unattended, grant: push}");
    check(
        &Policy::starter().unwrap().tightened_by(grants),
        "deny  git push\ndeny  rm todo.txt\nallow cargo test",
    );
}

#[test]
fn an_invalid_policy_allows_only_reads() {
    let error = PolicyFile::parse(b"defualt: allow", "policy.yaml".as_ref()).unwrap_err();
    check(
        &Policy::invalid(&error),
        "allow cat README.md\ndeny  touch x\ndeny  cargo test\ndeny  cat ~/.ssh/id_ed25519",
    );
}

#[test]
fn a_grant_lifts_an_ask_and_never_a_deny() {
    let text = Preset::Unattended
        .text()
        .replace("grant: []", "grant: [push, write-outside]")
        .replace("revoke: []", "revoke: install");
    check(
        &Policy::new(file(&text)),
        "allow git push\nallow rm ~/other/data.txt\ndeny  git push -f\ndeny  rm -r ~\ndeny  npm ci",
    );
}

#[test]
fn a_revoke_holds_from_a_file_that_is_not_in_capability_mode() {
    let revoking = || file("extends: standard\npermissions: { revoke: [install] }");
    let standard = || Policy::new(file("extends: standard"));
    for policy in [standard().tightened_by(revoking()), standard().with_user_policy(revoking())] {
        check(&policy.on_preset(Preset::Unattended), "deny  npm ci\nallow cargo test");
    }
}
