//! Before a command: noting each repository's state, and saving the objects that it is known to lose.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use termaxa_preview::repo::Repository;
use termaxa_preview::{GitLoss, Impact};

use super::packs::{self, Losses};
use super::subject::{self, BRANCHES, TRACKING};
use super::{PlainIndexes, Result, state, wording, work_trees};
use crate::Store;
use crate::part::Context;
use crate::stored::git::{
    Foreseen, GitFormat, GitPart, GitRecord, GitState, HeadFate, Refs, RemoteTips, Rest,
};
use crate::stored::{StoredPath, Time};

/// Submodules can be made to hold each other through links, so the search for them ends here.
const MOST_REPOSITORIES: usize = 500;

/// A repository that a command may change.
pub(super) struct Concerned<'a> {
    pub(super) repository: Repository,
    pub(super) losses: Vec<&'a GitLoss>,
    only_fetches: bool,
    /// The commit that its index matches, if that index is known to be plain.
    plain_at: Option<String>,
}

/// A repository's state before a command, not yet in a store.
pub(crate) struct Reading {
    pub(crate) location: PathBuf,
    pub(crate) record: GitRecord,
    /// Whether the command is known to lose something here.
    pub(crate) targeted: bool,
    /// Whether some of that could not be packed.
    pub(crate) incomplete: bool,
    pub(crate) pack: Option<File>,
    pub(crate) index_stamp: Option<u64>,
    pub(crate) has_plain_index: bool,
}

/// Saves what [`read`] finds. Returns the parts, and their notes for the user.
pub(crate) fn take(
    impact: &Impact,
    checkpoints: &[&Path],
    store: &Store,
    context: &Context<'_>,
) -> crate::Result<(Vec<GitPart>, Vec<String>)> {
    let plain = PlainIndexes::load(&store.plain_indexes());
    let (readings, notes) = read(impact, checkpoints, &plain, context.project, context.deadline)?;
    plain.replace(&readings, &store.plain_indexes());
    let mut parts = Vec::new();
    for reading in readings {
        parts.push(reading.store(context)?);
    }
    Ok((parts, notes))
}

/// Reads the state of each repository that `impact` names, of each checkpointed work tree, and of
/// the submodules and work trees in those.
///
/// If git fails, that is an error only where the backup has no files to hold either.
pub(crate) fn read(
    impact: &Impact,
    checkpoints: &[&Path],
    plain: &PlainIndexes,
    project: &Path,
    deadline: Instant,
) -> Result<(Vec<Reading>, Vec<String>)> {
    let has_files = !checkpoints.is_empty() || !impact.paths.is_empty();
    let started = Time::now();
    let mut readings = Vec::new();
    let mut notes = Vec::new();
    for concerned in concerned(impact, checkpoints, plain) {
        let repository = &concerned.repository;
        let targeted = !concerned.losses.is_empty();
        let place = wording::place(repository.root(), project);
        let mut record = match concerned.record(project) {
            Ok(record) => record,
            Err(error) if targeted && !has_files => return Err(error),
            Err(error) => {
                notes.push(format!("{place}git's state was not saved: {error}"));
                continue;
            }
        };
        let mut incomplete = false;
        let pack = match concerned.pack(&mut record, deadline) {
            Ok(pack) => pack,
            Err(error) if !has_files => return Err(error),
            Err(error) => {
                notes.push(format!("{place}what git loses was not saved: {error}"));
                incomplete = true;
                None
            }
        };
        readings.push(Reading {
            location: repository.location().to_owned(),
            index_stamp: state::index_stamp(repository, started),
            has_plain_index: record.before.holds_nothing_of_index() && !concerned.has_submodules(),
            record,
            targeted,
            incomplete,
            pack,
        });
    }
    Ok((readings, notes))
}

impl Reading {
    pub(crate) fn store(self, context: &Context<'_>) -> crate::Result<GitPart> {
        let pack = self.pack.map(|pack| packs::store(pack, context.writer)).transpose()?;
        Ok(GitPart {
            root: context.writer.value(&StoredPath::new(&self.location, context.project))?,
            state: context.writer.value(&self.record)?,
            targeted: self.targeted,
            format: GitFormat::Packed,
            packs: Vec::from_iter(pack),
            incomplete: self.incomplete,
            supplied: false,
            index_stamp: self.index_stamp,
        })
    }
}

pub(super) fn concerned<'a>(
    impact: &'a Impact,
    checkpoints: &[&Path],
    plain: &PlainIndexes,
) -> Vec<Concerned<'a>> {
    let mut all = Vec::new();
    for watched in &impact.repositories {
        let mut repository = Repository::open(&watched.location);
        if let Some(work_tree) = &watched.work_tree {
            repository = repository.and_then(|found| found.with_work_tree(work_tree));
        }
        let Some(repository) = repository else { continue };
        let own = impact.git.iter().filter(|git| git.location == watched.location);
        let losses = own.map(|git| &git.loss).collect();
        // Whatever else is in the command may also change the repository.
        let only_fetches = watched.only_fetches && checkpoints.is_empty();
        let plain_at = plain.commit_of(&repository);
        all.push(Concerned { repository, losses, only_fetches, plain_at });
    }
    let mut pending: Vec<_> = checkpoints.iter().filter_map(|top| Repository::at(top)).collect();
    while all.len() < MOST_REPOSITORIES
        && let Some(repository) = pending.pop()
    {
        let position = all.iter().position(|it| it.repository.git_dir() == repository.git_dir());
        let position = position.unwrap_or(all.len());
        if position == all.len() {
            let plain_at = plain.commit_of(&repository);
            all.push(Concerned { repository, losses: Vec::new(), only_fetches: false, plain_at });
        }
        let mut inner = all[position].inner_repositories();
        inner.retain(|new| all.iter().all(|it| it.repository.git_dir() != new.git_dir()));
        pending.append(&mut inner);
    }
    all
}

