//! What the gate remembers of a session.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::CallIdentity;
use crate::call::{Arrival, digest, digest_of_path};
use crate::disk::push_bounded;

/// Past this many, the oldest is forgotten, and would be reported as new once more.
const SEEN_LIMIT: usize = 2048;
/// The most asks that wait for an answer.
const ASKED_LIMIT: usize = 32;

/// Where a session has been, which tripwires it has crossed, and what its user was told. See
/// [`Project::remember`](crate::Project::remember).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// Digests, as are the hosts. They need only be recognised, and never shown.
    directories: Vec<u64>,
    hosts: Vec<u64>,
    crossed: Vec<String>,
    #[serde(default)]
    notices: Vec<u64>,
    /// The neighbouring repositories that a person is being asked about, each with its call.
    #[serde(default)]
    asked_repositories: Vec<(Arrival, u64)>,
    #[serde(default)]
    approved_repositories: Vec<u64>,
}

impl Memory {
    /// Notes a directory. True on the session's first visit.
    pub fn visit_directory(&mut self, directory: &Path) -> bool {
        insert(&mut self.directories, digest_of_path(directory))
    }

    /// Notes a network host. True on the session's first contact.
    pub fn reach_host(&mut self, host: &str) -> bool {
        insert(&mut self.hosts, digest(host.to_ascii_lowercase()))
    }

    /// Notes a crossing. True on the session's first of this category.
    pub fn cross(&mut self, category: &str) -> bool {
        insert(&mut self.crossed, category.to_owned())
    }

    /// Notes that the user is told of `subject`. True the first time in the session.
    pub fn tell(&mut self, subject: &str) -> bool {
        insert(&mut self.notices, digest(subject))
    }

    /// Notes that a person is asked whether `call` may edit these neighbouring repositories.
    pub fn ask_about_edits(&mut self, call: &CallIdentity<'_>, repositories: &[&Path]) {
        let arrival = call.arrival();
        self.asked_repositories.retain(|(earlier, _)| !earlier.is_same_command(&arrival));
        for repository in repositories {
            let asked = (arrival, digest_of_path(repository));
            push_bounded(&mut self.asked_repositories, asked, ASKED_LIMIT);
        }
    }

    /// Approves what was asked about for `call`. Call it only where a person has said yes.
    pub fn confirm_edits(&mut self, call: &CallIdentity<'_>) {
        let arrival = call.arrival();
        let asked = &mut self.asked_repositories;
        for (_, repository) in asked.extract_if(.., |(call, _)| arrival.may_be_same_call(call)) {
            insert(&mut self.approved_repositories, repository);
        }
    }

    /// Whether a person has approved an edit in this neighbouring repository.
    pub fn may_edit(&self, repository: &Path) -> bool {
        self.approved_repositories.contains(&digest_of_path(repository))
    }

    /// The categories crossed so far, whose calls are now recorded in detail.
    pub fn crossed(&self) -> &[String] {
        &self.crossed
    }
}

/// Adds `item`, and returns whether it was new.
fn insert<T: PartialEq>(seen: &mut Vec<T>, item: T) -> bool {
    let is_new = !seen.contains(&item);
    if is_new {
        push_bounded(seen, item, SEEN_LIMIT);
    }
    is_new
}
