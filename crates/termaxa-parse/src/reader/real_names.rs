//! The names that files really have, on a disk that ignores case or Unicode form.
//!
//! On macOS and Windows, `.ENV` is `.env`. A path is placed and saved by its name, so the name is
//! taken from the disk. Disks differ within one machine, so each folder is asked.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::World;

#[derive(Default)]
pub(super) struct RealNames {
    /// The names in each folder that has been listed.
    listings: RefCell<HashMap<PathBuf, BTreeSet<OsString>>>,
}

impl RealNames {
    /// Respells the last name of `path`, which exists, as its folder has it.
    pub(super) fn correct(&self, world: &dyn World, path: &mut PathBuf) {
        if let Some(name) = self.real_name(world, path) {
            path.set_file_name(name);
        }
    }

    fn real_name(&self, world: &dyn World, path: &Path) -> Option<OsString> {
        // The project's own path is known to be spelt right, and most paths start with it.
        if world.layout().project.as_ref().is_some_and(|project| project.starts_with(path)) {
            return None;
        }
        let folder = path.parent()?;
        let name = path.file_name()?;
        let text = name.to_str()?;
        let mut listings = self.listings.borrow_mut();
        if !listings.contains_key(folder) && !may_have_other_spelling(world, folder, text) {
            return None;
        }
        let names = listings
            .entry(folder.to_owned())
            .or_insert_with(|| world.list(folder).into_iter().flatten().collect());
        if names.contains(name) {
            return None;
        }
        // The path may be one that an earlier step makes, on a disk that tells it from its twin.
        world.entry(path)?;
        if cfg!(windows) && text.contains('~') {
            return world.unaliased(path)?.file_name().map(OsString::from);
        }
        let folded = fold(if cfg!(windows) { without_ignored_end(text) } else { text });
        names.iter().find(|real| real.to_str().is_some_and(|real| fold(real) == folded)).cloned()
    }
}

/// One look at the name in the other case saves listing the folder, where the disk tells them apart.
fn may_have_other_spelling(world: &dyn World, folder: &Path, name: &str) -> bool {
    if !name.is_ascii() {
        return true;
    }
    let has_lowercase = name.contains(|c: char| c.is_ascii_lowercase());
    let other = if has_lowercase { name.to_ascii_uppercase() } else { name.to_ascii_lowercase() };
    other != name && world.entry(&folder.join(other)).is_some()
}

/// To Windows, `.env.` is `.env`. A named stream, as in `.env:note`, counts as its file.
fn without_ignored_end(name: &str) -> &str {
    name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' '])
}

fn fold(name: &str) -> String {
    name.nfd().flat_map(char::to_lowercase).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::{Call, Content, Entry, Layout, MemoryWorld, read};

    /// A disk on which any case and any Unicode form of a name leads to its file.
    struct Caseless(MemoryWorld);

    impl World for Caseless {
        fn layout(&self) -> &Layout {
            self.0.layout()
        }

        fn entry(&self, path: &Path) -> Option<Entry> {
            self.0.entry(fold(path.to_str()?).as_ref())
        }

        fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
            self.0.list(fold(directory.to_str()?).as_ref())
        }

        fn read(&self, _path: &Path, _limit: usize) -> Option<Vec<u8>> {
            None
        }
    }

    #[test]
    fn a_path_gets_the_name_that_the_disk_has() {
        let mut disk = MemoryWorld::new(Layout::new("/users/dev", "/users/dev/shop"));
        disk.ignore_only(&[]);
        for file in ["shop/.env", "shop/cafe\u{301}.txt", ".ssh/id_ed25519"] {
            disk.add_file(Path::new("/users/dev").join(file), None, Content::Unsaved);
        }
        let caseless = Caseless(disk.clone());
        let first_effect = |command: &str, world: &dyn World| {
            let plan = read(&Call::shell(command), "/users/dev/shop".as_ref(), world);
            plan.effects().next().unwrap().to_string()
        };
        for (command, effect) in [
            ("rm .ENV", "delete /users/dev/shop/.env (secret"),
            ("rm -r ~/Shop", "delete /users/dev/shop (whole-project"),
            ("rm -r /Users/DEV", "delete /users/dev (whole-home"),
            ("cat ~/.SSH/ID_ED25519", "read /users/dev/.ssh/id_ed25519 (credentials"),
            ("rm Caf\u{e9}.txt", "delete /users/dev/shop/cafe\u{301}.txt (project"),
            ("mv .env .ENV", "move /users/dev/shop/.env ("),
        ] {
            let found = first_effect(command, &caseless);
            assert!(found.starts_with(effect), "{command}: {found}");
        }
        assert!(first_effect("rm .ENV", &disk).starts_with("delete /users/dev/shop/.ENV"));
    }
}
