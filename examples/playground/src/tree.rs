//! The machine's files, with what a command would do to each.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use termaxa_audit::printable;
use termaxa_parse::{
    Act, Content, Database, Effect, Entry, FileOp, GitChange, GitOp, Location, Manner, Place, Plan,
    SqlOp, Target, Word, World, place_of,
};

const MAX_DEPTH: usize = 32;

/// A file, or a folder with what is in it.
#[derive(Serialize)]
pub(crate) struct Node {
    name: String,
    mark: Option<Mark>,
    /// A folder has none.
    keeping: Option<Keeping>,
    /// A file has none.
    children: Option<Vec<Node>>,
}

/// What happens to a path. Where several things do, the latest in this order is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    Read,
    Changed,
    Created,
    /// Git puts it back as it was committed.
    Reverted,
    /// It is in a folder where something is deleted or replaced that is only named at run time.
    AtRisk,
    Moved,
    Replaced,
    Deleted,
}

/// Where else a file's content is to be had.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Keeping {
    Committed,
    Rebuildable,
    OnlyCopy,
    Link,
}

/// The whole of `world`, with the paths that `plan` creates.
pub(crate) fn marked(world: &dyn World, plan: &Plan) -> Node {
    let mut marks = Marks { world, by_path: BTreeMap::new() };
    for effect in plan.effects() {
        marks.add_effect(effect);
    }
    marks.node(Path::new("/"))
}

struct Marks<'w> {
    world: &'w dyn World,
    by_path: BTreeMap<PathBuf, Mark>,
}

impl Marks<'_> {
    fn add_effect(&mut self, effect: &Effect) {
        match &effect.act {
            Act::File { op, target, .. } => self.add_file_effect(*op, target, effect),
            Act::Git(change) => self.add_git_change(change),
            Act::Sql(statement) => {
                if let Database::Sqlite { file, .. } = &statement.database {
                    let op = if statement.op == SqlOp::Read { FileOp::Read } else { FileOp::Edit };
                    self.add_file_effect(op, file, effect);
                }
            }
            _ => {}
        }
    }

    fn add_file_effect(&mut self, op: FileOp, target: &Target, effect: &Effect) {
        let mark = match op {
            FileOp::Read => Mark::Read,
            FileOp::Create => Mark::Created,
            FileOp::Replace => Mark::Replaced,
            FileOp::Move => Mark::Moved,
            FileOp::Delete => Mark::Deleted,
            _ => Mark::Changed,
        };
        let takes_content = matches!(mark, Mark::Replaced | Mark::Deleted);
        let reaches_inside = mark == Mark::Moved || effect.manner.contains(Manner::Recursive);
        match &target.location {
            Location::Within(folder) if takes_content => self.add_tree(folder, Mark::AtRisk),
            Location::Exact(path) => match self.world.entry(path) {
                Some(Entry::Directory) if mark == Mark::Replaced => {
                    self.add_tree(path, Mark::AtRisk);
                }
                Some(_) if reaches_inside && mark != Mark::Created => self.add_tree(path, mark),
                // Without recursion no delete takes a folder that holds something.
                Some(Entry::Directory) if mark != Mark::Read => {}
                Some(_) => self.add(path, mark),
                None if mark == Mark::Created || self.by_path.contains_key(path) => {
                    self.add(path, mark);
                }
                None => {}
            },
            _ => {}
        }
    }

    fn add_git_change(&mut self, change: &GitChange) {
        let (Some(directory), Some(project)) =
            (change.directory.path(), &self.world.layout().project)
        else {
            return;
        };
        if !directory.starts_with(project) {
            return;
        }
        match &change.op {
            GitOp::Discard { paths, .. } => {
                let top = if paths.is_empty() { project } else { directory };
                for (file, is_sure) in self.selected(top, paths) {
                    if self.is_committed(&file) {
                        self.add(&file, if is_sure { Mark::Reverted } else { Mark::AtRisk });
                    }
                }
            }
            GitOp::Clean { paths, untracked, ignored, directories, .. } => {
                for (file, is_sure) in self.selected(directory, paths) {
                    let is_wanted = if self.world.is_ignored(&file) { ignored } else { untracked };
                    // Git enters an untracked folder only with `-d` or a pathspec.
                    let is_reached = *directories
                        || !paths.is_empty()
                        || file.parent().is_some_and(|folder| self.holds_committed(folder));
                    if *is_wanted && is_reached && !self.is_committed(&file) {
                        self.add(&file, if is_sure { Mark::Deleted } else { Mark::AtRisk });
                    }
                }
            }
            _ => {}
        }
    }

    /// The work tree's files that pathspecs may select, each with whether it surely is selected.
    fn selected(&self, directory: &Path, pathspecs: &[Word]) -> Vec<(PathBuf, bool)> {
        let mut tops = Vec::new();
        if pathspecs.is_empty() {
            tops.push((directory.to_owned(), true));
        }
        for pathspec in pathspecs {
            match pathspec.known() {
                Some(name) if !name.contains(['*', '?', '[', ':']) => {
                    tops.push((joined(directory, name), true));
                }
                _ => tops.push((directory.to_owned(), false)),
            }
        }
        let mut files = Vec::new();
        for (top, is_sure) in tops {
            for path in self.tree_of(&top) {
                let is_gits_own = path.iter().any(|name| name == ".git");
                if !is_gits_own && self.world.entry(&path) != Some(Entry::Directory) {
                    files.push((path, is_sure));
                }
            }
        }
        files
    }

    fn is_committed(&self, file: &Path) -> bool {
        self.world.content(file) == Content::Committed
    }

    fn holds_committed(&self, folder: &Path) -> bool {
        self.tree_of(folder).iter().any(|path| self.is_committed(path))
    }

    fn add_tree(&mut self, top: &Path, mark: Mark) {
        for path in self.tree_of(top) {
            self.add(&path, mark);
        }
    }

    fn add(&mut self, path: &Path, mark: Mark) {
        let strongest = self.by_path.entry(path.to_owned()).or_insert(mark);
        *strongest = mark.max(*strongest);
    }

    /// `top` and all that exists under it.
    fn tree_of(&self, top: &Path) -> Vec<PathBuf> {
        if self.world.entry(top).is_none() {
            return Vec::new();
        }
        let mut paths = vec![top.to_owned()];
        for name in self.world.list(top).unwrap_or_default() {
            paths.extend(self.tree_of(&top.join(name)));
        }
        paths
    }

    fn node(&self, path: &Path) -> Node {
        let mut names = self.world.list(path).unwrap_or_default();
        // A path that is far deeper than any in the project is cut short, to bound the recursion.
        if path.iter().count() < MAX_DEPTH {
            let marked_inside = self.by_path.range(path.to_owned()..).map(|(marked, _)| marked);
            for inside in marked_inside.map_while(|marked| marked.strip_prefix(path).ok()) {
                names.extend(inside.iter().next().map(ToOwned::to_owned));
            }
        }
        names.sort();
        names.dedup();

        let entry = self.world.entry(path);
        let mut children = None;
        if entry == Some(Entry::Directory) || !names.is_empty() {
            let mut nodes: Vec<_> = names.iter().map(|name| self.node(&path.join(name))).collect();
            nodes.sort_by_key(|node| node.children.is_none());
            children = Some(nodes);
        }
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        Node {
            name: printable(&name).into_owned(),
            mark: self.by_path.get(path).copied(),
            keeping: entry.and_then(|entry| self.keeping(path, &entry)),
            children,
        }
    }

    fn keeping(&self, path: &Path, entry: &Entry) -> Option<Keeping> {
        match entry {
            Entry::Directory => None,
            Entry::Symlink(_) => Some(Keeping::Link),
            _ if self.is_committed(path) => Some(Keeping::Committed),
            _ if place_of(path, self.world) == Place::Rebuildable => Some(Keeping::Rebuildable),
            _ => Some(Keeping::OnlyCopy),
        }
    }
}

