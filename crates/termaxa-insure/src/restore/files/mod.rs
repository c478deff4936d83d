//! The plan for files: which paths it concerns, what is there now, and the fate of each.

mod by_products;
mod hold_back;
mod overwritten;
mod present;
mod scope;
mod times;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::ancestry::Ancestry;
use super::compose::{History, compose};
use super::decide::{Decider, Fate};
use super::in_use::OpenFiles;
use super::merge::Merger;
use super::moves::{self, Move};
use super::report::shown;
use super::units::{self, Unit, UnitKind};
use super::{Edit, EditKind, Force, Leftover, Obstacle, Request, Restore, access};
use crate::Store;
use crate::error::Result;
use crate::objects::Objects;
use crate::stored::{Action, Node, Step, StoredPath};

/// What a restore does to files.
pub(super) struct FilePlan<'a> {
    project: &'a Path,
    /// Parents come first, and all that is below a directory comes straight after it.
    items: BTreeMap<PathBuf, Item>,
    units: Vec<Unit>,
    moves: Vec<Move>,
    /// The paths that somebody else changed while the commands ran.
    outside: Vec<PathBuf>,
}

/// One path of the plan.
struct Item {
    history: History,
    now: Option<Node>,
    /// The link or file that stands where one of its directories should be.
    blocker: Option<PathBuf>,
    fate: Fate,
}

impl<'a> FilePlan<'a> {
    /// Of the `live_databases`, which SQLite restores, only the modes are left to do.
    pub(super) fn new(
        request: &mut Request,
        live_databases: &[PathBuf],
        open_files: &OpenFiles,
        store: &'a Store,
        objects: &Objects<'_>,
    ) -> Result<Self> {
        let outside = scope::settle_owners(request);
        let earlier_names = scope::earlier_names(request);
        let mut histories = compose(&mut request.sources);
        let mut units = units::find(&histories, &store.project);
        units.retain(|unit| !live_databases.contains(&unit.top));
        let moves = moves::find(&histories);
        scope::keep_selected(&mut histories, &request.paths, earlier_names, &units, &moves);
        units.retain(|unit| !unit.members(&histories).is_empty());
        for unit in &mut units {
            if let Some(top) = histories.get(&unit.top) {
                unit.note_history(top);
            }
            scope::add_unchanged_members(unit, &mut histories, store, objects)?;
        }

        let items = histories.into_iter().map(|(path, history)| {
            (path, Item { history, now: None, blocker: None, fate: Fate::Nothing })
        });
        let mut plan =
            Self { project: &store.project, items: items.collect(), units, moves, outside };
        let moved_back = plan.move_back_what_has_no_copy();
        plan.bring_back_from_links(store);
        plan.read_the_present(&moved_back, store, objects)?;
        plan.decide(request.force, live_databases, objects)?;
        plan.check_units(request.force, open_files);
        if request.force == Force::Never
            && let Some(ended) = request.sources.iter().map(|source| source.during.end).max()
        {
            plan.keep_checkouts_in_use(ended);
        }
        plan.check_access(open_files);
        plan.excuse_by_products(&request.paths, store, objects);
        plan.freshen_replaced_files(store, objects)?;
        Ok(plan)
    }

    fn decide(
        &mut self,
        force: Force,
        live_databases: &[PathBuf],
        objects: &Objects<'_>,
    ) -> Result<()> {
        let mut decider = Decider { force, merger: Merger::new(objects.writer()?) };
        for (path, item) in &mut self.items {
            if matches!(item.fate, Fate::Nothing) {
                // Force would put the saved content back along with the mode.
                decider.force = if live_databases.contains(path) { Force::Never } else { force };
                item.fate = decider.decide(&item.history, item.now.as_ref());
            }
        }
        for unit in &self.units {
            for member in unit.members(&self.items) {
                let Some(item) = self.items.get_mut(&member) else { continue };
                if unit.is_volatile(&member) {
                    decider.force = Force::Always;
                    item.fate = decider.decide(&item.history, item.now.as_ref());
                }
            }
        }
        decider.merger.commit()
    }

    /// Leaves what is open in a running program, and what the user may not change.
    fn check_access(&mut self, open_files: &OpenFiles) {
        let mut ancestry = Ancestry::default();
        let mut is_writable = HashMap::new();
        for (path, item) in &mut self.items {
            let Fate::Change { action, .. } = &item.fate else { continue };
            let is_allowed = if matches!(action, Action::Retouch | Action::Refill) {
                access::may_set_attributes(path)
            } else {
                let first_to_make =
                    ancestry.first_gap(path).map_or(path.as_path(), |gap| gap.path());
                let directory = first_to_make.parent().unwrap_or(first_to_make);
                *is_writable.entry(directory).or_insert_with(|| access::may_write_in(directory))
            };
            let is_swapped = item.now.is_some() && *action != Action::Retouch;
            if is_swapped && let Some(process) = open_files.writer_of(path) {
                let why = if item.has_only_grown() {
                    Obstacle::GrowingLog
                } else {
                    Obstacle::InUse(process)
                };
                item.fate = Fate::Left(why);
            } else if !is_allowed {
                item.fate = Fate::Left(Obstacle::NotWritable);
            }
        }
        for (path, item) in &mut self.items {
            let has_grown_again =
                matches!(item.fate, Fate::Left(Obstacle::LaterWork | Obstacle::Unsure));
            if has_grown_again && item.has_only_grown() && open_files.writer_of(path).is_some() {
                item.fate = Fate::Left(Obstacle::GrowingLog);
            }
        }
    }

