//! Who gave a project each of its remotes: the user, or an agent.
//!
//! The addresses are noted before and after each call that can change them. One that is new before
//! a call is the user's, and one that is new after it is the agent's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::{Project, Result, disk};

/// What is known of where a project's remotes came from.
#[derive(Clone, Debug)]
pub struct RemoteOrigins {
    file: PathBuf,
}

/// What `remotes.json` holds. An address may have a token in it, so these are digests.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct State {
    users: Vec<u64>,
    agents: Vec<u64>,
    /// Whether a call that edits the remotes has begun. Some agents never report a call's end.
    awaits_a_change: bool,
}

impl State {
    fn note(&mut self, addresses: &[String]) {
        for address in addresses.iter().map(digest) {
            if self.users.contains(&address) || self.agents.contains(&address) {
                continue;
            }
            let list = if self.awaits_a_change { &mut self.agents } else { &mut self.users };
            list.push(address);
        }
        self.awaits_a_change = false;
    }
}

impl RemoteOrigins {
    pub(crate) fn of(project: &Project) -> Self {
        Self { file: project.path.join("remotes.json") }
    }

    /// Notes the addresses that are there as an agent's call begins.
    pub fn note_before_call(&self, addresses: &[String]) -> Result<()> {
        disk::update(&self.file, |state: &mut State| state.note(addresses))
    }

    /// Notes that the call which is beginning is known to edit the remotes.
    pub fn await_a_change(&self) -> Result<()> {
        disk::update(&self.file, |state: &mut State| state.awaits_a_change = true)
    }

    /// Notes the addresses that are there as an agent's call ends.
    pub fn note_after_call(&self, addresses: &[String]) -> Result<()> {
        disk::update(&self.file, |state: &mut State| {
            state.awaits_a_change = true;
            state.note(addresses);
        })
    }

    /// Whether an agent added `address`, or may have.
    pub fn is_agents(&self, address: &str) -> Result<bool> {
        let mut state: State = disk::load(&self.file)?.unwrap_or_default();
        state.note(&[address.to_owned()]);
        Ok(state.agents.contains(&digest(address)))
    }
}
