//! Whether a program has harmed a repository's own files, as a `sed` or a `find -delete` does when it
//! strays into `.git`. Git cannot mend that, so a checkpoint's spare copy comes back as files.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Instant;

use termaxa_preview::repo::{RepoError, Repository};

use super::{GitPart, state};
use crate::backup::is_missing;
use crate::changes::FileChange;
use crate::error::Result;
use crate::history::holds_loose_objects;
use crate::objects::Objects;
use crate::stored::Node;
use crate::sys;

/// The folders in which git's extensions keep the content of large files.
const LARGE_FILE_STORES: [&str; 2] = ["lfs/objects", "annex/objects"];

/// What has become of the objects that a spare copy holds, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    InPlace,
    /// `git gc` does that too.
    Removed,
    /// Git never does that, since an object's file is named after its content.
    Altered,
}

impl GitPart {
    /// Whether its repository is a wreck that `changes` mend, so that git has nothing to do.
    pub(crate) fn is_mended_by(
        &self,
        changes: &[FileChange],
        project: &Path,
        objects: &Objects<'_>,
    ) -> bool {
        let Ok(location) = self.location(project, objects) else { return false };
        let Some(repository) = Repository::open(&location) else { return false };
        let has_its_files = changes.iter().any(|it| it.path.starts_with(repository.git_dir()));
        has_its_files && is_wrecked(&repository)
    }
}

/// Whether git cannot tell what is checked out or what is staged.
pub(crate) fn is_wrecked(repository: &Repository) -> bool {
    has_broken_head(repository) || has_broken_index(repository)
}

/// Whether the index is known to match the commit that is checked out.
pub(crate) fn has_nothing_staged(repository: &Repository) -> bool {
    let staged = state::head(repository).and_then(|head| state::index_against(repository, &head));
    staged.is_ok_and(|staged| staged.is_empty())
}

fn has_broken_index(repository: &Repository) -> bool {
    state::head(repository).and_then(|head| state::index_against(repository, &head)).is_err()
}

fn has_broken_head(repository: &Repository) -> bool {
    let Ok(head) = repository.head() else { return true };
    // A branch that has no commit yet has no file either.
    head.commit.is_none()
        && head.branch.is_none_or(|branch| repository.common_dir().join(branch).is_file())
}

/// Whether the repository has come to harm since `spare` was copied from its folder. This runs after
/// every checkpointed command, so it reads only what has changed.
pub(crate) fn is_damaged_since(
    spare: &Node,
    repository: &Repository,
    objects: &Objects<'_>,
    deadline: Instant,
) -> Result<bool> {
    let folder = repository.git_dir();
    if has_broken_head(repository) {
        return Ok(true);
    }
    let index = spare.find(Path::new("index"), objects)?;
    let has_same_index = index.is_some_and(|index| is_untouched(&index, &folder.join("index")));
    if !has_same_index && has_broken_index(repository) {
        return Ok(true);
    }
    for store in LARGE_FILE_STORES {
        if is_missing(&folder.join(store))
            && let Some(saved) = spare.find(Path::new(store), objects)?
            && saved.totals().files > 0
        {
            return Ok(true);
        }
    }
    Ok(match fate_of_objects(spare, folder, objects)? {
        Fate::InPlace => false,
        Fate::Removed => lacks_objects(repository, deadline),
        Fate::Altered => true,
    })
}

fn fate_of_objects(spare: &Node, folder: &Path, objects: &Objects<'_>) -> Result<Fate> {
    let mut worst = Fate::InPlace;
    let Some(all) = spare.find(Path::new("objects"), objects)? else { return Ok(worst) };
    for (name, saved) in all.entries(objects)? {
        let directory = folder.join("objects").join(&name);
        let is_loose = holds_loose_objects(&directory);
        if (!is_loose && name != "pack") || is_untouched(&saved, &directory) {
            continue;
        }
        for (name, file) in saved.entries(objects)? {
            if !holds_objects(&name) {
                continue;
            }
            worst = worst.max(match sys::stat(&directory.join(name)) {
                Ok(now) if now.size == file.stat.size => Fate::InPlace,
                Ok(_) => Fate::Altered,
                Err(_) => Fate::Removed,
            });
        }
    }
    Ok(worst)
}

/// Whether a file is a loose object, a pack or a pack's index, as opposed to a draft or a cache.
fn holds_objects(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let is_loose = name.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_loose || (name.starts_with("pack-") && (name.ends_with(".pack") || name.ends_with(".idx")))
}

fn is_untouched(saved: &Node, path: &Path) -> bool {
    saved.settled && sys::stat(path).is_ok_and(|now| now == saved.stat)
}

/// Whether git misses an object that a ref or the index needs. Running out of time proves nothing.
fn lacks_objects(repository: &Repository, deadline: Instant) -> bool {
    let arguments = [
        "rev-list",
        "--objects",
        "--all",
        "--indexed-objects",
        "--quiet",
        "--missing=allow-promisor",
    ];
    matches!(repository.git(deadline).run(&arguments, b""), Err(RepoError::Git { .. }))
}
