//! Taking a backup: data first, and the manifest last.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use termaxa_parse::{FileOp, Place};
use termaxa_preview::{Budget, Extent, Impact, PathImpact, Recoverability};

use crate::error::Result;
use crate::head::Head;
use crate::objects::{Blob, Objects};
use crate::stored::{Intent, NAMED, Node, Reach, Root, Snapshot, StoredPath, Totals};
use crate::tree::Scan;
use crate::{Backup, BackupId, NotSaved, Omission, Origin, Progress, Store, parallel, part, sys};

/// A command longer than this is cut short in its manifest.
const COMMAND_CHARACTERS: usize = 2000;

/// Who is about to run what.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Occasion<'a> {
    /// The command. It is stored as given, so redact it first.
    pub command: &'a str,
    /// The agent's session.
    pub session: Option<&'a str>,
    /// What [`Store::finish`] will be given for this call. It need not be unique.
    pub call: Option<&'a str>,
    /// Whether a person has yet to agree, so that the command may never run.
    pub asked: bool,
}

impl<'a> Occasion<'a> {
    /// A command with no session and no call, which is sure to run.
    pub fn new(command: &'a str) -> Self {
        Self { command, ..Self::default() }
    }
}

/// What to save.
#[derive(Default)]
pub(crate) struct SavePlan<'a> {
    pub(crate) checkpoints: Vec<&'a Path>,
    pub(crate) targets: Vec<(&'a Path, Reach, Intent)>,
    /// Targets that the preview found too large.
    pub(crate) refused: Vec<&'a Path>,
    /// Whether a supplier has more than files to give.
    pub(crate) has_parts: bool,
}

impl Store {
    /// Saves what `impact` says that a command would change, or returns `None` if that is nothing.
    ///
    /// Call it before every command that changes anything, even with an empty impact: the first such
    /// call after [`Store::set_ripcord`] takes that point's snapshot. What does not fit the budget is
    /// no error: see [`Backup::covers_targets`] and [`Backup::not_saved`].
    pub fn insure(
        &self,
        impact: &Impact,
        occasion: &Occasion<'_>,
        budget: &Budget,
    ) -> Result<Option<Backup>> {
        let (point, backup) = match &self.remote {
            Some(remote) => self.take_supplied(remote, occasion, budget)?,
            None => (
                self.before_change(occasion.session, crate::ripcord::irreversible(impact), budget),
                self.take(
                    &SavePlan::of(impact),
                    impact,
                    Origin::Command,
                    occasion,
                    budget,
                    &|_| {},
                )?,
            ),
        };
        if let Some((backup, call)) = backup.as_ref().zip(occasion.call) {
            self.await_call(call, backup.id)?;
        }
        point?;
        Ok(backup)
    }

    /// Checkpoints the project for no command, so that the first real checkpoint is quick.
    pub fn baseline(
        &self,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        self.checkpoint(Origin::Baseline, &Occasion::new("termaxa init"), budget, progress)
    }

    pub(crate) fn checkpoint(
        &self,
        origin: Origin,
        occasion: &Occasion<'_>,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        let order = SavePlan { checkpoints: vec![&self.project], ..SavePlan::default() };
        self.take(&order, &Impact::default(), origin, occasion, budget, progress)
    }

    pub(crate) fn take(
        &self,
        order: &SavePlan<'_>,
        impact: &Impact,
        origin: Origin,
        occasion: &Occasion<'_>,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        let roots = order.roots(self);
        let has_news = order.has_parts || order.refused.iter().any(|path| !self.confines(path));
        if roots.is_empty() && !has_news && !part::is_called_for(impact) {
            return Ok(None);
        }
        let objects = self.objects(budget.deadline)?;
        let id = BackupId::next(&self.folder, budget.deadline)?;
        let checkpoints = roots.iter().filter(|(_, reach)| **reach == Reach::Checkpoint);
        let checkpoints: Vec<_> = checkpoints.map(|(path, _)| path.as_path()).collect();

        let (mut head, writer) = (Head::load(self)?, objects.writer()?);
        let requests = roots
            .iter()
            .map(|(path, reach)| head.request(path.clone(), *reach, None, self, &objects));
        let requests = requests.collect::<Result<Vec<_>>>()?;
        let targets: HashSet<_> = order.targets.iter().map(|(path, ..)| *path).collect();
        let scan =
            Scan { targets: targets.clone(), progress, ..Scan::new(self, &writer, Some(budget)) };
        let context = part::Context {
            id,
            project: &self.project,
            writer: &writer,
            deadline: budget.deadline,
        };
        let (roots, parts) = match &self.remote {
            Some(remote) if order.has_parts => (scan.run(&requests), remote.parts(&context)),
            Some(_) => (scan.run(&requests), Ok(Default::default())),
            None => Scan::pooled(&requests, || {
                parallel::join(
                    || scan.run(&requests),
                    || part::take(impact, &checkpoints, &context),
                )
            }),
        };
        let spot =
            |&(path, _, intent): &(&Path, _, _)| (StoredPath::new(path, &self.project), intent);
        let (mut roots, (parts, notes)) = (roots?, parts?);
        let histories = match self.remote {
            // Finding them means opening the agent's repositories.
            Some(_) => Vec::new(),
            None => self.histories(&roots, &mut head, &writer, budget)?,
        };
        let scanned = [&roots[..], &histories].concat();
        roots.extend(histories.into_iter().filter(Root::is_of_use));
        let snapshot = Snapshot { roots, targets: order.targets.iter().map(spot).collect() };
        let before = writer.value(&snapshot)?;
        let stored = writer.commit()?;

        let mut backup = Backup {
            session: occasion.session.map(str::to_owned),
            asked: occasion.asked,
            supplied: self.remote.is_some(),
            stored,
            parts,
            notes,
            ..Backup::of(id, origin, occasion.command, &snapshot.roots, before)
        };
        backup.missed += order.refused.len() as u64;
        backup.not_saved = self.gaps(&snapshot.roots, &targets, &order.refused, &objects)?;
        head.advance(&scanned, self)?;
        self.save(&backup, &objects)?;
        Ok(Some(backup))
    }

