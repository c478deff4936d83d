//! Taking a backup: the data first, and the manifest last.

mod gaps;
mod plan;

use std::path::Path;
use std::time::{Duration, Instant};

pub(crate) use plan::SavePlan;
use termaxa_preview::{Budget, Impact};

use crate::error::Result;
use crate::head::Head;
use crate::part;
use crate::stored::Part;
use crate::stored::{Body, Node, Reach, Root, Snapshot, StoredPath};
use crate::tree::{Request, Scan, Targets};
use crate::{Backup, BackupId, Omission, Origin, Progress, Store, parallel, ripcord, sys};

/// Who is about to run what.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Occasion<'a> {
    /// The command. It is stored as given, so redact it first.
    pub command: &'a str,
    /// The agent's session.
    pub session: Option<&'a str>,
    /// The agent's name.
    pub agent: Option<&'a str>,
    /// The call's turn, from [`Store::note_call`].
    pub turn: Option<BackupId>,
    pub(crate) turn_key: Option<&'a str>,
    /// The directory that the call is made in.
    pub folder: Option<&'a Path>,
    /// Whether it is one of an agent's tools that write a file, and not a command.
    pub is_file_tool: bool,
    /// What [`Store::finish`] will be given for this call. It need not be unique.
    pub call: Option<&'a str>,
    /// Whether a person has yet to agree, so that the command may never run.
    pub asked: bool,
    /// Whether it runs only because the gate observes, so that nobody has seen what it takes.
    pub waved_through: bool,
}

impl<'a> Occasion<'a> {
    /// A command with no session and no call, which is sure to run.
    pub fn new(command: &'a str) -> Self {
        Self { command, ..Self::default() }
    }
}

