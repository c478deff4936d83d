//! A planned restore of one repository: insuring it, carrying it out, and reading the result back.

use std::path::Path;

use termaxa_preview::repo::Repository;

use super::packs::{self, Losses};
use super::present::Present;
use super::subject::{TRACKING, needed_objects};
use super::{GitError, apply, unhurried, wording, work_trees};
use crate::error::Result;
use crate::objects::{Blob, Objects};
use crate::part::Context;
use crate::stored::git::{
    GitChanges, GitFormat, GitPart, GitRecord, GitRestore, GitState, GitStep, Subject, Value,
};

impl GitRestore {
    /// Saves what it would overwrite, as a part that undoes it.
    pub(crate) fn insure(&self, context: &Context<'_>) -> Result<Option<GitPart>> {
        let mut changes = self.changes();
        changes.retain(|_, change| change.from != change.to);
        if changes.is_empty() {
            return Ok(None);
        }
        let repository = self.open(context.project)?;
        let mut record =
            GitRecord::of(GitState::capture(&repository)?, &repository, context.project);
        let mut refs_after = record.before.refs.clone();
        for (subject, change) in &changes {
            let Subject::Ref(name) = subject else { continue };
            match change.to.target() {
                Some(tip) => refs_after.insert(name.clone(), tip.to_owned()),
                None => refs_after.remove(name),
            };
        }
        // Pushing back moves the tracking refs too.
        if changes.keys().any(|subject| matches!(subject, Subject::Remote { .. })) {
            refs_after.retain(|name, _| !name.starts_with(TRACKING));
        }
        let losses = Losses::of(&changes, &record.before, &refs_after, &repository);
        let pack = losses.pack(&repository, context.deadline)?;
        record.saved = losses.all_tips();
        record.changes = Some(changes);
        Ok(Some(GitPart {
            root: context.writer.value(&self.root)?,
            state: context.writer.value(&record)?,
            targeted: true,
            format: GitFormat::Packed,
            packs: Vec::from_iter(pack.map(|it| packs::store(it, context.writer)).transpose()?),
            incomplete: false,
            supplied: false,
            index_stamp: None,
        }))
    }

    /// Runs once the files are back, and can be repeated. It touches no file of the work tree.
    ///
    /// What has changed since the plan was made is left, and [`verify`](Self::verify) names it.
    pub(crate) fn apply(&self, project: &Path, objects: &Objects<'_>) -> Result<()> {
        let changes = self.changes();
        if changes.is_empty() {
            return Ok(());
        }
        let repository = self.open(project)?;
        if !packs::has_whole(&repository, &needed_objects(&changes), unhurried()) {
            packs::import(&self.packs(), &repository, objects, unhurried())?;
        }
        Ok(apply::all(changes, &repository)?)
    }

    /// Reads the repository back, and returns a line for each thing that is not as wanted.
    pub(crate) fn verify(&self, project: &Path) -> Vec<String> {
        self.mismatches(project).unwrap_or_else(|error| {
            let place = wording::place(&self.root.path(project), project);
            vec![format!("{place}git's state cannot be read back: {error}")]
        })
    }

    fn mismatches(&self, project: &Path) -> Result<Vec<String>> {
        let changes = self.changes();
        let mut lines = Vec::new();
        if changes.is_empty() {
            return Ok(lines);
        }
        let repository = self.open(project)?;
        let place = wording::place(repository.root(), project);
        let mut present = Present::read(&repository)?;
        for (subject, change) in &changes {
            if !present.value(subject)?.agrees_with(&change.to) {
                lines.push(format!("{place}{subject} is not as it was"));
            }
            if let (Subject::WorkTree(name), Value::WorkTree(Some(entry))) = (subject, &change.to)
                && entry.had_work_tree
                && let Some(top) = work_trees::missing_folder(&repository, name)
            {
                let top = top.display();
                lines.push(format!(
                    "{place}the files of {top} are not back, though its commits are"
                ));
            }
        }
        Ok(lines)
    }

    fn open(&self, project: &Path) -> Result<Repository, GitError> {
        let location = self.root.path(project);
        Repository::open(&location).ok_or(GitError::Gone(location))
    }

    fn changes(&self) -> GitChanges {
        self.steps.iter().cloned().filter_map(GitStep::into_change).collect()
    }

    fn packs(&self) -> Vec<Blob> {
        let mut packs = Vec::new();
        for step in &self.steps {
            if let GitStep::Pack(pack) = step {
                packs.push(*pack);
            }
        }
        packs
    }
}