    /// The first few things that were not saved, known targets first.
    fn gaps(
        &self,
        roots: &[Root],
        targets: &HashSet<&Path>,
        refused: &[&Path],
        objects: &Objects<'_>,
    ) -> Result<Vec<NotSaved>> {
        let too_large = |path: &&Path| NotSaved {
            path: path.into(),
            why: if self.confines(path) { Omission::OverBudget } else { Omission::OutsideProject },
            is_target: true,
        };
        let mut gaps: Vec<_> = refused.iter().map(too_large).collect();
        let mut visit = |path: &Path, node: &Node| {
            let is_target = path.ancestors().any(|above| targets.contains(above));
            let is_near = || is_target || targets.iter().any(|target| target.starts_with(path));
            if node.totals().missed == 0 || (gaps.len() >= NAMED && !is_near()) {
                return false;
            }
            let gap = |why| NotSaved { path: path.to_owned(), why, is_target: is_near() };
            gaps.extend(node.omission().map(gap));
            true
        };
        for root in roots {
            let path = root.spot.path(&self.project);
            if let Some(node) = root.node.as_ref().filter(|node| visit(&path, node)) {
                node.walk(&path, objects, &mut visit)?;
            }
        }
        gaps.sort_by_key(|gap| !gap.is_target);
        gaps.truncate(NAMED);
        Ok(gaps)
    }
}

impl Backup {
    /// The manifest of `roots`, with nothing else filled in.
    pub(crate) fn of(
        id: BackupId,
        origin: Origin,
        command: &str,
        roots: &[Root],
        before: Blob,
    ) -> Self {
        let work = roots.iter().filter(|root| !matches!(root.reach, Reach::History(_)));
        let totals: Totals = work.flat_map(|root| &root.node).map(Node::totals).sum();
        Self {
            id,
            origin,
            command: command.chars().take(COMMAND_CHARACTERS).collect(),
            session: None,
            checkpoint: roots.iter().any(|root| root.reach == Reach::Checkpoint),
            files: totals.files,
            bytes: totals.bytes,
            stored: 0,
            missed: totals.missed,
            not_saved: Vec::new(),
            notes: Vec::new(),
            outcome: None,
            supplied: false,
            asked: false,
            before,
            parts: Vec::new(),
            pending: None,
        }
    }
}

impl<'a> SavePlan<'a> {
    pub(crate) fn of(impact: &'a Impact) -> Self {
        let is_worth_saving = |target: &&PathImpact| match target.place {
            Place::Rebuildable => false,
            Place::Temp => target.recoverability != Recoverability::NothingToLose,
            _ => true,
        };
        let target = |target: &'a PathImpact| {
            let reach = if target.extent == Extent::Tree { Reach::Tree } else { Reach::Entry };
            let intent = match target.op {
                // Git's choice of content is not the agent's work.
                FileOp::Create | FileOp::Replace if target.written.is_some() => Intent::Write,
                FileOp::Move => Intent::Move,
                _ => Intent::Other,
            };
            (target.path.as_path(), reach, intent)
        };
        let refused =
            impact.paths.iter().filter(|path| path.recoverability == Recoverability::OverBudget);
        let checkpoints = impact.checkpoint.iter().flat_map(|checkpoint| &checkpoint.roots);
        Self {
            checkpoints: checkpoints.map(PathBuf::as_path).collect(),
            targets: impact.paths_to_save().filter(is_worth_saving).map(target).collect(),
            refused: refused.map(|target| target.path.as_path()).collect(),
            has_parts: false,
        }
    }

    /// The fewest paths that cover the order.
    fn roots(&self, store: &Store) -> BTreeMap<PathBuf, Reach> {
        let home = std::env::home_dir().map(|home| home.canonicalize().unwrap_or(home));
        let is_too_wide = |path: &Path| {
            path.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(path))
        };
        let checkpoints = self.checkpoints.iter().filter(|path| !is_too_wide(path));
        let mut wanted: Vec<_> = checkpoints.map(|path| (*path, Reach::Checkpoint)).collect();
        for &(path, reach, _) in &self.targets {
            // The directories that the command makes on the way are its doing too.
            let missing = path.ancestors().take_while(|above| store.is_missing(above)).last();
            wanted.push(
                missing.filter(|top| *top != path).map_or((path, reach), |top| (top, Reach::Tree)),
            );
            if reach == Reach::Tree && self.checkpoints.contains(&path) {
                wanted.retain(|other| *other != (path, Reach::Checkpoint));
            }
        }
        wanted.sort_unstable();
        let mut roots = BTreeMap::new();
        for (path, reach) in wanted {
            let covers = |above: &Path| match roots.get(above) {
                Some(Reach::Checkpoint) => !path.starts_with(above.join(".git")),
                Some(Reach::Tree | Reach::History(_)) => true,
                Some(Reach::Entry) => above == path,
                None => false,
            };
            if !path.ancestors().any(covers) {
                roots.insert(path.to_owned(), reach);
            }
        }
        roots
    }
}

pub(crate) fn is_missing(path: &Path) -> bool {
    sys::stat(path).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}
