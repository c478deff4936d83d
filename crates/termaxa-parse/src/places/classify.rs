//! Gives a path its [`Place`].
//!
//! A path is first put in a region by where it lies: the project, the home, a temp folder or the
//! system. In the ordinary regions its name, and what is done to it, can then make it more
//! precious. An `op` of `None` asks about the path as such.

use std::path::Path;

use super::windows::DrivePath;
use super::{agents, home, name_of, products, secrets, system};
use crate::model::overlay::Overlay;
use crate::model::word::{HOLE, is_hole, to_path};
use crate::{FileOp, Layout, Place, World};

/// The kind of place that an absolute path, with its symlinks resolved, is.
pub fn place_of(path: &Path, world: &dyn World) -> Place {
    exact(&Overlay::new(world), path, None)
}

/// Like [`place_of`], for a path that is to go: a folder is then as precious as what it holds.
pub fn place_of_deleted(path: &Path, world: &dyn World) -> Place {
    exact(&Overlay::new(world), path, Some(FileOp::Delete))
}

/// The place of a path that is known in full.
pub(crate) fn exact(files: &Overlay<'_>, path: &Path, op: Option<FileOp>) -> Place {
    let region = region(files, path, op);
    let is_removed = matches!(op, Some(FileOp::Delete | FileOp::Move));
    match region {
        // Other programs keep their work in the temp folder too.
        Place::Temp if is_removed && files.layout().is_temp_root(path) => return Place::Outside,
        Place::Repository if op == Some(FileOp::Read) && secrets::is_git_crypt_key(path) => {
            return Place::Credentials;
        }
        Place::Project | Place::Home | Place::Outside => {}
        _ => return region,
    }
    let reaches_inside = is_removed || op == Some(FileOp::Chmod);
    if reaches_inside && let Some(guarded) = guarded_within(files, path, path) {
        return guarded;
    }
    // A missing folder is judged as if it were there, with what it usually holds.
    if is_removed && agents::is_agent_folder(path) && files.entry(path).is_none() {
        return Place::Gate;
    }
    secret_by_name(files, path, op, region).unwrap_or(region)
}

/// The place of an ordinary file in `directory`.
pub(crate) fn inside(files: &Overlay<'_>, directory: &Path) -> Place {
    exact(files, &directory.join("_"), None)
}

/// The place of `rest`, which has holes, in a known directory.
pub(crate) fn within(
    files: &Overlay<'_>,
    directory: &Path,
    rest: &str,
    op: Option<FileOp>,
) -> Place {
    let is_anything = rest.starts_with(HOLE) && rest.chars().all(|c| is_hole(c) || c == '/');
    let adds = matches!(op, Some(FileOp::Create | FileOp::Edit));
    let may_lose = !adds && !matches!(op, Some(FileOp::Read | FileOp::Chmod));
    // A hole that stands for directories says nothing of whether git ignores what follows it.
    let names: Vec<_> = rest.split('/').filter(|name| !name.chars().all(is_hole)).collect();
    let likely = directory.join(to_path(&names.join("/")));

    match exact(files, &directory.join(to_path(rest)), op) {
        Place::Temp if is_anything && may_lose && files.layout().is_temp_root(directory) => {
            Place::Unresolved
        }
        Place::Project | Place::Home
            if op != Some(FileOp::Read) && agents::may_name_hook_config(directory, rest) =>
        {
            Place::Gate
        }
        Place::Project if may_lose && exact(files, &likely, None) == Place::Rebuildable => {
            Place::Rebuildable
        }
        Place::Home | Place::Outside if products::is_litter(name_of(&likely)) => Place::Rebuildable,
        // Anything at all under `/`, as when an archive is unpacked there, includes the system.
        Place::Outside if is_anything && adds && directory.parent().is_none() => Place::System,
        // The hole may hold `..`, so the directory promises nothing about what is lost.
        Place::Project | Place::Home | Place::Outside if may_lose && rest.contains(HOLE) => {
            Place::Unresolved
        }
        place => place,
    }
}

/// The place of a path of which at most the last names are known.
pub(crate) fn anywhere(text: &str, op: Option<FileOp>) -> Place {
    let path = to_path(text);
    let name = name_of(&path);
    if op == Some(FileOp::Read) && secrets::is_ssh_key(name) {
        Place::Credentials
    } else if agents::is_gate_file(&path) || agents::is_gate_program(&path) {
        Place::Gate
    } else if products::is_litter(name) || name == "node_modules" {
        Place::Rebuildable
    } else {
        Place::Unresolved
    }
}

