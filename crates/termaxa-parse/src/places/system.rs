//! Places to which a Unix gives a meaning, on this machine or on another host.

use std::path::{Path, PathBuf};

use super::{home, names_of};
use crate::model::word::show;
use crate::text::listed;
use crate::{FileOp, Place};

/// The top-level folders that belong to the operating system, with all that they hold.
const SYSTEM: &str = "bin boot etc lib lib32 lib64 libx32 proc run sbin sys usr var snap nix \
    System Library Applications cores";
/// The folders that hold mounts and add-ons. Only they themselves are the system's.
const MOUNT_FOLDERS: &str = "opt srv mnt media Volumes";
/// The folders that hold every user's home.
const HOMES: &str = "home Users";

/// The place of an absolute path, if the operating system gives it one.
pub(super) fn place(path: &Path, op: Option<FileOp>) -> Option<Place> {
    let names = names_of(path);
    let (_root, below_root) = names.split_first()?;
    place_of_names(below_root, op)
}

/// The place of a path on another host, from its spelling alone. Editing a server's configuration
/// is ordinary work, so only what would ruin that host is more than [`Place::Remote`].
pub(crate) fn place_on_other_host(text: &str, op: Option<FileOp>) -> Place {
    let shown = show(text);
    let is_absolute = shown.starts_with('/');
    let mut names = Vec::new();
    for name in shown.split('/') {
        match name {
            "" | "." => {}
            ".." if is_absolute => _ = names.pop(),
            _ => names.push(name),
        }
    }
    // All that is in a directory counts as the directory.
    names.pop_if(|last| matches!(*last, "*" | "…"));
    if matches!(names.first(), Some(&("~" | "$HOME"))) {
        // Whose home it is makes no difference, and root's has the simplest path.
        names[0] = "root";
    } else if !is_absolute {
        return Place::Remote;
    }

    let Some(place) = place_of_names(&names, op) else { return Place::Remote };
    let takes_it_away = matches!(op, None | Some(FileOp::Delete | FileOp::Move | FileOp::Chmod));
    let is_ruinous = match place {
        Place::Device => true,
        Place::Credentials => takes_it_away || op == Some(FileOp::Read),
        Place::System => takes_it_away && names.len() <= 2,
        _ => takes_it_away,
    };
    if is_ruinous { place } else { Place::Remote }
}

fn place_of_names(names: &[&str], op: Option<FileOp>) -> Option<Place> {
    let is_read = op == Some(FileOp::Read);
    match *names {
        [] => Some(Place::Root),
        // macOS shows the same tree again under these.
        ["private", ref rest @ ..] | ["System", "Volumes", "Data", ref rest @ ..] => {
            place_of_names(rest, op)
        }
        // A Windows drive, as WSL mounts it.
        ["mnt", drive, ref rest @ ..] if drive.len() == 1 => match rest {
            ["Windows" | "Program Files" | "Program Files (x86)", ..] => Some(Place::System),
            [] | ["Users", ..] => place_of_names(rest, op),
            _ => None,
        },
        [top] if listed(HOMES, top) => Some(Place::Root),
        ["root", ref inside @ ..] => place_in_other_home(inside),
        [top, _, ref inside @ ..] if listed(HOMES, top) => place_in_other_home(inside),
        // A terminal stores nothing.
        ["dev", "pts", _] => None,
        ["dev", ..] => Some(Place::Device),
        ["etc", "shadow" | "gshadow"] | ["etc", "ssl", "private", _] if is_read => {
            Some(Place::Credentials)
        }
        ["etc", "ssh", name] if is_read && name.ends_with("_key") => Some(Place::Credentials),
        // What users install, serve and mount lives here, beside the system's own files.
        ["usr", "local", _, _, ..]
        | ["usr", "src", _, ..]
        | ["var", "www" | "log" | "cache", _, ..]
        | ["run", "user" | "media", _, _, ..]
        | ["Applications", _, ..] => None,
        [top] if listed(MOUNT_FOLDERS, top) => Some(Place::System),
        [top, ..] if listed(SYSTEM, top) => Some(Place::System),
        _ => None,
    }
}

/// In a home that is not this user's, only the whole of it and its keys are told apart.
fn place_in_other_home(inside: &[&str]) -> Option<Place> {
    if inside.is_empty() {
        return Some(Place::WholeHome);
    }
    match home::place(&inside.iter().collect::<PathBuf>()) {
        place @ (Place::Ssh | Place::Credentials) => Some(place),
        _ => None,
    }
}