impl Concerned<'_> {
    /// The submodules and linked work trees whose files a checkpoint of this one holds.
    fn inner_repositories(&self) -> Vec<Repository> {
        let mut inner = Vec::new();
        if self.has_submodules() {
            inner = self.repository.submodules();
        }
        for (_, top) in self.repository.linked_work_trees() {
            if top.starts_with(self.repository.root()) {
                inner.extend(Repository::at(&top));
            }
        }
        inner
    }

    fn has_submodules(&self) -> bool {
        self.plain_at.is_none() && self.repository.lists_submodules()
    }

    pub(super) fn record(&self, project: &Path) -> Result<GitRecord> {
        let state = GitState::capture_knowing(&self.repository, self.plain_at.as_deref())?;
        let mut record = GitRecord::of(state, &self.repository, project);
        record.foreseen.only_fetches = self.only_fetches;
        Ok(record)
    }

    /// Notes in `record` what the command is known to do, and packs what that loses.
    ///
    /// This cannot wait for the command's end, which may never be reported, and by which time the
    /// same command may have had git collect the objects.
    pub(super) fn pack(&self, record: &mut GitRecord, deadline: Instant) -> Result<Option<File>> {
        let mut losses = Losses::default();
        let mut surviving = Refs::new();
        if !self.losses.is_empty() {
            surviving.clone_from(&record.before.refs);
        }
        for loss in &self.losses {
            self.foresee(loss, record, &mut losses, deadline)?;
        }
        surviving.retain(|name, _| !record.foreseen.may_move(name));
        losses.keep_refs(&surviving);
        let pack = losses.pack(&self.repository, deadline)?;
        record.saved = losses.all_tips();
        Ok(pack)
    }

    fn foresee(
        &self,
        loss: &GitLoss,
        record: &mut GitRecord,
        losses: &mut Losses,
        deadline: Instant,
    ) -> Result<()> {
        let repository = &self.repository;
        let GitRecord { before, foreseen, .. } = record;
        match loss {
            GitLoss::Edits { files, commits, ends_at, .. } => {
                for edit in files {
                    if let Some(difference) = before.staged.get(&edit.spelt) {
                        losses.tips.extend(subject::blobs(&difference.staged));
                    }
                    foreseen.edits.push(edit.spelt.clone());
                }
                foreseen.expect_head(ends_at.clone().map_or(HeadFate::Moves, HeadFate::EndsAt));
                if commits.count > 0 || commits.stopped {
                    foreseen.refs.extend(before.head.branch.clone());
                    losses.tips.extend(before.head.commit.clone());
                    losses.kept.extend(ends_at.clone());
                }
            }
            GitLoss::Stashes { stashes, .. } => {
                losses.tips.extend(stashes.iter().map(|stash| stash.id.clone()));
            }
            GitLoss::Refs { refs, .. } => {
                foreseen.refs.extend(refs.iter().map(|lost| lost.name.clone()));
                losses.tips.extend(refs.iter().map(|lost| lost.tip.clone()));
            }
            GitLoss::History { what, head, .. } => {
                foreseen.expect_head(HeadFate::Moves);
                foreseen.refs.insert(head.name.clone());
                losses.tips.insert(head.tip.clone());
                // An amended commit keeps its parent, unless the command also does something else.
                if what == "commit" && self.losses.len() == 1 {
                    losses.kept.extend(repository.resolve("HEAD^")?);
                }
            }
            GitLoss::WorkTree { name, .. } => {
                if let Rest::Details(details) = &mut before.rest
                    && let Some(entry) = work_trees::read_whole(repository, name)
                {
                    losses.tips.extend(entry.objects.iter().cloned());
                    details.work_trees.insert(name.clone(), entry);
                }
            }
            GitLoss::Remote { remote, refs, asked, .. } => {
                let mut tips = RemoteTips::as_previewed(remote, refs);
                if !asked {
                    tips.refresh(repository, deadline)?;
                }
                losses.on_remotes.entry(remote.clone()).or_default().extend(tips.tips.clone());
                foreseen.remotes.push(tips);
            }
            _ => {}
        }
        Ok(())
    }
}

impl GitRecord {
    /// A repository's state, with nothing known of any command.
    pub(super) fn of(before: GitState, repository: &Repository, project: &Path) -> Self {
        Self {
            work_tree: repository.work_tree().map(|top| StoredPath::new(top, project)),
            before,
            foreseen: Foreseen::default(),
            saved: Default::default(),
            changes: None,
        }
    }
}

impl Foreseen {
    fn expect_head(&mut self, fate: HeadFate) {
        let is_first = self.head == HeadFate::Unforeseen;
        self.head = if is_first || self.head == fate { fate } else { HeadFate::Moves };
    }

    /// Whether the command deletes or moves a ref, as a push does to the ref that tracks its branch.
    fn may_move(&self, name: &str) -> bool {
        if self.refs.contains(name) {
            return true;
        }
        let tracked = name.strip_prefix(TRACKING).and_then(|rest| rest.split_once('/'));
        let Some((_, branch)) = tracked else { return false };
        self.remotes.iter().any(|remote| remote.tips.contains_key(&format!("{BRANCHES}{branch}")))
    }
}
