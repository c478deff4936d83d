//! Moves what was staged into place. Every step can be run again after a crash, and none touches an
//! entry that is not the one that was planned for and insured.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use filetime::FileTime;

use super::ancestry::{Ancestry, Gap};
use super::stage::FEW;
use crate::backup::is_missing;
use crate::disk::{self, change, change_entry};
use crate::error::{At, Result};
use crate::stored::{Action, Body, FileType, Journal, Node, Step};
use crate::sys::{self, held};

/// What the owner needs in order to work in a directory.
const OPEN_DIRECTORY: u32 = 0o700;
/// What the owner needs in order to work on a file.
const OPEN_FILE: u32 = 0o600;
/// The longest that a disk is taken to remember a name that has gone.
const NAME_MEMORY: Duration = Duration::from_secs(3);

/// How a step went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// It is done, now or by an earlier run.
    Done,
    /// It is a staged directory, and has just been moved into place with all that is in it.
    MovedIn,
    /// The entry has changed since the plan, and is left as it is.
    Overtaken,
}

impl Journal {
    /// Returns the paths that were left because they have changed since the plan.
    pub(super) fn commit(&self, project: &Path) -> Result<BTreeSet<PathBuf>> {
        let steps: Vec<_> = self.steps.iter().map(|step| (step.path.path(project), step)).collect();
        let mut overtaken = BTreeSet::new();
        self.unlock(project)?;

        // A move comes first, since the directory that it leaves may be about to go.
        for (path, step) in &steps {
            if let Action::MoveFrom(source) = &step.action
                && move_back(&source.path(project), path, step)? == Progress::Overtaken
            {
                overtaken.insert(path.clone());
            }
        }
        let mut ancestry = Ancestry::default();
        for (path, step) in steps.iter().rev().filter(|(_, step)| step.clears_first()) {
            if ancestry.first_gap(path).is_none() && clear(path, step)? == Progress::Overtaken {
                overtaken.insert(path.clone());
            }
        }
        await_freed_names(&steps, &overtaken);
        // Mending a file changes it under all its names, so that waits until they have been checked.
        let mut positions: Vec<_> = (0..steps.len()).collect();
        positions.sort_by_key(|position| self.steps[*position].mends_a_file());
        let staged = self.staged_paths(project);
        let mut ancestry = Ancestry::default();
        let mut moved_in: Option<&Path> = None;
        let mut changed_folders = HashSet::new();
        for position in positions {
            let (path, step) = &steps[position];
            if moved_in
                .is_some_and(|top| self.waits_in_a_directory(position) && path.starts_with(top))
            {
                continue;
            }
            match put(path, step, staged[position].as_deref(), &mut ancestry)? {
                Progress::Done => {}
                Progress::MovedIn => moved_in = Some(path),
                Progress::Overtaken => _ = overtaken.insert(path.clone()),
            }
            changed_folders.extend(path.parent());
        }
        self.clear(project)?;

        let mut done: Vec<_> = steps.iter().map(|(path, step)| (path.as_path(), *step)).collect();
        done.retain(|(path, _)| !overtaken.contains(*path));
        finish(&done, &changed_folders)?;
        Ok(overtaken)
    }

    /// Whether a step's entry, if it is staged at all, is so inside its new directory.
    fn waits_in_a_directory(&self, position: usize) -> bool {
        self.steps[position].action == Action::Place && !self.anchor_of.contains_key(&position)
    }

    pub(super) fn unlock(&self, project: &Path) -> Result<()> {
        self.set_modes(project, OPEN_DIRECTORY)
    }

    /// Removes the staging folders, and shuts the directories that were opened.
    pub(super) fn clear(&self, project: &Path) -> Result<()> {
        for anchor in &self.anchors {
            disk::remove_tree(&self.staging_folder(anchor, project))?;
        }
        self.set_modes(project, 0)
    }

    fn set_modes(&self, project: &Path, extra: u32) -> Result<()> {
        for (directory, mode) in &self.unlocked {
            let path = directory.path(project);
            let differs =
                sys::stat(&path).is_ok_and(|now| now.is_directory() && now.mode != mode | extra);
            if differs && Ancestry::default().first_gap(&path).is_none() {
                change(&path, || set_mode(&path, mode | extra))?;
            }
        }
        Ok(())
    }
}

impl Step {
    /// Whether the entry at `path` is still what the plan found there.
    pub(super) fn is_as_planned(&self, path: &Path) -> bool {
        match (&self.found, sys::stat(path)) {
            (Some(found), Ok(now)) => now.is_still(&found.stat),
            (found, now) => found.is_none() && now.is_err(),
        }
    }

    /// A rename can replace neither a directory, nor anything by a directory.
    fn clears_first(&self) -> bool {
        self.action == Action::Remove
            || self.removes_directory()
            || (self.makes_directory() && self.found.is_some())
    }

