//! Finding a project's state again, whatever has happened to its folder.

use std::fs;
use std::time::Duration;

use termaxa_audit::{Error, Home};

use crate::{Scratch, allowed};

impl Scratch {
    fn id_of(&self, name: &str) -> String {
        self.home.open(Some(&self.path(name))).unwrap().id().into()
    }

    /// Puts a new folder where `app` was. It may well get the same inode.
    fn replace_app_with(&self, name: &str) {
        if cfg!(windows) {
            // NTFS never gives an id out twice. Wine does, unless the old folder is kept.
            fs::rename(self.path("app"), self.path("kept")).unwrap();
        } else {
            fs::remove_dir(self.path("app")).unwrap();
        }
        // Birth times move in ticks, and the new folder's must differ.
        std::thread::sleep(Duration::from_millis(20));
        fs::create_dir(self.path(name)).unwrap();
    }
}

#[test]
fn state_follows_a_rename() {
    let scratch = Scratch::new();
    scratch.project.accept("f1", "").unwrap();
    fs::rename(scratch.path("app"), scratch.path("shop")).unwrap();
    let found = scratch.home.find(Some(&scratch.path("shop"))).unwrap().unwrap();
    assert!(!found.accepted().unwrap().unwrap().is_inherited);
    assert_eq!(scratch.id_of("shop"), scratch.project.id());

    fs::create_dir(scratch.path("app")).unwrap();
    assert_ne!(scratch.id_of("app"), scratch.project.id());
}

#[test]
fn a_reused_inode_inherits_nothing_and_a_deleted_project_stays_listed() {
    let scratch = Scratch::new();
    scratch.replace_app_with("clone");
    assert!(scratch.home.find(Some(&scratch.path("clone"))).unwrap().is_none());
    assert_ne!(scratch.id_of("clone"), scratch.project.id());
    assert_eq!(scratch.id_of("app"), scratch.project.id());
    assert_eq!(scratch.home.projects().unwrap().len(), 2);
}

#[test]
fn a_new_folder_at_the_same_path_starts_afresh_and_knows_its_predecessor() {
    let scratch = Scratch::new();
    scratch.project.accept("ours", "").unwrap();
    scratch.replace_app_with("app");
    assert!(scratch.home.find(Some(&scratch.path("app"))).unwrap().is_none());
    let project = scratch.home.open(Some(&scratch.path("app"))).unwrap();
    assert_eq!(project.accepted().unwrap(), None);
    let earlier = scratch.home.predecessor(&scratch.path("app")).unwrap().unwrap();
    assert_eq!(earlier.id(), scratch.project.id());
    assert!(earlier.accepted().unwrap().unwrap().is_inherited);
    assert_eq!(scratch.home.projects().unwrap().len(), 2);
}

#[test]
fn a_folder_that_was_moved_aside_keeps_its_state_whichever_is_seen_first() {
    for order in [["app", "old"], ["old", "app"]] {
        let scratch = Scratch::new();
        fs::rename(scratch.path("app"), scratch.path("old")).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        fs::create_dir(scratch.path("app")).unwrap();
        for name in order.repeat(2) {
            assert_eq!(scratch.id_of(name) == scratch.project.id(), name == "old", "{order:?}");
        }
        assert_eq!(scratch.home.projects().unwrap().len(), 2);
    }
}

#[test]
fn a_restored_folder_reclaims_its_state() {
    let scratch = Scratch::new();
    scratch.project.accept("ours", "").unwrap();
    scratch.replace_app_with("app");
    scratch.home.reclaim(&scratch.project).unwrap();
    let project = scratch.home.open(Some(&scratch.path("app"))).unwrap();
    assert_eq!(project.id(), scratch.project.id());
    assert!(!project.accepted().unwrap().unwrap().is_inherited);
}

#[test]
fn a_project_that_another_is_renamed_over_stays_listed() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("old")).unwrap();
    let old = scratch.id_of("old");
    fs::remove_dir(scratch.path("old")).unwrap();
    fs::rename(scratch.path("app"), scratch.path("old")).unwrap();
    assert_eq!(scratch.id_of("old"), scratch.project.id());
    assert!(scratch.home.projects().unwrap().iter().any(|project| project.id() == old));
}

#[test]
fn racing_first_calls_agree_on_one_state() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("new")).unwrap();
    let ids = std::thread::scope(|scope| {
        let racers: [_; 8] = std::array::from_fn(|_| scope.spawn(|| scratch.id_of("new")));
        racers.map(|racer| racer.join().unwrap())
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
}

#[test]
fn looking_up_creates_nothing() {
    let scratch = Scratch::new();
    let home = Home::at(scratch.path("unused"));
    assert!(home.find(Some(&scratch.path("app"))).unwrap().is_none());
    assert!(home.find(None).unwrap().is_none() && home.projects().unwrap().is_empty());
    assert!(!home.path().exists());
}

#[test]
fn a_state_folder_that_cannot_be_made_says_what_to_do() {
    let scratch = Scratch::new();
    fs::write(scratch.path("file"), "").unwrap();
    let error =
        Home::at(scratch.path("file")).open(None).unwrap().log().append(allowed("", "", "ls"));
    assert!(matches!(&error, Err(Error::Io { .. })));
    assert!(error.unwrap_err().to_string().contains("set TERMAXA_HOME"));
}

#[cfg(unix)]
#[test]
fn state_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    scratch.append(allowed("s", "1", "ls"));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(scratch.home.path()), mode(&scratch.project.log().file())), (0o700, 0o600));
}

#[test]
fn tripwire_memory_is_per_session() {
    let scratch = Scratch::new();
    let visit = |session, host| {
        scratch.project.remember(session, |memory| memory.reach_host(host)).unwrap()
    };
    assert_eq!(
        [visit("a", "x.test"), visit("a", "X.test"), visit("b", "x.test")],
        [true, false, true]
    );
    assert!(scratch.project.remember("a", |memory| memory.cross("network")).unwrap());
    assert_eq!(
        scratch.project.remember("a", |memory| memory.crossed().to_vec()).unwrap(),
        ["network"]
    );
}
