//! What the gate remembers of a session.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::call::digest;
use crate::disk::push_bounded;

/// Past this many, the oldest is forgotten, and would be reported as new once more.
const SEEN_LIMIT: usize = 2048;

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
}

impl Memory {
    /// Notes a directory. True on the session's first visit.
    pub fn visit_directory(&mut self, directory: &Path) -> bool {
        insert(&mut self.directories, digest(directory.as_os_str().as_encoded_bytes()))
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