/// The default budget, for a person who is willing to wait.
pub(crate) fn unhurried_budget() -> Budget {
    let mut budget = Budget::default();
    budget.deadline = Instant::now() + Duration::from_secs(3600);
    budget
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
        self.move_pins_once(budget.deadline);
        let (ripcord_result, backup) = match &self.remote {
            Some(remote) => self.take_supplied(remote, occasion, budget)?,
            None => {
                let irreversible = ripcord::irreversible(impact);
                let ripcord_result = self.before_change(occasion.session, irreversible, budget);
                let plan = SavePlan::of(impact);
                (
                    ripcord_result,
                    self.take(&plan, impact, Origin::Command, occasion, budget, &|_| {})?,
                )
            }
        };
        if let (Some(backup), Some(call)) = (&backup, occasion.call) {
            self.await_call(call, backup.id)?;
        }
        // The ripcord's failure is reported last, so that it does not cost the call its own backup.
        ripcord_result?;
        Ok(backup)
    }

    /// Checkpoints the project for no command, so that the first real checkpoint is quick.
    pub fn baseline(
        &self,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        self.move_pins_once(budget.deadline);
        let occasion = Occasion::new("termaxa init");
        self.checkpoint(Origin::Baseline, &Impact::default(), &occasion, budget, progress)
    }

    /// Saves the project, and what `linked` names outside it.
    pub(crate) fn checkpoint(
        &self,
        origin: Origin,
        linked: &Impact,
        occasion: &Occasion<'_>,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        let mut plan = SavePlan::of(linked);
        plan.checkpoints.push(&self.project);
        self.take(&plan, &Impact::default(), origin, occasion, budget, progress)
    }

    pub(crate) fn take(
        &self,
        plan: &SavePlan<'_>,
        impact: &Impact,
        origin: Origin,
        occasion: &Occasion<'_>,
        budget: &Budget,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Option<Backup>> {
        let targets = plan.targets_with_logs(self);
        let wanted = plan.roots(&targets, self);
        if wanted.is_empty() && !plan.has_more_than_files(self) && !part::is_called_for(impact) {
            return Ok(None);
        }
        let objects = self.objects(budget.deadline)?;
        let id = BackupId::next(&self.folder, budget.deadline)?;
        let mut head = Head::load(self)?;
        let mut requests = Vec::new();
        for (path, reach) in wanted {
            requests.push(head.request(path, reach, None, self, &objects)?);
        }

        let writer = objects.writer()?;
        let scanned_targets =
            Targets::new(targets.iter().map(|(path, reach, _)| (path.as_path(), *reach)));
        let scan = Scan {
            targets: scanned_targets.clone(),
            opens_a_turn: origin.is_a_turn(),
            progress,
            ..Scan::new(self, &writer, Some(budget))
        };
        let context =
            part::Context { project: &self.project, writer: &writer, deadline: budget.deadline };
        let save_files = || {
            let roots = scan.run(&requests)?;
            let histories = self.histories(&roots, &mut head, &writer, budget)?;
            Ok((roots, histories))
        };
        let ((mut roots, histories), parts, notes) =
            self.save_files_and_parts(save_files, &requests, plan, impact, &context)?;
        let scanned = [&roots[..], &histories].concat();
        roots.extend(histories.into_iter().filter(Root::is_of_use));
        let saved_roots = roots.len();

        let stored_path = |path: &Path| StoredPath::new(path, &self.project);
        let mut snapshot = Snapshot { roots, targets: Vec::new() };
        snapshot
            .targets
            .extend(targets.iter().map(|(path, _, intent)| (stored_path(path), *intent)));
        for (path, intent) in plan.unsaved() {
            snapshot.targets.push((stored_path(path), intent));
            if !requests.iter().any(|request| path.starts_with(&request.path)) {
                snapshot.roots.extend(self.note_unsaved(path));
            }
        }
        let before = writer.value(&snapshot)?;
        let stored = writer.commit()?;

        let roots = &snapshot.roots[..saved_roots];
        let mut backup = Backup {
            session: occasion.session.map(str::to_owned),
            agent: occasion.agent.map(str::to_owned),
            turn: occasion.turn,
            turn_key: occasion.turn_key.map(str::to_owned),
            work_tree: occasion.folder.and_then(|folder| self.work_tree_of(folder)),
            is_file_tool: occasion.is_file_tool,
            asked: occasion.asked,
            waved_through: occasion.waved_through,
            supplied: self.remote.is_some(),
            lacks_history: self.remote.is_none() && self.lacks_a_history(roots),
            stored,
            parts,
            notes,
            ..Backup::new(id, origin, occasion.command, roots, before)
        };
        backup.missed += plan.refused.len() as u64;
        let cloned =
            self.link_left_out(&mut backup, roots, &scanned_targets, &plan.refused, &objects)?;
        backup.missed -= cloned.len() as u64;
        backup.not_saved = self.gaps(roots, &scanned_targets, &plan.refused, &cloned, &objects)?;
        head.advance(&scanned, self)?;
        self.save(&backup, &objects)?;
        Ok(Some(backup))
    }

    /// Returns what `save_files` does, the parts, and the parts' notes.
    fn save_files_and_parts<T: Send>(
        &self,
        save_files: impl FnOnce() -> Result<T> + Send,
        requests: &[Request],
        plan: &SavePlan<'_>,
        impact: &Impact,
        context: &part::Context<'_>,
    ) -> Result<(T, Vec<Part>, Vec<String>)> {
        let checkpoints = requests.iter().filter(|request| request.reach == Reach::Checkpoint);
        let checkpoints: Vec<&Path> = checkpoints.map(|request| request.path.as_path()).collect();
        let save_parts = || part::take(impact, &checkpoints, self, context);
        let (parts, files) = match &self.remote {
            Some(remote) => {
                (self.supplied_parts(remote, plan, &checkpoints, context), save_files())
            }
            None if impact.dumps.is_empty() => {
                Scan::pooled(requests, || parallel::join(save_parts, save_files))
            }
            // Copying a SQLite database may fold its log into it, which must not happen under the scan.
            None => (save_parts(), Scan::pooled(requests, save_files)),
        };
        let (parts, notes) = parts?;
        Ok((files?, parts, notes))
    }

    /// Notes which file is at a path without copying it. That is enough to move it back, or to name it.
    fn note_unsaved(&self, path: &Path) -> Option<Root> {
        if self.remote.is_some() {
            return None;
        }
        let node = Node::bare(sys::stat(path).ok()?, Body::Omitted(Omission::OverBudget));
        Some(Root {
            spot: StoredPath::new(path, &self.project),
            reach: Reach::Entry,
            node: Some(node),
        })
    }
}

pub(crate) fn is_missing(path: &Path) -> bool {
    sys::stat(path).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}
