//! Which kind of place a path is.

use std::path::Path;

use super::Reader;
use crate::model::word::{HOLE, is_hole, to_path};
use crate::places::{guarded, machine, name_of, products};
use crate::{FileOp, Place, World};

/// The kind of place that an absolute path, with its symlinks resolved, is.
pub fn place_of(path: &Path, world: &dyn World) -> Place {
    Reader::new(path, world).place(path)
}

/// Like [`place_of`], for a path that is to go: a folder is then as precious as what it holds.
pub fn place_of_deleted(path: &Path, world: &dyn World) -> Place {
    Reader::new(path, world).place_for(path, Some(FileOp::Delete))
}

impl Reader<'_> {
    pub(crate) fn place(&self, path: &Path) -> Place {
        self.place_for(path, None)
    }

    /// A place depends a little on what happens there: a folder is as precious as what it holds
    /// only when it goes, and a new `.env` outside the project is no loss, only a write elsewhere.
    pub(super) fn place_for(&self, path: &Path, op: Option<FileOp>) -> Place {
        let place = self.region(path, op);
        if !matches!(place, Place::Project | Place::Home | Place::Outside | Place::Temp) {
            return place;
        }
        let is_removed = matches!(op, Some(FileOp::Delete | FileOp::Move));
        if (is_removed || op == Some(FileOp::Chmod))
            && let Some(held) = self.held_by(path, path, place)
        {
            return held;
        }
        // A missing folder is judged as if it were there, with what it usually holds.
        if is_removed
            && place != Place::Temp
            && guarded::is_agent_folder(path)
            && self.entry_at(path).is_none()
        {
            return Place::Gate;
        }
        let is_key = guarded::is_private_key(name_of(path));
        match (place, op) {
            (Place::Temp, _) if is_removed && self.is_temp_root(path) => Place::Outside,
            (Place::Temp, _) => place,
            (_, Some(FileOp::Read)) if is_key && self.is_only_copy(path) => Place::Credentials,
            (
                Place::Home | Place::Outside,
                Some(FileOp::Create | FileOp::Edit | FileOp::Chmod | FileOp::Move),
            ) => place,
            (_, None | Some(FileOp::Replace | FileOp::Delete)) if is_key => Place::Secret,
            _ if guarded::is_secret(name_of(path)) => Place::Secret,
            _ => place,
        }
    }

    /// The place of `rest`, which has holes, in a known directory.
    pub(super) fn place_within(&self, directory: &Path, rest: &str, op: Option<FileOp>) -> Place {
        let is_anything = rest.starts_with(HOLE) && rest.chars().all(|c| is_hole(c) || c == '/');
        let adds = matches!(op, Some(FileOp::Create | FileOp::Edit));
        let keeps = adds || matches!(op, Some(FileOp::Read | FileOp::Chmod));
        // A hole that stands for directories says nothing of whether git ignores what follows it.
        let named = rest.split('/').filter(|name| !name.chars().all(is_hole));
        let likely = directory.join(to_path(&named.collect::<Vec<_>>().join("/")));
        match self.place_for(&directory.join(to_path(rest)), op) {
            Place::Temp if is_anything && !keeps && self.is_temp_root(directory) => {
                Place::Unresolved
            }
            Place::Project | Place::Home
                if op != Some(FileOp::Read) && guarded::may_name_hook_config(directory, rest) =>
            {
                Place::Gate
            }
            Place::Project if !keeps && self.place(&likely) == Place::Rebuildable => {
                Place::Rebuildable
            }
            Place::Home | Place::Outside if products::is_litter(name_of(&likely)) => {
                Place::Rebuildable
            }
            Place::Outside if is_anything && adds && directory.parent().is_none() => Place::System,
            Place::Project | Place::Home | Place::Outside if rest.contains(HOLE) && !keeps => {
                Place::Unresolved
            }
            place => place,
        }
    }

    /// The place of a path of which at most the last names are known.
    pub(super) fn place_anywhere(&self, text: &str, op: Option<FileOp>) -> Place {
        let path = to_path(text);
        let name = name_of(&path);
        if op == Some(FileOp::Read) && guarded::is_ssh_key(name) {
            Place::Credentials
        } else if guarded::is_gate_file(&path) || guarded::is_gate_program(&path) {
            Place::Gate
        } else if products::is_litter(name) || name == "node_modules" {
            Place::Rebuildable
        } else {
            Place::Unresolved
        }
    }

    /// The guarded place that `top` holds, when it has the files of `contents`.
    pub(super) fn held_by(&self, top: &Path, contents: &Path, place: Place) -> Option<Place> {
        let layout = self.world.layout();
        let exists = |below: &Path| self.entry_at(&contents.join(below)).is_some();
        let holds_state = |own: &Path| own.strip_prefix(top).is_ok_and(exists);
        if place == Place::Temp {
            return None;
        }
        if layout.gate.iter().any(|own| holds_state(own)) || guarded::hook_configs(top).any(exists)
        {
            return Some(Place::Gate);
        }
        let inside = top.strip_prefix(layout.home.as_ref()?).ok()?;
        machine::credentials_below(inside).any(exists).then_some(Place::Credentials)
    }

    fn region(&self, path: &Path, op: Option<FileOp>) -> Place {
        let layout = self.world.layout();
        let in_home = layout.home.as_deref().and_then(|home| path.strip_prefix(home).ok());
        let project = layout.project.as_deref().filter(|project| path.starts_with(project));
        // A temp folder inside the home directory is temp. A home inside a temp folder is not.
        let is_temp = layout.temp.iter().any(|temp| {
            path.starts_with(temp)
                && (in_home.is_none() || !layout.home.iter().any(|home| home.starts_with(temp)))
        });
        if path.parent().is_none() {
            return Place::Root;
        }
        if project == Some(path) {
            return Place::WholeProject;
        }
        if layout.home.iter().chain(&layout.project).any(|inner| inner.starts_with(path)) {
            let is_root = machine::of_system(path, op) == Some(Place::Root);
            return if is_root && in_home.is_none() { Place::Root } else { Place::WholeHome };
        }
        if layout.gate.iter().any(|own| path.starts_with(own)) {
            return Place::Gate;
        }
        let worktree = || self.overlay.worktree(path).or_else(|| self.world.worktree(path));
        if let Some(root) = project.map(Path::to_owned).or_else(worktree) {
            return self.place_in_project(&root, path, op);
        }
        match in_home {
            _ if is_temp => Place::Temp,
            _ if guarded::is_gate_file(path) || guarded::is_gate_program(path) => Place::Gate,
            Some(inside) => machine::of_home(inside),
            None => machine::of_system(path, op).unwrap_or(Place::Outside),
        }
    }

    fn place_in_project(&self, root: &Path, path: &Path, op: Option<FileOp>) -> Place {
        let inside = path.strip_prefix(root).unwrap_or(path);
        let is_product = || {
            let mut parts = path.ancestors().take(inside.iter().count());
            // Nothing is lost with a product that has not been built, whatever git would make of it.
            let is_unbuilt = |part: &Path| {
                op == Some(FileOp::Delete)
                    && products::is_surely_product(name_of(part))
                    && self.world.entry(part).is_none()
            };
            parts.any(|part| is_unbuilt(part) || products::is_rebuildable(part, self.world))
        };
        let in_repository = inside.iter().any(|part| part == ".git");
        // Only git knows what is rebuildable, and a read is not worth opening the repository for.
        if op != Some(FileOp::Read) && !inside.starts_with(".git") && is_product() {
            Place::Rebuildable
        } else if guarded::is_gate_file(inside) {
            Place::Gate
        } else if in_repository && inside.ends_with(".git/index.lock") {
            Place::Rebuildable
        } else if in_repository && !inside.ends_with(".git/info/exclude") {
            Place::Repository
        } else {
            Place::Project
        }
    }

    pub(super) fn is_temp_root(&self, path: &Path) -> bool {
        self.world.layout().temp.iter().any(|temp| temp == path)
    }
}
