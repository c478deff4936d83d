//! What many calls changed in sum.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Below, Span, Turn};
use crate::changes::{FileChange, is_small_file};
use crate::error::Result;
use crate::objects::Objects;
use crate::restore::{History, Merger, compose};
use crate::stored::{Node, Owner, Part};
use crate::{BackupId, Changes, Store, disk, git, part, sys};

/// Which of a span's net changes are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    All,
    Standing,
}

impl Store {
    /// The net changes of a span among `turns`: a file that came and went within it is no change.
    pub fn changes_in(&self, span: &Span, turns: &[Turn]) -> Result<Changes> {
        self.net_changes(span, turns, &Below::default(), Wanted::All)
    }

    /// The same, less the paths that are as they were again, whoever put them back, and less what
    /// the projects `below` account for.
    pub fn standing_changes(&self, span: &Span, turns: &[Turn], below: &Below) -> Result<Changes> {
        self.net_changes(span, turns, below, Wanted::Standing)
    }

    fn net_changes(
        &self,
        span: &Span,
        turns: &[Turn],
        below: &Below,
        wanted: Wanted,
    ) -> Result<Changes> {
        let objects = self.objects(disk::patiently())?;
        let mut sources = self.sources_of(span, turns, below, &objects)?.list;
        // There is no cheap way to tell which of these backups' git changes their undo left.
        let left_in_part: HashSet<&BackupId> =
            turns.iter().flat_map(|turn| &turn.left_in_part).collect();
        let mut repositories = Vec::new();
        let mut databases = Vec::new();
        for source in &mut sources {
            source.changes.retain(|change| change.owner != Owner::Outside);
            if wanted == Wanted::All || !left_in_part.contains(&source.id) {
                for part in std::mem::take(&mut source.parts) {
                    match part {
                        Part::Git(git) => repositories.push(git),
                        _ => databases.push(part),
                    }
                }
            }
        }
        let mut other = git::net_changes(&repositories, &self.project, &objects)?;
        other.extend(part::changes(&databases, &self.project, &objects)?);
        let mut merger = Merger::new(objects.writer()?);
        let mut files = Vec::new();
        for (path, history) in compose(&mut sources) {
            let before = history.before();
            let after = history.after();
            let is_same = Node::same_content_or_both_absent(before, after)
                && before.zip(after).is_none_or(|(before, after)| before.same_permissions(after));
            if is_same || (wanted == Wanted::Standing && is_on_disk(&path, before, &objects)) {
                continue;
            }
            let before = with_only_others_edits(&history, &mut merger).or(before.cloned());
            files.push(FileChange::new(path, before, after.cloned()));
        }
        merger.commit()?;
        let mut changes = Changes::new(&files, other, self);
        changes.against_present = sources.iter().any(|source| source.is_against_present);
        Ok(changes)
    }
}

/// Where somebody else edited a text file between the span's calls, the file with their lines
/// and without the span's. A diff from that shows the span's lines alone.
fn with_only_others_edits(history: &History, merger: &mut Merger<'_>) -> Option<Node> {
    let (last, earlier) = history.runs.split_last()?;
    // A file that the span deleted went with everybody's lines.
    last.after.as_ref()?;
    let mut file = last.before.clone()?;
    for run in earlier.iter().rev() {
        file = merger.revert(run.before.as_ref()?, run.after.as_ref()?, &file)?;
    }
    Some(file)
}

/// Whether `path` has this content and mode now, or is absent as `node` is.
pub(super) fn is_on_disk(path: &Path, node: Option<&Node>, objects: &Objects<'_>) -> bool {
    let Ok(now) = sys::stat(path) else { return node.is_none() };
    let Some(node) = node else { return false };
    if (now.file_type, now.mode) != (node.stat.file_type, node.stat.mode) {
        return false;
    }
    if node.is_directory() {
        return true;
    }
    if now.size != node.stat.size {
        return false;
    }
    match node.content() {
        Some(content) if is_small_file(node) => {
            objects.read(content).is_ok_and(|saved| fs::read(path).is_ok_and(|now| now == saved))
        }
        // A file that is brought back has its old time.
        _ => now.modified == node.stat.modified,
    }
}
