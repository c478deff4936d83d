//! The state of the project's repositories, as the agent's side reads it for a supervisor.

use std::ffi::OsString;
use std::path::Path;

use super::Remote;
use super::protocol::{Question, SeenRepository};
use super::remote::{DUMP_BYTES, supplier_failed};
use crate::Store;
use crate::backup::SavePlan;
use crate::error::Result;
use crate::git::{GitPart, Reading};
use crate::objects::Blob;
use crate::part::Context;
use crate::stored::Part;

impl Store {
    /// All that a supplied backup holds besides files, with notes for the user.
    pub(crate) fn supplied_parts(
        &self,
        remote: &Remote,
        plan: &SavePlan<'_>,
        checkpoints: &[&Path],
        context: &Context<'_>,
    ) -> Result<(Vec<Part>, Vec<String>)> {
        let mut parts = Vec::new();
        if checkpoints.is_empty() && !plan.has_parts {
            return Ok((parts, Vec::new()));
        }
        let checkpoints = checkpoints.iter().map(OsString::from).collect();
        let (repositories, mut notes): (Vec<SeenRepository>, Vec<String>) =
            remote.need(&Question::GitStates { checkpoints, of_command: plan.has_parts })?;
        for seen in repositories {
            parts.extend(self.keep_repository(remote, seen, context)?.map(Part::Git));
        }
        if plan.has_parts {
            let (handed_over, more_notes) = remote.parts(context)?;
            parts.extend(handed_over);
            notes.extend(more_notes);
        }
        Ok((parts, notes))
    }

    /// `None` for a repository that is not in the project.
    fn keep_repository(
        &self,
        remote: &Remote,
        seen: SeenRepository,
        context: &Context<'_>,
    ) -> Result<Option<GitPart>> {
        let SeenRepository { location, mut record, targeted, incomplete } = seen;
        let work_tree = record.work_tree.as_ref().map(|top| top.path(&self.project));
        if !self.confines(location.as_ref()) || work_tree.is_some_and(|top| !self.confines(&top)) {
            return Ok(None);
        }
        // Asking a remote where its refs are runs whatever the repository's settings name.
        record.foreseen.remotes.clear();
        record.changes = None;
        let packs = Vec::from_iter(remote.pack_of(location.clone(), context)?);
        let reading = Reading {
            location: location.into(),
            record,
            targeted,
            incomplete,
            pack: None,
            index_stamp: None,
            has_plain_index: false,
        };
        Ok(Some(GitPart { packs, supplied: true, ..reading.store(context)? }))
    }

    /// Like [`Part::finish`], which a supervisor leaves to the agent's side.
    pub(crate) fn finish_part(
        &self,
        part: &mut Part,
        meanwhile: &[&Part],
        context: &Context<'_>,
    ) -> Result<()> {
        let (Some(remote), Part::Git(git)) = (&self.remote, &mut *part) else {
            return part.finish(meanwhile, context);
        };
        let objects = context.writer.objects();
        let location = OsString::from(git.location(&self.project, objects)?);
        let ended =
            remote.need(&Question::GitEnd(location.clone(), git.record(objects)?.into()))?;
        git.packs.extend(remote.pack_of(location, context)?);
        let meanwhile: Vec<_> = meanwhile.iter().filter_map(|part| part.as_git()).collect();
        git.finish_as(ended, &meanwhile, context.writer)
    }
}

impl Remote {
    fn pack_of(&self, location: OsString, context: &Context<'_>) -> Result<Option<Blob>> {
        if !self.need::<bool>(&Question::GitPack(location))? {
            return Ok(None);
        }
        Ok(Some(context.writer.stream(self.download(DUMP_BYTES))?.map_err(supplier_failed)?))
    }
}
