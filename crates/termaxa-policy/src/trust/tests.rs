use std::fs;

use tempfile::TempDir;
use termaxa_parse::{Action, Call, Layout, MemoryWorld, Plan};

use super::*;
use crate::{Facts, Mode};

const ALLOW_ALL: &str = "default: allow\n";
const DENY_FROB: &str = "default: allow\nrules:\n  - {match: 'frob*', action: deny}\n";

#[derive(Clone, Debug)]
struct Accepted {
    fingerprint: String,
    text: Option<String>,
    is_inherited: bool,
}

impl Acceptance for Accepted {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn text(&self) -> Option<String> {
        self.text.clone()
    }

    fn is_inherited(&self) -> bool {
        self.is_inherited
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
        let accepted = Accepted { fingerprint, text: Some(text.to_owned()), is_inherited: false };
        self.accepted.push((self.home.join(folder), accepted));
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
        self.choice_in(folder).policy.judge(&frob()).action()
    }
}

fn frob() -> Plan {
    let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/shop"));
    termaxa_parse::read(&Call::shell("frob"), "/home/dev/shop".as_ref(), &world)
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
fn an_edit_tightens_at_once_and_loosens_only_when_accepted() {
    for (accepted, edited) in [(DENY_FROB, ALLOW_ALL), (ALLOW_ALL, DENY_FROB)] {
        let mut user = User::new();
        user.accept("shop", accepted);
        user.write_policy("shop", edited);
        assert_eq!(user.verdict_in("shop"), Action::Deny);
        assert!(user.choice_in("shop").waiting[0].to_string().contains("has changed"));
    }
}

#[test]
fn the_accepted_policy_stays_in_force_when_its_file_goes() {
    let mut user = User::new();
    fs::remove_file(user.accept("notes", DENY_FROB)).unwrap();
    assert_eq!(user.verdict_in("notes/drafts"), Action::Deny);
    let choice = user.choice_in("notes/drafts");
    assert_eq!(choice.project, Some(user.home.join("notes")));
    assert!(choice.waiting[0].to_string().contains("has gone"));
}

#[test]
fn a_formatter_changes_nothing() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    user.write_policy(
        "shop",
        "# Ours.\nrules:\n- action: deny\n  match: \"frob*\"\nmode: enforce\ndefault: Allow\n",
    );
    assert_eq!(user.choice_in("shop").waiting, []);
}

#[test]
fn with_no_copy_of_the_accepted_text_an_edit_tightens_the_starter() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    user.accepted[0].1.text = None;
    assert_eq!(user.choice_in("shop").waiting, []);
    user.write_policy("shop", ALLOW_ALL);
    assert_eq!(user.verdict_in("shop"), Action::Ask);
    assert!(user.choice_in("shop").waiting[0].to_string().contains("the starter"));
}

#[test]
fn an_earlier_folders_acceptance_counts_only_for_the_same_text() {
    let mut user = User::new();
    user.accept("shop", ALLOW_ALL);
    user.accepted[0].1.is_inherited = true;
    assert_eq!(user.verdict_in("shop"), Action::Allow);
    fs::remove_file(user.write_policy("shop", "")).unwrap();
    assert_eq!(user.verdict_in("shop"), Action::Ask);
}

#[test]
fn observe_mode_needs_both_texts_to_say_so_and_an_accepted_floor() {
    let floor = "rules:\n- {match: 'wipe*', action: deny, floor: true}\n";
    let observing = format!("mode: observe\n{floor}");
    for (accepted, edited, mode) in [
        (floor, observing.as_str(), Mode::Enforce),
        (&observing, floor, Mode::Enforce),
        ("mode: observe\n", &observing, Mode::Enforce),
        (&observing, "mode: observe\n", Mode::Observe),
    ] {
        let mut user = User::new();
        user.accept("shop", accepted);
        user.write_policy("shop", edited);
        assert_eq!(user.choice_in("shop").policy.mode(None), mode, "{accepted} to {edited}");
    }
}

#[test]
fn an_edit_cannot_put_a_dialog_before_an_accepted_deny() {
    let mut user = User::new();
    user.accept("shop", DENY_FROB);
    user.write_policy("shop", "rules:\n- {match: frob, action: deny, floor: true, confirm: true}");
    let policy = user.choice_in("shop").policy;
    assert!(!policy.settle(&policy.judge(&frob()), &Facts::default()).confirmable);
}

#[test]
fn only_the_accepted_settings_apply() {
    let mut user = User::new();
    user.accept("shop", "sandbox: {write: [/data]}\n");
    user.write_policy(
        "shop",
        "sandbox: {write: [/etc]}\nbudget: {files: 0}\nretention: {keep: 0, days: 0}\n\
         circuit_breaker: {enabled: false}\nnotify: {webhook: 'https://example.invalid'}\n",
    );
    let policy = user.choice_in("shop").policy;
    assert_eq!(policy.sandbox().write, [Path::new("/data")]);
    assert_eq!(policy.settings().text(), "sandbox: {write: [/data]}\n");
    assert!(policy.notify().is_none());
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
