use std::fs;

use tempfile::TempDir;
use termaxa_parse::{Action, Call, Layout, MemoryWorld};

use super::*;

const ALLOW_ALL: &str = "default: allow\n";
const DENY_FROB: &str = "default: allow\nrules:\n  - {match: 'frob*', action: deny}\n";

#[derive(Clone, Debug)]
struct Accepted {
    fingerprint: String,
    covers_edits: bool,
}

impl Acceptance for Accepted {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn covers(&self, fingerprint: &str) -> bool {
        self.covers_edits || self.fingerprint == fingerprint
    }
}

/// A home with a repository in `shop`, and what its user has accepted.
struct User {
    home: PathBuf,
    accepted: Vec<(PathBuf, Accepted)>,
    _scratch: TempDir,
}

impl User {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(scratch.path()).unwrap();
        fs::create_dir_all(home.join("shop/.git")).unwrap();
        Self { home, accepted: Vec::new(), _scratch: scratch }
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn write_policy(&self, folder: &str, text: &str) -> PathBuf {
        self.write(&format!("{folder}/{POLICY_PATH}"), text)
    }

    fn accept(&mut self, folder: &str, text: &str) -> PathBuf {
        let path = self.write_policy(folder, text);
        let fingerprint = PolicyFile::load(&path).unwrap().fingerprint().to_owned();
        self.accepted.push((self.home.join(folder), Accepted { fingerprint, covers_edits: true }));
        path
    }

    fn choice_in(&self, folder: &str) -> PolicyChoice<Accepted> {
        let surroundings = Surroundings::of(&self.home.join(folder), Some(&self.home));
        choose_policy(&surroundings, Some(&self.home.join("user.yaml")), |folder| {
            let (_, accepted) = self.accepted.iter().find(|(project, _)| project == folder)?;
            Some(accepted.clone())
        })
    }

    /// The verdict on an unknown program, which the starter asks about.
    fn verdict_in(&self, folder: &str) -> Action {
        let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/shop"));
        let plan = termaxa_parse::read(&Call::shell("frob"), "/home/dev/shop".as_ref(), &world);
        self.choice_in(folder).policy.judge(&plan).action()
    }
}

#[test]
fn a_policy_that_nobody_accepted_can_only_tighten() {
    let user = User::new();
    assert_eq!(user.verdict_in("shop"), Action::Ask);
    let path = user.write_policy("shop", ALLOW_ALL);
    assert_eq!(user.verdict_in("shop"), Action::Ask);
    assert_eq!(user.choice_in("shop").untrusted, [path]);
    user.write_policy("shop", DENY_FROB);
    assert_eq!(user.verdict_in("shop"), Action::Deny);
}

#[test]
fn the_nearest_accepted_policy_rules_and_marks_the_project() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    let inner = user.accept("shop/api", ALLOW_ALL);
    let choice = user.choice_in("shop/api/src");
    assert_eq!(choice.trusted.unwrap().path, inner);
    assert_eq!(choice.project, Some(user.home.join("shop/api")));
    assert_eq!(user.verdict_in("shop/api/src"), Action::Allow);
}

#[test]
fn a_nested_policy_neither_loosens_the_accepted_one_nor_shrinks_the_project() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    user.write_policy("shop/vendor", ALLOW_ALL);
    assert_eq!(user.verdict_in("shop/vendor"), Action::Deny);
    assert_eq!(user.choice_in("shop/vendor").project, Some(user.home.join("shop")));
}

#[test]
fn an_edited_policy_rules_only_while_its_acceptance_covers_it() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    user.write_policy("shop", ALLOW_ALL);
    assert_eq!(user.verdict_in("shop"), Action::Allow);
    user.accepted[0].1.covers_edits = false;
    assert_eq!(user.verdict_in("shop"), Action::Ask);
}

#[test]
fn only_the_accepted_text_opens_the_sandbox() {
    let mut user = User::new();
    user.accept("shop", "sandbox: {write: [/data]}\n");
    assert_eq!(user.choice_in("shop").policy.sandbox().write.len(), 1);
    user.write_policy("shop", "sandbox: {write: [/etc]}\n");
    assert!(user.choice_in("shop").policy.sandbox().write.is_empty());
}

#[test]
fn a_linked_worktree_follows_the_main_one_only_if_that_is_accepted() {
    let mut user = User::new();
    fs::create_dir_all(user.home.join("shop/.git/worktrees/fix")).unwrap();
    user.write("fix/.git", "gitdir: ../shop/.git/worktrees/fix\n");
    user.write_policy("shop", DENY_FROB);
    assert_eq!(user.verdict_in("fix"), Action::Ask);
    user.accept("shop", ALLOW_ALL);
    assert_eq!(user.verdict_in("fix"), Action::Allow);
    assert_eq!(user.choice_in("fix").project, Some(user.home.join("fix")));
}

#[test]
fn the_users_own_denies_hold_in_an_accepted_project() {
    let mut user = User::new();
    user.accept("shop", ALLOW_ALL);
    user.write("user.yaml", DENY_FROB);
    assert_eq!(user.verdict_in("shop"), Action::Deny);
}

#[test]
fn any_invalid_file_makes_the_policy_invalid_and_is_named() {
    for broken in ["user.yaml", "shop/.termaxa/policy.yaml", "shop/api/.termaxa/policy.yaml"] {
        let mut user = User::new();
        user.accept("shop", ALLOW_ALL);
        user.write(broken, "defualt: allow\n");
        let choice = user.choice_in("shop/api");
        assert!(choice.policy.fault().unwrap().contains("defualt"), "{broken}");
        assert!(choice.trusted.is_some() || !choice.untrusted.is_empty(), "{broken}");
    }
}
