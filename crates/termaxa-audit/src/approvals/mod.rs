//! What a person has approved: one command once, or an unknown program from now on.

mod codes;
mod programs;

pub use codes::Code;
pub use programs::Approved;

use crate::{Decision, Project, Result, Source};

/// The most refusals, and the most asks, that wait for an answer. The oldest is then forgotten.
const WAITING_LIMIT: usize = 32;

/// A project's approvals.
#[derive(Clone, Debug)]
pub struct Approvals<'a> {
    project: &'a Project,
}

impl<'a> Approvals<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project }
    }

    /// Takes back the approvals that `name` stands for: a code, a program with one subcommand, a
    /// program with all of them, or with `None` everything. Returns what was revoked.
    pub fn revoke(&self, name: Option<&str>) -> Result<Vec<String>> {
        let mut revoked = self.revoke_programs(name)?;
        revoked.extend(self.revoke_codes(name)?);
        for command in &revoked {
            self.record(Decision::Revoked, command, "asks again")?;
        }
        Ok(revoked)
    }

    fn record(&self, decision: Decision, command: &str, reason: &str) -> Result<()> {
        let mut record = self.project.event(Source::Approval, decision, command);
        record.reason = reason.into();
        self.project.log().append(record)?;
        Ok(())
    }
}
