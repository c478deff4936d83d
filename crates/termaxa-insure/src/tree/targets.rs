//! The paths that a command is known to change. They are saved first, wherever they lie, and are
//! read even if their stat says that nothing has changed.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Request;
use crate::stored::Reach;

#[derive(Clone, Default)]
pub(crate) struct Targets<'a> {
    reaches: HashMap<&'a Path, Reach>,
    /// Every directory above a target.
    above: HashSet<&'a Path>,
}

impl<'a> Targets<'a> {
    pub(crate) fn new(targets: impl IntoIterator<Item = (&'a Path, Reach)>) -> Self {
        let mut all = Self::default();
        for (path, reach) in targets {
            // One command may name a path twice, and the wider reach counts.
            if !all.is_tree(path) {
                all.reaches.insert(path, reach);
            }
            all.above.extend(path.ancestors().skip(1));
        }
        all
    }

    /// Whether the path is a target, or lies in one.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        if self.reaches.is_empty() {
            return false;
        }
        self.reaches.contains_key(path) || path.ancestors().any(|above| self.is_tree(above))
    }

    /// Whether a target lies somewhere below this directory.
    pub(crate) fn lie_below(&self, directory: &Path) -> bool {
        self.above.contains(directory)
    }

    /// Whether the path is a target with all that is below it.
    pub(super) fn is_tree(&self, path: &Path) -> bool {
        self.reaches.get(path).is_some_and(|reach| *reach != Reach::Entry)
    }

    /// A request for each target that `requests` would pass over, inside a rebuildable directory.
    pub(super) fn passed_over(
        &self,
        requests: &[Request],
        is_rebuildable: impl Fn(&Path) -> bool,
    ) -> Vec<Request> {
        let mut extra = Vec::new();
        if self.reaches.is_empty() {
            return extra;
        }
        let requested: HashSet<_> = requests.iter().map(|request| request.path.as_path()).collect();
        let mut verdicts = HashMap::new();
        for (&path, &reach) in &self.reaches {
            let mut on_the_way = path.ancestors().take_while(|above| !requested.contains(above));
            if on_the_way.any(|at| *verdicts.entry(at).or_insert_with(|| is_rebuildable(at))) {
                extra.push(Request::new(path.to_owned(), reach));
            }
        }
        extra.sort_by(|a, b| a.path.cmp(&b.path));
        extra
    }
}
