//! What a tool does to files: to those that it names, and perhaps to others.

use std::path::Path;

use termaxa_parse::{FileUse, ToolAction};

use super::{BROWSERS, Clues, Provider};
use crate::agents::tool::arguments::{Argument, Role};
use crate::agents::tool::name::Verb;
use crate::agents::tool::paths::without_file_scheme;

const FILES: &str = "file files directory directories dir folder path fs filesystem notebook";
const FOLDERS: &str = "directory directories dir folder mkdir";
/// What a tool may delete from a file, and leave the file there.
const PARTS_OF_FILES: &str = "line lines cell cells symbol text block row rows column columns \
    range page pages sheet worksheet paragraph section import imports";
/// A longer attachment is the content itself.
const MOST_PATH_BYTES: usize = 256;

impl Clues {
    pub(super) fn file_actions(&self) -> Vec<ToolAction> {
        if let Some(transfer) = self.transfer() {
            return vec![transfer];
        }
        let has_output = self.all(Role::Output).any(|output| self.path_in(output).is_some());
        let mut actions = Vec::new();
        for argument in &self.arguments {
            let file_use = match argument.role {
                Role::Output => Some(FileUse::Write),
                Role::Attachment => Some(FileUse::Read),
                Role::LocalPath | Role::Path if self.works_elsewhere() => {
                    self.use_beside_a_service(argument)
                }
                Role::LocalPath | Role::Path if has_output => Some(FileUse::Read),
                Role::LocalPath | Role::Path => Some(self.use_of_paths()),
                Role::Destination if self.verb == Some(Verb::Write) => Some(FileUse::Write),
                _ => None,
            };
            if let Some(file_use) = file_use
                && let Some(path) = self.path_in(argument)
            {
                actions.push(ToolAction::File(file_use, path));
            }
        }
        actions
    }

    fn transfer(&self) -> Option<ToolAction> {
        if self.works_elsewhere() {
            return None;
        }
        let from = self.path_in(self.all(Role::Source).chain(self.all(Role::Path)).next()?)?;
        let to = without_file_scheme(self.first(Role::Destination)?);
        match self.verb {
            Some(Verb::Move) if !self.name.has(PARTS_OF_FILES) => Some(ToolAction::Move(from, to)),
            Some(Verb::Copy) if !self.name.has(PARTS_OF_FILES) => Some(ToolAction::Copy(from, to)),
            _ => None,
        }
    }

    /// A tool that works on a service touches a local file only to upload or to download it.
    fn use_beside_a_service(&self, argument: &Argument) -> Option<FileUse> {
        let is_local = argument.role == Role::LocalPath;
        if is_local && self.name.has("download export save get fetch pull") {
            Some(FileUse::Write)
        } else if is_local || self.verb == Some(Verb::Send) {
            Some(FileUse::Read)
        } else {
            None
        }
    }

    fn use_of_paths(&self) -> FileUse {
        let is_about_a_part = self.name.has(PARTS_OF_FILES);
        match self.verb {
            Some(Verb::List) => FileUse::List,
            Some(Verb::Create) if self.name.has(FOLDERS) => FileUse::MakeDirectory,
            Some(Verb::Create | Verb::Write | Verb::Destroy) if is_about_a_part => FileUse::Edit,
            Some(Verb::Create) if self.has_content || self.name.has(FILES) => FileUse::Write,
            Some(Verb::Write) => FileUse::Write,
            Some(Verb::Edit) => FileUse::Edit,
            Some(Verb::Destroy) if self.name.has("clear empty truncate reset discard") => {
                FileUse::Write
            }
            Some(Verb::Destroy) if self.deletes_its_paths() => FileUse::Delete,
            Some(Verb::Change) | None if self.has_content => FileUse::Write,
            _ if self.name.has("screenshot") => FileUse::Write,
            _ => FileUse::Read,
        }
    }

    /// In `delete_branch(path, name)` the path only says where the branch is.
    fn deletes_its_paths(&self) -> bool {
        self.name.has(FILES) || self.all(Role::Identifier).next().is_none()
    }

    /// The path in an argument, unless it seems to be a route, a URL or a plain word.
    fn path_in(&self, argument: &Argument) -> Option<String> {
        let path = without_file_scheme(&argument.value);
        if path.is_empty() || path.contains("://") || path.contains('\n') {
            return None;
        }
        let last_name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        let looks_like_a_file =
            last_name.contains('.') || path.starts_with('~') || path.contains("/.");
        let is_said_to_be_one = argument.key.contains("file")
            || argument.key.contains("dir")
            || argument.role == Role::LocalPath
            || (argument.role == Role::Attachment
                && path.starts_with('/')
                && path.len() < MOST_PATH_BYTES)
            || (argument.role != Role::Output && self.name.mentions(FILES));
        if looks_like_a_file || is_said_to_be_one { Some(path) } else { None }
    }

    /// The arguments that may say where the tool works, and that are not plainly paths.
    pub(super) fn possible_directories(&self) -> Vec<ToolAction> {
        let mut actions = Vec::new();
        for argument in &self.arguments {
            let may_be_one = match argument.role {
                Role::Directory => argument.is_nested,
                Role::Path => self.path_in(argument).is_none(),
                _ => false,
            };
            if may_be_one && !argument.value.is_empty() && !argument.value.contains("://") {
                actions.push(ToolAction::File(FileUse::List, argument.value.clone()));
            }
        }
        actions
    }

    /// A unified diff is not read in full, since it can change files that its headers do not name.
    pub(super) fn has_patch_envelope(&self) -> bool {
        self.all(Role::Patch).chain(self.all(Role::Keys)).any(|text| is_envelope(&text.value))
    }

    pub(super) fn patches(&self) -> Vec<ToolAction> {
        // Other tools are given a diff to review or to explain.
        let is_applied =
            self.name.has("apply") || matches!(self.verb, Some(Verb::Edit | Verb::Write));
        let applies_diffs = is_applied && !self.only_looks() && !self.works_elsewhere();
        let mut actions = Vec::new();
        for argument in self.all(Role::Patch).chain(self.all(Role::Keys)) {
            let is_diff = argument.role == Role::Patch && is_unified_diff(&argument.value);
            if is_envelope(&argument.value) || (is_diff && applies_diffs) {
                actions.push(ToolAction::Patch(argument.value.clone()));
            }
        }
        actions
    }

    pub(super) fn may_write_unnamed_files(&self, actions: &[ToolAction]) -> bool {
        let stays_away = self.works_elsewhere() || self.name.mentions(BROWSERS);
        if stays_away || self.only_looks() || self.verb == Some(Verb::Send) {
            return false;
        }
        // An agent has many tools that only talk, and their names have no verb of ours.
        if self.provider == Provider::Agent && self.verb.is_none() {
            return false;
        }
        actions.is_empty() || !actions.iter().all(is_an_exact_change)
    }
}

fn is_envelope(text: &str) -> bool {
    text.starts_with("*** Begin Patch")
}

fn is_unified_diff(text: &str) -> bool {
    text.contains("\n+++ ") || text.contains("\nrename to ")
}

/// A server may take a relative path from a folder of its own, so only a full one is exact.
fn is_an_exact_change(action: &ToolAction) -> bool {
    match action {
        ToolAction::File(FileUse::List | FileUse::Read, _) => false,
        ToolAction::File(_, path) | ToolAction::Move(_, path) | ToolAction::Copy(_, path) => {
            Path::new(path).has_root()
        }
        _ => false,
    }
}