    /// Hands over the steps, and the lines that describe them.
    pub(super) fn add_to(mut self, restore: &mut Restore<'_>) {
        self.keep_directories_that_stay_filled();
        self.list_leftovers(&mut restore.leftovers);
        restore.remarks.extend(self.remark_on_files_gone_since());
        let mut listed_folder: Option<&Unit> = None;
        for (path, item) in std::mem::take(&mut self.items) {
            let kind = item.edit_kind();
            let what = item.shown(&path, self.project);
            let Fate::Change { action, wanted, .. } = item.fate else { continue };
            let unit = self.units.iter().find(|unit| unit.contains(&path));
            if let Some(unit) = unit
                && !restore.units.contains(unit)
            {
                restore.units.push(unit.clone());
            }
            // The many files of a repository or a data folder are one line.
            let folder = unit.filter(|unit| unit.kind != UnitKind::Sqlite);
            match folder {
                Some(_) if folder == listed_folder => {}
                Some(unit) if unit.top != path => {
                    let what = format!("{}/", shown(&unit.top, self.project));
                    restore.edits.push(Edit { kind: EditKind::Overwrite, what });
                }
                _ => restore.edits.push(Edit { kind, what }),
            }
            listed_folder = folder;
            let path = StoredPath::new(&path, self.project);
            restore.steps.push(Step { path, action, wanted, found: item.now });
        }
    }

    /// A rename cannot be told from a delete here, and it would have taken the edit along.
    fn remark_on_files_gone_since(&self) -> Option<String> {
        let mut gone = self.items.iter().filter(|(_, item)| item.comes_back_after_an_edit());
        let (path, _) = gone.next()?;
        let first = shown(path, self.project);
        let what = match gone.count() {
            0 => format!("{first} has"),
            more => format!("{first} and {more} more have"),
        };
        Some(format!("{what} been deleted or renamed since. A renamed copy keeps the edits"))
    }

    fn list_leftovers(&self, leftovers: &mut Vec<Leftover>) {
        let mut listed_units = Vec::new();
        for (path, item) in &self.items {
            let Some(why) = item.obstacle() else { continue };
            let what = match self.units.iter().find(|unit| unit.contains(path)) {
                Some(unit) if listed_units.contains(&unit) => continue,
                Some(unit) => {
                    listed_units.push(unit);
                    let slash = if unit.kind == UnitKind::Sqlite { "" } else { "/" };
                    format!("{}{slash}", shown(&unit.top, self.project))
                }
                None => item.shown(path, self.project),
            };
            leftovers.push(Leftover { what, why: why.clone() });
        }
        // A file that others changed too has its line among the edits, or as a conflict.
        let has_no_line = |path: &&PathBuf| {
            self.items.get(*path).is_none_or(|item| matches!(item.fate, Fate::Nothing))
        };
        for path in self.outside.iter().filter(has_no_line) {
            leftovers.push(Leftover { what: shown(path, self.project), why: Obstacle::Outside });
        }
    }
}

impl Item {
    fn is_changed(&self) -> bool {
        matches!(self.fate, Fate::Change { .. })
    }

    /// Whether the commands only edited it, and something else has taken it away since.
    fn comes_back_after_an_edit(&self) -> bool {
        let before = self.history.before().and_then(Node::content);
        let after = self.history.after().and_then(Node::content);
        let is_edited = before.zip(after).is_some_and(|(before, after)| before != after);
        is_edited && self.now.is_none() && self.is_changed()
    }

    fn action(&self) -> Option<&Action> {
        if let Fate::Change { action, .. } = &self.fate { Some(action) } else { None }
    }

    /// Why it is not restored, if it should have been.
    fn failure(&self) -> Option<&Obstacle> {
        self.obstacle().filter(|why| why.is_a_failure())
    }

    /// Why it does not go all the way back.
    fn obstacle(&self) -> Option<&Obstacle> {
        match &self.fate {
            Fate::Left(why) => Some(why),
            Fate::Change { stopped_by, .. } => stopped_by.as_ref(),
            Fate::Nothing => None,
        }
    }

    /// Whether it is the same file as before, and longer at each look.
    fn has_only_grown(&self) -> bool {
        let (Some(after), Some(now)) = (self.history.after(), &self.now) else { return false };
        let grew = |from: &Node, to: &Node| {
            from.stat.inode == to.stat.inode && from.stat.size <= to.stat.size
        };
        let grew_meanwhile = self
            .history
            .before()
            .is_none_or(|before| grew(before, after) && before.stat.size < after.stat.size);
        grew_meanwhile && grew(after, now)
    }

    fn edit_kind(&self) -> EditKind {
        match &self.fate {
            Fate::Change { action: Action::Remove, .. } => EditKind::Remove,
            Fate::Change { action: Action::Retouch, .. } => EditKind::Attributes,
            Fate::Change { action: Action::MoveFrom(_), .. } => EditKind::MoveBack,
            Fate::Change { is_merged: true, .. } => EditKind::Merge,
            _ if self.now.is_none() => EditKind::BringBack,
            _ => EditKind::Overwrite,
        }
    }

    fn shown(&self, path: &Path, project: &Path) -> String {
        let is_directory =
            self.history.before().or(self.now.as_ref()).is_some_and(Node::is_directory);
        format!("{}{}", shown(path, project), if is_directory { "/" } else { "" })
    }
}