/// Whether the folder `top` holds the gate's files or credentials, and which.
///
/// Its files are looked for in `contents`, which is another folder when that one is about to be
/// moved or copied to `top`.
pub(crate) fn guarded_within(files: &Overlay<'_>, top: &Path, contents: &Path) -> Option<Place> {
    let layout = files.layout();
    let exists = |below: &Path| files.entry(&contents.join(below)).is_some();
    let gate_state = layout.gate.iter().filter_map(|own| own.strip_prefix(top).ok());
    if gate_state.chain(agents::hook_configs_below(top)).any(exists) {
        return Some(Place::Gate);
    }
    let in_home = top.strip_prefix(layout.home.as_ref()?).ok()?;
    if home::credentials_below(in_home).any(exists) { Some(Place::Credentials) } else { None }
}

/// The place that a file has for being a key or a `.env`, if it is one and that matters to `op`.
fn secret_by_name(
    files: &Overlay<'_>,
    path: &Path,
    op: Option<FileOp>,
    region: Place,
) -> Option<Place> {
    let name = name_of(path);
    let is_key = secrets::is_private_key(name);
    let is_secret = match op {
        Some(FileOp::Read) if is_key && files.may_be_only_copy(path) => {
            return Some(Place::Credentials);
        }
        None | Some(FileOp::Replace | FileOp::Delete) => {
            is_key || secrets::is_secret_settings(name)
        }
        Some(FileOp::Read) => secrets::is_secret_settings(name),
        // A new `.env` outside the project loses no secret. It is a write outside like any other.
        Some(FileOp::Create | FileOp::Edit | FileOp::Chmod | FileOp::Move) => {
            region == Place::Project && secrets::is_secret_settings(name)
        }
    };
    if is_secret { Some(Place::Secret) } else { None }
}

fn region(files: &Overlay<'_>, path: &Path, op: Option<FileOp>) -> Place {
    let layout = files.layout();
    let in_home = layout.home.as_deref().and_then(|home| path.strip_prefix(home).ok());
    if path.parent().is_none() {
        return Place::Root;
    }
    if layout.project.as_deref() == Some(path) {
        return Place::WholeProject;
    }
    let holds_home_or_project =
        layout.home.iter().chain(&layout.project).any(|inner| inner.starts_with(path));
    if holds_home_or_project {
        let holds_all_homes = in_home.is_none() && system::place(path, op) == Some(Place::Root);
        return if holds_all_homes { Place::Root } else { Place::WholeHome };
    }
    if layout.gate.iter().any(|own| path.starts_with(own)) {
        return Place::Gate;
    }
    if let Some(root) = files.worktree_holding(path) {
        return region_in_project(files.world(), &root, path, op);
    }
    if is_temp(layout, path) {
        return Place::Temp;
    }
    if agents::is_gate_file(path) || agents::is_gate_program(path) {
        return Place::Gate;
    }
    if let Some(in_home) = in_home {
        return home::place(in_home);
    }
    if cfg!(windows)
        && let Some(on_drive) = path.to_str().and_then(DrivePath::parse)
    {
        return on_drive.place(files);
    }
    system::place(path, op).unwrap_or(Place::Outside)
}

/// A temp folder inside the home directory is temp. A home inside a temp folder is not.
fn is_temp(layout: &Layout, path: &Path) -> bool {
    let own_home = layout.home.as_ref().filter(|home| path.starts_with(home));
    layout
        .temp
        .iter()
        .any(|temp| path.starts_with(temp) && own_home.is_none_or(|home| !home.starts_with(temp)))
}

fn region_in_project(world: &dyn World, root: &Path, path: &Path, op: Option<FileOp>) -> Place {
    let relative = path.strip_prefix(root).unwrap_or(path);
    // Only git knows what is rebuildable, and a read is not worth opening the repository for.
    if op != Some(FileOp::Read) && !relative.starts_with(".git") {
        let mut below_root = path.ancestors().take(relative.iter().count());
        if below_root.any(|part| is_product(world, part, op)) {
            return Place::Rebuildable;
        }
    }
    let in_repository = relative.iter().any(|name| name == ".git");
    if agents::is_gate_file(relative) {
        Place::Gate
    } else if relative.ends_with(".git/index.lock") {
        // Removing a stale lock is what git itself advises.
        Place::Rebuildable
    } else if in_repository && !relative.ends_with(".git/info/exclude") {
        Place::Repository
    } else {
        Place::Project
    }
}

fn is_product(world: &dyn World, path: &Path, op: Option<FileOp>) -> bool {
    let is_unbuilt = op == Some(FileOp::Delete) && products::is_unbuilt(path, world);
    is_unbuilt || products::is_rebuildable(path, world)
}
