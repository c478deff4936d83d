//! Undoing what real version control did.

use crate::scratch::Scratch;

const EDIT: &str = "an hour of work\n";

#[test]
fn rollback_makes_a_stash_of_discarded_edits() {
    let scratch = Scratch::new();
    scratch.write("README.md", EDIT);
    scratch.agent_runs("git reset --hard");
    let listed = scratch.termaxa(&["backups", "--json"]).ok().stdout;
    let newest: serde_json::Value = serde_json::from_str(listed.lines().last().unwrap()).unwrap();
    let said =
        scratch.termaxa(&["rollback", newest["id"].as_str().unwrap(), "--stash"]).ok().stdout;
    assert!(said.contains("`git stash pop` applies them"), "{said}");
    assert_ne!(scratch.read("README.md").unwrap(), EDIT);
    scratch.sh("git stash pop").ok();
    assert_eq!(scratch.read("README.md").unwrap(), EDIT);
}

#[test]
fn a_repository_whose_owner_git_distrusts_is_insured() {
    let mut scratch = Scratch::new();
    scratch.write("README.md", EDIT);
    scratch.sh("git add README.md").ok();
    // This is git's own stand-in for a change of owner, which would need root.
    scratch.env.push(("GIT_TEST_ASSUME_DIFFERENT_OWNER".into(), "1".into()));
    scratch.agent_runs("git -c safe.directory='*' reset --hard");
    assert_ne!(scratch.read("README.md").unwrap(), EDIT);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("README.md").unwrap(), EDIT);
    assert_eq!(scratch.sh("git -c safe.directory='*' show :README.md").ok().stdout, EDIT);
}

#[test]
fn a_discard_in_other_version_control_is_asked_about_and_undone() {
    let scratch = Scratch::new();
    scratch.write("old/.hg/requires", "store\n");
    scratch.write("old/notes.txt", EDIT);
    let payload = scratch.payload("Bash", serde_json::json!({ "command": "hg purge -R old" }));
    let asked = scratch.hook(&payload);
    assert!(asked.verdict == "ask" && asked.text.contains("The way back is"), "{asked:?}");
    assert!(!asked.text.contains("git stash"), "{asked:?}");
    scratch.sh("rm old/notes.txt").ok();
    scratch.post(payload);
    scratch.termaxa(&["undo", "--yes"]).ok();
    assert_eq!(scratch.read("old/notes.txt").unwrap(), EDIT);
}
