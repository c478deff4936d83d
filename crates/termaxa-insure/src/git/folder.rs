//! What a repository's own folder holds besides git's bookkeeping: settings, hooks, sparse
//! patterns, and what other tools keep there.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use termaxa_preview::repo::Repository;

use crate::stored::FileType;
use crate::stored::git::{GitFile, GitFiles};
use crate::sys;

/// Git's bookkeeping, and the bulky caches of its extensions, by how their names start.
const BOOKKEEPING: [&str; 29] = [
    "annex",
    "branches",
    "commondir",
    "filter-repo",
    "fsmonitor",
    "gc.",
    "gitdir",
    "index",
    "lfs",
    "locked",
    "logs",
    "lost-found",
    "modules",
    "next-index",
    "objects",
    "packed-refs",
    "rebase-",
    "ref_migration",
    "refs",
    "reftable",
    "remotes",
    "rr-cache",
    "sequencer",
    "shallow",
    "sharedindex",
    "subtree-cache",
    "svn",
    "tmp",
    "worktrees",
];
/// The main work tree keeps these in the shared folder, where they are not a linked one's.
const PER_WORK_TREE: [&str; 2] = ["config.worktree", "info/sparse-checkout"];

const SET_UP: Allowance = Allowance { entries: 500, bytes: 4 << 20 };
const OTHER_TOOLS: Allowance = Allowance { entries: 50, bytes: 256 << 10 };

/// How much more may be read.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) entries: usize,
    pub(super) bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It is compared and restored key by key.
    Settings,
    /// It is how the user has set git up, so any change to it counts.
    SetUp,
    /// Its tool writes it at any time, so only its wholesale removal counts.
    OtherTool,
}

pub(super) fn role(path: &str) -> Role {
    match top_name(path) {
        "config" | "config.worktree" => Role::Settings,
        "hooks" | "info" | "git-crypt" => Role::SetUp,
        _ => Role::OtherTool,
    }
}

/// A path from the shared folder, less the `worktrees/NAME/` of a linked work tree.
pub(super) fn own_name(path: &str) -> &str {
    let linked = path.strip_prefix("worktrees/").and_then(|rest| rest.split_once('/'));
    linked.map_or(path, |(_, name)| name)
}

fn top_name(path: &str) -> &str {
    own_name(path).split('/').next().unwrap_or_default()
}

/// The path of the entry directly in the git folder that is, or holds, `path`.
pub(super) fn top_of(path: &str) -> &str {
    &path[..path.len() - own_name(path).len() + top_name(path).len()]
}

/// All that is worth keeping, by its path from the shared folder.
pub(super) fn capture(repository: &Repository) -> GitFiles {
    let shared = repository.common_dir();
    let mut files = GitFiles::new();
    add_git_folder(shared, "", &mut files);
    if let Some(name) = super::work_trees::name_of(repository) {
        files.retain(|path, _| !PER_WORK_TREE.contains(&path.as_str()));
        add_git_folder(shared, &format!("worktrees/{name}/"), &mut files);
    }
    files
}

fn add_git_folder(shared: &Path, prefix: &str, files: &mut GitFiles) {
    for name in names_in(&shared.join(prefix)) {
        if is_bookkeeping(&name) {
            continue;
        }
        let path = format!("{prefix}{name}");
        let is_other_tools = role(&path) == Role::OtherTool;
        let mut allowance = if is_other_tools { OTHER_TOOLS } else { SET_UP };
        let mut found = GitFiles::new();
        let is_whole = add_tree(shared, &path, &mut allowance, &mut found);
        // Half of a tool's data would do it more harm than none.
        if is_whole || !is_other_tools {
            files.append(&mut found);
        }
    }
    // `git update-server-info` writes this one.
    files.remove("info/refs");
}

fn is_bookkeeping(name: &str) -> bool {
    // Such as `HEAD`, `ORIG_HEAD` and `COMMIT_EDITMSG`.
    let is_in_capitals = name.starts_with(|first: char| first.is_ascii_uppercase());
    is_in_capitals || name.starts_with('.') || BOOKKEEPING.iter().any(|it| name.starts_with(it))
}

/// Adds `path` and all below it, and says whether everything could be read.
pub(super) fn add_tree(
    base: &Path,
    path: &str,
    allowance: &mut Allowance,
    files: &mut GitFiles,
) -> bool {
    if path.ends_with(".lock") || path.ends_with(".sample") {
        return true;
    }
    if allowance.entries == 0 {
        return false;
    }
    let Some(file) = read_within(&base.join(path), allowance.bytes) else { return true };
    allowance.entries -= 1;
    let mut is_whole = file != GitFile::NotRead;
    if let GitFile::File { content, .. } = &file {
        allowance.bytes = allowance.bytes.saturating_sub(content.len() as u64);
    }
    if file == GitFile::Folder {
        for name in names_in(&base.join(path)) {
            is_whole &= add_tree(base, &format!("{path}/{name}"), allowance, files);
        }
    }
    files.insert(path.to_owned(), file);
    is_whole
}

pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}

/// What is at `path`, if anything is.
pub(super) fn read(path: &Path) -> Option<GitFile> {
    read_within(path, SET_UP.bytes)
}

fn read_within(path: &Path, bytes: u64) -> Option<GitFile> {
    let stat = sys::stat(path).ok()?;
    let read = match stat.file_type {
        FileType::Directory => Some(GitFile::Folder),
        FileType::File if stat.size <= bytes => {
            fs::read(path).ok().map(|content| GitFile::File { content, mode: stat.mode })
        }
        FileType::Symlink => {
            let target = fs::read_link(path).ok()?.into_os_string();
            target.into_string().ok().map(GitFile::Link)
        }
        _ => None,
    };
    Some(read.unwrap_or(GitFile::NotRead))
}

/// Makes `path` hold `wanted`, or nothing. A folder goes only if it is empty.
pub(super) fn write(path: &Path, wanted: Option<&GitFile>) -> io::Result<()> {
    let found = read_within(path, 0);
    let is_folder = found == Some(GitFile::Folder);
    if is_folder && (wanted == Some(&GitFile::Folder) || fs::remove_dir(path).is_err()) {
        return Ok(());
    }
    let parent = path.parent().unwrap_or(path);
    if let Some(GitFile::File { content, mode }) = wanted {
        fs::create_dir_all(parent)?;
        let mut draft = tempfile::NamedTempFile::new_in(parent)?;
        draft.write_all(content)?;
        sys::set_mode(draft.path(), *mode)?;
        draft.persist(path)?;
        return Ok(());
    }
    if found.is_some() && !is_folder {
        sys::remove_leaf(path)?;
    }
    match wanted {
        Some(GitFile::Folder) => fs::create_dir_all(path),
        Some(GitFile::Link(target)) => {
            fs::create_dir_all(parent)?;
            let to_directory = parent.join(target).is_dir();
            sys::symlink(Path::new(target), path, to_directory)
        }
        _ => Ok(()),
    }
}
