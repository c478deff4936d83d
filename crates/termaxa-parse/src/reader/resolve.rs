//! From a word to the path that the kernel would reach.

use std::path::{Component, Path, PathBuf};

use super::Reader;
use crate::word::{FRESH_HOLE, HOLE, is_hole, show, to_path};
use crate::{Content, Entry, Location, Place, Target, Word};

/// Linux's own limit.
const MAX_LINKS: usize = 40;

/// Whether a symlink in the last component is followed. A trailing slash always follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Last {
    Follow,
    Keep,
}

impl Reader<'_> {
    /// `word` under the working directory, still unresolved.
    pub(crate) fn absolute(&self, word: &Word) -> Word {
        let text = word.text();
        if text.starts_with(['/', HOLE]) || Path::new(text).is_absolute() {
            word.clone()
        } else {
            self.scope.directory.join(text)
        }
    }

    /// The local path that `word` names, following symlinks, if it is known exactly.
    pub(crate) fn path(&self, word: &Word) -> Option<PathBuf> {
        let absolute = self.absolute(word);
        let text = absolute.known().filter(|_| self.scope.host.is_none())?;
        Some(self.walk(&to_path(text), Last::Follow))
    }

    /// What `word` leads to, following symlinks.
    pub(crate) fn entry(&self, word: &Word) -> Option<Entry> {
        self.entry_at(&self.path(word)?)
    }

    pub(crate) fn target(&self, word: &Word, last: Last) -> Target {
        let (location, place) =
            crate::windows::locate(self, word).unwrap_or_else(|| self.locate(word, last));
        let is_fresh = word.text().contains(FRESH_HOLE) && place != Place::Unresolved;
        Target {
            location,
            written: word.written(),
            place,
            content: is_fresh.then_some(Content::Created),
        }
    }

    fn locate(&self, word: &Word, last: Last) -> (Location, Place) {
        let absolute = self.absolute(word);
        let text = absolute.text();
        if let Some(host) = &self.scope.host {
            let place = super::place::of_foreign(text);
            return (Location::Foreign(format!("{host}:{}", show(word.text()))), place);
        }
        let Some(hole) = text.find(is_hole) else {
            let follows = text.ends_with('/') || text.ends_with("/.");
            let path = self.walk(&to_path(text), if follows { Last::Follow } else { last });
            let place = self.place(&path);
            return (Location::Exact(path), place);
        };
        let Some(slash) =
            text[..hole].rfind('/').filter(|_| !text[hole..].split('/').any(|part| part == ".."))
        else {
            return (Location::Unknown, Place::Unresolved);
        };
        let directory = self.walk(&to_path(&text[..=slash]), Last::Follow);
        let place = self.place_within(&directory, &text[slash + 1..]);
        (Location::Within(directory), place)
    }

    /// Resolves one component at a time, so that `link/..` goes where the kernel goes.
    fn walk(&self, path: &Path, last: Last) -> PathBuf {
        let mut pending: Vec<PathBuf> =
            path.components().rev().map(|part| part.as_os_str().into()).collect();
        let (mut resolved, mut links) = (PathBuf::new(), 0);
        while let Some(part) = pending.pop() {
            match part.components().next() {
                Some(Component::CurDir) | None => {}
                Some(Component::ParentDir) => _ = resolved.pop(),
                Some(Component::RootDir | Component::Prefix(_)) => resolved.push(part),
                Some(Component::Normal(_)) => {
                    resolved.push(part);
                    // These lead to the gate's own descriptors, not to the command's.
                    let is_ours = resolved.starts_with("/dev") || resolved.starts_with("/proc");
                    if (last == Last::Follow || !pending.is_empty())
                        && links < MAX_LINKS
                        && !is_ours
                        && let Some(Entry::Symlink(to)) = self.entry_at(&resolved)
                    {
                        links += 1;
                        resolved.pop();
                        pending.extend(
                            to.components().rev().map(|part| PathBuf::from(part.as_os_str())),
                        );
                    }
                }
            }
        }
        resolved
    }
}
