//! What a backup should hold and does not.

use std::collections::HashSet;
use std::path::Path;

use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Node, Root};
use crate::{NotSaved, Omission, Store};

/// How many gaps a manifest lists by name.
const NAMED: usize = 20;

impl Store {
    /// The first few things that were not saved, known targets first.
    pub(super) fn gaps(
        &self,
        roots: &[Root],
        targets: &HashSet<&Path>,
        refused: &[&Path],
        objects: &Objects<'_>,
    ) -> Result<Vec<NotSaved>> {
        let mut gaps = Vec::new();
        for path in refused {
            let why =
                if self.confines(path) { Omission::OverBudget } else { Omission::OutsideProject };
            gaps.push(NotSaved { path: path.into(), why, is_target: true });
        }
        let mut visit = |path: &Path, node: &Node| {
            if node.totals().missed == 0 {
                return false;
            }
            let is_target = touches_a_target(path, targets);
            if gaps.len() >= NAMED && !is_target {
                return false;
            }
            if let Some(why) = node.omission() {
                gaps.push(NotSaved { path: path.to_owned(), why, is_target });
            }
            true
        };
        for root in roots {
            let path = root.spot.path(&self.project);
            if let Some(node) = &root.node
                && visit(&path, node)
            {
                node.walk(&path, objects, &mut visit)?;
            }
        }
        gaps.sort_by_key(|gap| !gap.is_target);
        gaps.truncate(NAMED);
        Ok(gaps)
    }
}

/// Whether `path` is a target, lies in one, or holds one.
fn touches_a_target(path: &Path, targets: &HashSet<&Path>) -> bool {
    path.ancestors().any(|above| targets.contains(above))
        || targets.iter().any(|target| target.starts_with(path))
}
