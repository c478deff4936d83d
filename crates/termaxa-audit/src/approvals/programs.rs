//! Asking about an unknown program only once.
//!
//! An agent never tells the gate what the user answered. So each such ask is noted, and if the same
//! call is later seen to have run, the answer was yes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Approvals, WAITING_LIMIT};
use crate::call::Arrival;
use crate::{CallIdentity, Decision, Result, Timestamp, disk, for_storage};

/// An unknown program that no longer asks in this project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Approved {
    /// The program, with its subcommand if it had one.
    pub program: String,
    /// When a person approved it.
    pub at: Timestamp,
    /// The command that they approved, redacted.
    pub command: String,
}

/// What `programs.json` holds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct ProgramsFile {
    approved: Vec<Approved>,
    asked: Vec<PendingAsk>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct PendingAsk {
    call: Arrival,
    programs: Vec<String>,
}

impl ProgramsFile {
    /// Approves what was asked about in the call that has just run, and returns what is new.
    fn confirm(&mut self, arrival: &Arrival, command: &str) -> Vec<String> {
        let mut learned = Vec::new();
        for ask in self.asked.extract_if(.., |ask| arrival.may_be_same_call(&ask.call)) {
            for program in ask.programs {
                if self.approved.iter().any(|known| known.program == program) {
                    continue;
                }
                learned.push(program.clone());
                self.approved.push(Approved {
                    program,
                    at: arrival.at,
                    command: for_storage(command),
                });
            }
        }
        learned
    }
}

impl Approvals<'_> {
    /// Notes an ask whose only cause was these unknown programs, each with its subcommand.
    pub fn note_ask(&self, call: &CallIdentity<'_>, programs: &[String]) -> Result<()> {
        // A name that holds a secret can be neither stored nor matched, so it goes on asking.
        let programs =
            programs.iter().filter(|name| for_storage(name) == **name).cloned().collect();
        let ask = PendingAsk { call: call.arrival(), programs };
        disk::update(&self.programs_path(), |file: &mut ProgramsFile| {
            file.asked.retain(|earlier| !earlier.call.is_same_command(&ask.call));
            disk::push_bounded(&mut file.asked, ask.clone(), WAITING_LIMIT);
        })
    }

    /// Approves the programs of the noted ask that `call` ends, and returns them. Call it only
    /// where running the command proves that a person said yes.
    pub fn confirm(&self, call: &CallIdentity<'_>) -> Result<Vec<String>> {
        let arrival = call.arrival();
        let learned = disk::update(&self.programs_path(), |file: &mut ProgramsFile| {
            file.confirm(&arrival, call.command)
        })?;
        for program in &learned {
            self.record(Decision::Approved, program, "no longer asks in this project")?;
        }
        Ok(learned)
    }

    /// Like [`confirm`](Self::confirm), but approves nothing besides `name`. It is for a question
    /// that whoever lets the call run may answer, person or not.
    pub fn confirm_only(&self, call: &CallIdentity<'_>, name: &str) -> Result<Vec<String>> {
        let arrival = call.arrival();
        disk::update(&self.programs_path(), |file: &mut ProgramsFile| {
            for ask in file.asked.iter_mut().filter(|ask| arrival.may_be_same_call(&ask.call)) {
                ask.programs.retain(|program| program == name);
            }
        })?;
        self.confirm(call)
    }

    /// The programs that no longer ask, oldest first.
    pub fn programs(&self) -> Result<Vec<Approved>> {
        let file: ProgramsFile = disk::load(&self.programs_path())?.unwrap_or_default();
        Ok(file.approved)
    }

    /// Removes the programs that `name` stands for, or all of them, and returns those.
    pub(super) fn revoke_programs(&self, name: Option<&str>) -> Result<Vec<String>> {
        disk::update(&self.programs_path(), |file: &mut ProgramsFile| {
            let revoked = file
                .approved
                .extract_if(.., |known| name.is_none_or(|name| stands_for(name, &known.program)));
            revoked.map(|known| known.program).collect()
        })
    }

    fn programs_path(&self) -> PathBuf {
        self.project.path.join("programs.json")
    }
}

/// Both `frob users` and `frob` stand for `frob users list`.
fn stands_for(name: &str, approved: &str) -> bool {
    approved.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
