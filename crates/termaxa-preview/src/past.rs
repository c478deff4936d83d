//! What only the gate's memory can say about the machine.

use std::path::Path;
use std::time::{Duration, SystemTime};

/// What agents have done so far.
pub trait Past {
    /// Whether an agent, in any session, gave the project a remote with this address.
    fn added_remote(&self, address: &str) -> bool;

    /// Whether one of this session's calls was running at `moment`.
    fn was_running_at(&self, moment: SystemTime, give_or_take: Duration) -> bool;

    /// What a file held before each of this session's edits, back to the last change by anyone else.
    fn earlier_versions(&self, file: &Path) -> Vec<Vec<u8>>;
}