    fn writes_over_a_file(&self) -> bool {
        let (Some(found), Some(wanted)) = (&self.found, self.staged_node()) else { return false };
        wanted.content().is_some() && !wanted.same_content(found)
    }
}

/// A FUSE or a network disk that ignores case goes on finding a removed entry under its other
/// spelling for a moment. An entry that is to come back under that spelling would seem overtaken.
fn await_freed_names(steps: &[(PathBuf, &Step)], overtaken: &BTreeSet<PathBuf>) {
    let in_lowercase = |path: &Path| path.to_string_lossy().to_lowercase();
    let mut freed = HashSet::new();
    for (path, step) in steps {
        if step.action == Action::Remove && !overtaken.contains(path) {
            freed.insert(in_lowercase(path));
        }
    }
    if freed.is_empty() {
        return;
    }
    let deadline = Instant::now() + NAME_MEMORY;
    for (path, step) in steps {
        if step.found.is_none() && step.wanted.is_some() && freed.contains(&in_lowercase(path)) {
            while !is_missing(path) && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(50));
            }
        }
    }
}

fn move_back(source: &Path, path: &Path, step: &Step) -> Result<Progress> {
    let is_it = |at: &Path| {
        let inode = step.wanted.as_ref().map(|wanted| wanted.stat.inode);
        sys::stat(at).is_ok_and(|now| Some(now.inode) == inode)
    };
    if is_it(path) {
        return Ok(Progress::Done);
    }
    if !is_it(source)
        || !step.is_as_planned(path)
        || make_way(path, step, &mut Ancestry::default())? == Progress::Overtaken
    {
        return Ok(Progress::Overtaken);
    }
    change(path, || held::rename(source, path))?;
    Ok(Progress::Done)
}

fn clear(path: &Path, step: &Step) -> Result<Progress> {
    if !step.is_as_planned(path) {
        // A step that goes on to put something here finds out for itself what is in the way.
        let is_done = step.action != Action::Remove || is_missing(path);
        return Ok(if is_done { Progress::Done } else { Progress::Overtaken });
    }
    change_entry(path, |path| {
        let removed =
            if step.removes_directory() { fs::remove_dir(path) } else { sys::remove_leaf(path) };
        match removed {
            Ok(()) => Ok(Progress::Done),
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
                Ok(Progress::Overtaken)
            }
            Err(error) => Err(error),
        }
    })
}

/// Makes the entry that a step wants.
fn put(
    path: &Path,
    step: &Step,
    staged: Option<&Path>,
    ancestry: &mut Ancestry,
) -> Result<Progress> {
    let Some(wanted) = &step.wanted else { return Ok(Progress::Done) };
    if matches!(step.action, Action::MoveFrom(_)) {
        return Ok(Progress::Done);
    }
    if make_way(path, step, ancestry)? == Progress::Overtaken {
        return Ok(Progress::Overtaken);
    }
    if wanted.is_directory() {
        return open_directory(staged, path, wanted);
    }
    match staged {
        Some(staged) => place(staged, path, step, wanted),
        None => retouch(path, step, wanted),
    }
}

/// Makes the directories above a new entry, and refuses to go through a link.
fn make_way(path: &Path, step: &Step, ancestry: &mut Ancestry) -> Result<Progress> {
    while let Some(gap) = ancestry.first_gap(path) {
        match (gap, &step.action) {
            (Gap::Missing(directory), Action::Place | Action::MoveFrom(_)) => {
                change_entry(directory, |directory| fs::create_dir(directory))?;
            }
            _ => return Ok(Progress::Overtaken),
        }
    }
    Ok(Progress::Done)
}

fn place(staged: &Path, path: &Path, step: &Step, wanted: &Node) -> Result<Progress> {
    if is_missing(staged) {
        return Ok(Progress::Done);
    }
    if step.action == Action::Refill
        && sys::stat(path).is_ok_and(|now| now.inode == wanted.stat.inode)
    {
        return refill(staged, path, step, wanted);
    }
    let is_free = is_missing(path) || (step.is_as_planned(path) && !is_directory(path));
    if !is_free {
        return Ok(Progress::Overtaken);
    }
    change(path, || held::rename(staged, path))?;
    Ok(Progress::Done)
}

/// Writing in place is not atomic, so a mark beside the staged copy says that it has begun.
fn refill(staged: &Path, path: &Path, step: &Step, wanted: &Node) -> Result<Progress> {
    let begun = staged.with_extension("begun");
    if is_missing(&begun) {
        if !step.is_as_planned(path) {
            // Another of its names may have been refilled already.
            let is_refilled = sys::stat(path).at(path)?.is_still(&wanted.stat);
            return Ok(if is_refilled { Progress::Done } else { Progress::Overtaken });
        }
        change_entry(&begun, |begun| fs::File::create_new(begun))?;
    }
    for file in [staged, path] {
        change(file, || set_mode(file, OPEN_FILE))?;
    }
    change_entry(path, |path| copy_over(staged, path, wanted))?;
    set_attributes(path, wanted)?;
    change_entry(staged, |staged| fs::remove_file(staged))?;
    Ok(Progress::Done)
}

