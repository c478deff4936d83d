//! What a backup should hold and does not.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Node, Root, Totals};
use crate::tree::{MANY_LEFT_OUT, Targets};
use crate::{NotSaved, Omission, Store};

/// How many gaps a manifest lists by name.
const NAMED: usize = 20;

impl Store {
    /// The first few things that were not saved, known targets first.
    pub(super) fn gaps(
        &self,
        roots: &[Root],
        targets: &Targets<'_>,
        refused: &[&Path],
        cloned: &HashSet<PathBuf>,
        objects: &Objects<'_>,
    ) -> Result<Vec<NotSaved>> {
        let mut gaps = Vec::new();
        for path in refused {
            let why =
                if self.confines(path) { Omission::OverBudget } else { Omission::OutsideProject };
            gaps.push(NotSaved { path: path.into(), why, is_target: true });
        }
        let mut visit = |path: &Path, node: &Node| {
            if node.totals().missed == 0 || cloned.contains(path) {
                return false;
            }
            let is_target = targets.covers(path) || targets.lie_below(path);
            if gaps.len() >= NAMED && !is_target {
                return false;
            }
            // A data folder is named as a whole, since opening its listing would slow every hook.
            let Totals { files, missed, .. } = node.totals();
            if missed > MANY_LEFT_OUT.max(files) && !is_target && path != self.project {
                gaps.push(NotSaved { path: path.to_owned(), why: Omission::OverBudget, is_target });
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