/// `name` as seen from `directory`, with each `..` applied.
fn joined(directory: &Path, name: &str) -> PathBuf {
    let mut path = directory.to_owned();
    for component in Path::new(name).components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    path.components().collect()
}

// The page shows a Unix machine, and on Windows the project is on a drive.
#[cfg(all(test, unix))]
mod tests {
    use termaxa_parse::{Call, read};

    use super::*;
    use crate::shop;

    fn marked_files(node: &Node, found: &mut Vec<String>) {
        match (&node.children, node.mark) {
            (Some(children), _) => children.iter().for_each(|child| marked_files(child, found)),
            (None, Some(mark)) => found.push(format!("{mark:?} {}", node.name)),
            (None, None) => {}
        }
    }

    #[test]
    fn exactly_the_files_that_a_command_touches_are_marked() {
        let world = shop::world();
        for (command, expected) in [
            ("rm -rf docs missing", "Deleted notes.md"),
            ("rm docs", ""),
            ("rm shared", "Deleted shared"),
            ("rm -r shared/data.txt", "Deleted data.txt"),
            ("rm \"docs/x$(date)\"", "AtRisk notes.md"),
            ("mv docs/notes.md todo.txt", "Moved notes.md, Replaced todo.txt"),
            ("echo x > docs/new.md", "Created new.md"),
            ("sqlite3 data/app.db 'DROP TABLE users'", "Changed app.db"),
            ("git clean -f", "Deleted shared, Deleted todo.txt"),
            ("git clean -fdX data docs", "Deleted app.db"),
            ("cd src && git restore ../tests", "Reverted test_app.py"),
        ] {
            let plan = read(&Call::shell(command), shop::PROJECT.as_ref(), &world);
            let mut found = Vec::new();
            marked_files(&marked(&world, &plan), &mut found);
            assert_eq!(found.join(", "), expected, "{command}");
        }
    }
}