fn copy_over(staged: &Path, path: &Path, wanted: &Node) -> io::Result<()> {
    let mut from = held::beside(staged, sys::open_file)?;
    let mut to = sys::open_to_overwrite(path)?;
    let whole = 0..wanted.stat.size;
    let extents = match &wanted.body {
        Body::File { extents: Some(extents), .. } => extents,
        _ => std::slice::from_ref(&whole),
    };
    for extent in extents {
        from.seek(SeekFrom::Start(extent.start))?;
        to.seek(SeekFrom::Start(extent.start))?;
        io::copy(&mut (&mut from).take(extent.end - extent.start), &mut to)?;
    }
    to.set_len(whole.end)?;
    to.sync_data()
}

/// A staged directory comes with all that is in it. If one has been made here meanwhile, the later
/// steps move their entries into that.
fn open_directory(staged: Option<&Path>, path: &Path, wanted: &Node) -> Result<Progress> {
    let mut progress = Progress::Done;
    if is_missing(path) {
        if let Some(staged) = staged.filter(|staged| !is_missing(staged)) {
            change(path, || held::rename(staged, path))?;
            progress = Progress::MovedIn;
        } else {
            change_entry(path, |path| sys::private_folder().create(path))?;
        }
    }
    if !is_directory(path) {
        return Ok(Progress::Overtaken);
    }
    change(path, || set_mode(path, wanted.stat.mode | OPEN_DIRECTORY))?;
    Ok(progress)
}

fn retouch(path: &Path, step: &Step, wanted: &Node) -> Result<Progress> {
    let is_retouched = sys::stat(path).is_ok_and(|now| now.is_still(&wanted.stat));
    if !step.is_as_planned(path) && !is_retouched {
        return Ok(Progress::Overtaken);
    }
    set_attributes(path, wanted)?;
    Ok(Progress::Done)
}

/// Sets the times of files and the attributes of directories, and makes it all durable.
fn finish(steps: &[(&Path, &Step)], changed_folders: &HashSet<&Path>) -> Result<()> {
    // A file that is written over gets the present time, as from git, so that builds notice it.
    let now = FileTime::now();
    for (path, _) in steps.iter().filter(|(_, step)| step.writes_over_a_file()) {
        change_entry(path, |path| sys::set_times(path, now, now))?;
    }
    sync_folders(changed_folders)?;
    // Directories come last and from the bottom up, since a directory's mode may shut it.
    for (path, step) in steps.iter().rev() {
        if let Some(wanted) = &step.wanted
            && wanted.is_directory()
            && !matches!(step.action, Action::MoveFrom(_))
        {
            set_attributes(path, wanted)?;
        }
    }
    Ok(())
}

fn sync_folders(folders: &HashSet<&Path>) -> Result<()> {
    let syncs_all_at_once = folders.len() > FEW && sys::SYNCS_FILE_SYSTEMS;
    let mut synced_devices = BTreeSet::new();
    for folder in folders.iter().filter(|folder| fs::read_dir(folder).is_ok()) {
        if !syncs_all_at_once {
            disk::sync_folder(folder)?;
        } else if synced_devices.insert(sys::device(folder).at(folder)?) {
            change(folder, || sys::sync_file_system(folder))?;
        }
    }
    Ok(())
}

/// The owner goes before the mode, because changing it clears the set-id bits.
pub(super) fn set_attributes(path: &Path, node: &Node) -> Result<()> {
    let now = sys::stat(path).at(path)?;
    let is_link = now.file_type == FileType::Symlink;
    let modified = FileTime::from_unix_time(node.stat.modified.0, node.stat.modified.1);
    change_entry(path, |entry| {
        if now.owner != node.stat.owner {
            sys::set_owner(entry, node.stat.owner);
        }
        if !is_link && node.omission().is_none() {
            if now.mode & OPEN_FILE != OPEN_FILE {
                set_mode(path, now.mode | OPEN_FILE)?;
            }
            sys::set_xattrs(entry, &node.xattrs);
        }
        sys::set_times(entry, FileTime::now(), modified)?;
        if is_link { Ok(()) } else { set_mode(path, node.stat.mode) }
    })
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    held::itself(path, |entry| sys::set_mode(entry, mode))
}

fn is_directory(path: &Path) -> bool {
    sys::stat(path).is_ok_and(|stat| stat.is_directory())
}
