//! Reads a restore's result back from the disk, from git and from the databases.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::ancestry::Ancestry;
use super::report::shown;
use super::{Leftover, Obstacle, content};
use crate::error::Error;
use crate::names::Listings;
use crate::objects::Objects;
use crate::stored::{Action, Body, FileType, Node, PartRestore, Step};
use crate::{parallel, sys};

/// The system may refuse an ordinary user the other bits of a mode, such as set-group-id.
const PERMISSION_BITS: u32 = 0o777;
/// So many files are worth a thread's while.
const GRAIN: usize = 64;

/// Adds to `failures` whatever is not as the restore wanted it, and is not among them yet.
pub(super) fn read_back(
    steps: &[Step],
    parts: &[PartRestore],
    failures: &mut Vec<Leftover>,
    project: &Path,
    objects: &Objects<'_>,
) {
    let has_a_part_failed =
        failures.iter().any(|failure| matches!(failure.why, Obstacle::Explained { .. }));
    let mut listings = Listings::default();
    let mut ancestry = Ancestry::default();
    let mut sound_folder = PathBuf::new();
    let mut checks = Vec::new();
    for step in steps {
        let path = step.path.path(project);
        let mut is_listed = true;
        if step.found.is_none() || step.wanted.is_none() {
            let folder = path.parent().unwrap_or(project);
            // Where a link has come back in place of a directory, the path leads to another file.
            if folder != sound_folder
                && ancestry.first_gap(&path).is_none()
                && listings.has_below(project, folder)
            {
                sound_folder = folder.to_owned();
            }
            is_listed = folder == sound_folder && listings.has(&path);
        }
        checks.push(Check { step, path, is_listed, is_right: false });
    }
    let Ok(()) = parallel::pooled(checks.len() > GRAIN, || {
        parallel::each(&mut checks, GRAIN, &|check| {
            check.is_right = check.passes(objects);
            Ok::<(), Infallible>(())
        })
    });
    for check in checks.iter().filter(|check| !check.is_right) {
        let what = shown(&check.path, project);
        if !failures.iter().any(|failure| failure.what == what) {
            failures.push(Leftover { what, why: Obstacle::NotAsWanted });
        }
    }
    if !has_a_part_failed {
        for what in parts.iter().flat_map(|part| part.verify(project)) {
            failures.push(Leftover::explained(what));
        }
    }
}

struct Check<'a> {
    step: &'a Step,
    path: PathBuf,
    /// Whether its directory has an entry of exactly that name.
    is_listed: bool,
    is_right: bool,
}

impl Check<'_> {
    fn passes(&self, objects: &Objects<'_>) -> bool {
        let now = if self.is_listed { sys::stat(&self.path).ok() } else { None };
        let (Some(wanted), Some(now)) = (&self.step.wanted, now) else {
            return self.step.wanted.is_none() && now.is_none();
        };
        if matches!(self.step.action, Action::MoveFrom(_)) {
            return now.inode == wanted.stat.inode;
        }
        let has_its_mode = (now.mode ^ wanted.stat.mode) & PERMISSION_BITS == 0;
        now.file_type == wanted.stat.file_type
            && (has_its_mode || now.file_type == FileType::Symlink)
            && (self.step.action == Action::Retouch || has_its_content(&self.path, wanted, objects))
    }
}

fn has_its_content(path: &Path, wanted: &Node, objects: &Objects<'_>) -> bool {
    match &wanted.body {
        Body::File { .. } => match content::is_at(path, wanted, objects) {
            Ok(is_same) => is_same,
            // Its restored mode may forbid reading it. Its data was checked on the way out of the store.
            Err(Error::Io { cause, .. }) => cause.kind() == ErrorKind::PermissionDenied,
            Err(_) => false,
        },
        Body::Symlink { target, .. } => path.read_link().is_ok_and(|now| now == Path::new(target)),
        Body::Directory(_) | Body::Omitted(_) => true,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::tests::bench::Bench;

    #[test]
    fn whatever_is_not_as_wanted_is_named() {
        for (interference, wrong) in [
            ("true", vec![]),
            ("echo b > a", vec!["a"]),
            ("chmod +x a", vec!["a"]),
            ("rm a; touch new", vec!["a", "new"]),
        ] {
            let bench = Bench::new("echo a > a");
            let restore = bench.plan(&bench.run_opaque("rm a; touch new").backup);
            let steps = restore.steps.clone();
            restore.apply().unwrap();
            bench.sh(interference);
            let objects = bench.store.objects(bench.budget.deadline).unwrap();
            let mut failures = Vec::new();
            read_back(&steps, &[], &mut failures, &bench.project, &objects);
            assert_eq!(failures.iter().map(|failure| &failure.what).collect::<Vec<_>>(), wrong);
        }
    }
}
