//! One yes to an edit in a neighbouring repository covers the session's further edits there.

use std::path::Path;

use termaxa_audit::Project;
use termaxa_parse::Plan;
use termaxa_policy::Verdict;

use super::{Gate, Judgement};
use crate::failure::Failure;

impl Gate<'_> {
    /// Whether the verdict asks only about edits in repositories where a person has approved one.
    pub(super) fn are_edits_approved(
        &self,
        state: &Project,
        plan: &Plan,
        verdict: &Verdict,
    ) -> bool {
        let Some(session) = self.session() else { return false };
        let Some(repositories) = self.neighbours_asked_about(plan, verdict) else { return false };
        let are_approved =
            state.remember(session, |memory| repositories.iter().all(|it| memory.may_edit(it)));
        are_approved.unwrap_or(false)
    }

    /// Notes which repositories a yes to this call would open.
    pub(super) fn note_neighbours(
        &self,
        state: &Project,
        judgement: &Judgement,
    ) -> Result<(), Failure> {
        if let Some(session) = self.session()
            && let Some(repositories) =
                self.neighbours_asked_about(&judgement.plan, &judgement.verdict)
        {
            state.remember(session, |memory| {
                memory.ask_about_edits(&self.identity(), &repositories)
            })?;
        }
        Ok(())
    }

    /// Opens the repositories that were noted for this call, to which a person has said yes.
    pub(super) fn confirm_neighbours(&self, state: &Project) -> Result<(), Failure> {
        if let Some(session) = self.session() {
            state.remember(session, |memory| memory.confirm_edits(&self.identity()))?;
        }
        Ok(())
    }

    fn neighbours_asked_about<'p>(
        &self,
        plan: &'p Plan,
        verdict: &Verdict,
    ) -> Option<Vec<&'p Path>> {
        if !self.context.policy.asks_once() {
            return None;
        }
        let files = verdict.only_edits_outside(plan)?;
        files.into_iter().map(|file| self.repository_around(file)).collect()
    }

    /// The top of the repository that holds `file`. A home with its dotfiles in git does not count,
    /// and nor does a file inside `.git`, so one yes never opens either.
    fn repository_around<'p>(&self, file: &'p Path) -> Option<&'p Path> {
        if file.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return None;
        }
        let top = file.ancestors().skip(1).find(|folder| self.exists(&folder.join(".git")))?;
        let holds_home = self.context.layout.home.iter().any(|home| home.starts_with(top));
        if holds_home { None } else { Some(top) }
    }

    fn exists(&self, path: &Path) -> bool {
        match &self.context.remote {
            Some(remote) => remote.client.world().entry(path).is_some(),
            None => path.symlink_metadata().is_ok(),
        }
    }
}
