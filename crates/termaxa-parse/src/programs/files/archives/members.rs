//! Which files unpacking an archive replaces.

use super::listing::list;
use crate::programs::words::{base_name, place_of, unglob};
use crate::reader::Reader;
use crate::text::matches_wildcard;
use crate::{Place, Word};

/// How an archive is to be unpacked.
pub(super) struct Unpacking {
    pub(super) directory: Word,
    /// The names or patterns of the members that are asked for. An empty list means all.
    pub(super) wanted: Vec<Word>,
    /// How many leading directories each name loses.
    pub(super) stripped_levels: usize,
    /// Each name loses all of its directories.
    pub(super) flattens: bool,
    pub(super) keeps_old_files: bool,
    /// A name may lead out of the directory, by a leading `/` or by `..`.
    pub(super) trusts_names: bool,
}

impl Unpacking {
    pub(super) fn new(directory: Option<&Word>) -> Self {
        Self {
            directory: directory.cloned().unwrap_or_else(|| Word::new(".")),
            wanted: Vec::new(),
            stripped_levels: 0,
            flattens: false,
            keeps_old_files: false,
            trusts_names: false,
        }
    }

    /// Reports each file that is written, and says whether the archive could be listed.
    pub(super) fn report_listed(&self, reader: &mut Reader<'_>, archive: &Word) -> bool {
        let place = place_of(reader, &self.directory);
        let has_nothing_to_lose = matches!(place, Place::Temp | Place::Rebuildable)
            || !reader.is_directory(&self.directory);
        if has_nothing_to_lose && !self.trusts_names {
            return false;
        }
        let Some(members) = list(reader, archive) else { return false };
        let is_checkpointed = matches!(place, Place::Project | Place::WholeProject);
        for member in self.chosen_from(&members) {
            let Some(path) = self.destination_of(member) else { continue };
            let is_new = reader.own_entry(&path).is_none();
            // In the project, the checkpoint covers the ordinary files that are only added.
            let is_covered = is_new && is_checkpointed && place_of(reader, &path) == Place::Project;
            if !is_covered && (is_new || !self.keeps_old_files) {
                reader.write(&path, None);
            }
        }
        if is_checkpointed {
            reader.edit_within(&self.directory);
        }
        true
    }

    /// Reports a change to the directory, and to the members that are asked for by name.
    pub(super) fn report_unlisted(&self, reader: &mut Reader<'_>) {
        reader.make_directory(&self.directory);
        reader.edit_within(&self.directory);
        if self.keeps_old_files {
            return;
        }
        for member in &self.wanted {
            let is_pattern = unglob(member).text() != member.text();
            if !is_pattern
                && let Some(path) = self.destination_of(member.text())
                && reader.entry(&path).is_some()
            {
                reader.write(&path, None);
            }
        }
    }

    fn chosen_from<'a>(&self, members: &'a [String]) -> Vec<&'a str> {
        // A name that matches nothing may be the value of an unknown option, and narrow nothing.
        let are_all_found =
            self.wanted.iter().all(|name| members.iter().any(|member| selects(name, member)));
        let takes_all = self.wanted.is_empty() || !are_all_found;
        let mut chosen = Vec::new();
        for member in members {
            if takes_all || self.wanted.iter().any(|name| selects(name, member)) {
                chosen.push(member.as_str());
            }
        }
        chosen
    }

    /// Where a member lands, unless nothing is left of its name.
    fn destination_of(&self, member: &str) -> Option<Word> {
        if self.flattens {
            return Some(self.directory.join(base_name(&Word::new(member))));
        }
        if self.trusts_names && self.stripped_levels == 0 {
            let is_absolute = member.starts_with('/');
            return Some(if is_absolute { Word::new(member) } else { self.directory.join(member) });
        }
        // Archivers drop a leading `/`, and none follows a `..` unless it is told to.
        let names = member.split('/').filter(|name| !name.is_empty()).skip(self.stripped_levels);
        let names: Vec<_> = names.filter(|name| !matches!(*name, "." | "..")).collect();
        if names.is_empty() { None } else { Some(self.directory.join(&names.join("/"))) }
    }
}

/// Whether a name on the command line stands for this member, or for a directory that holds it.
fn selects(name: &Word, member: &str) -> bool {
    let name = name.text().trim_end_matches('/');
    matches_wildcard(name, member) || matches_wildcard(&format!("{name}/*"), member)
}
