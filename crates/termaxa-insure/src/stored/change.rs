//! What a call changed at one path, settled once when the call ended.

use serde::{Deserialize, Serialize};

use super::{Node, StoredPath};
use crate::BackupId;

/// The stored form of [`FileChange`](crate::changes::FileChange), which describes the fields.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredChange {
    pub(crate) path: StoredPath,
    pub(crate) before: Option<Node>,
    pub(crate) after: Option<Node>,
    pub(crate) owner: Owner,
    pub(crate) is_moved_in: bool,
    pub(crate) is_only_copy: bool,
    pub(crate) follows: Option<BackupId>,
}

/// Whose doing a change is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Owner {
    /// The call that the backup was taken for. A restore reverts the change.
    Call,
    /// Somebody else, such as the user while the call waited for approval. A restore keeps it.
    Outside,
    /// There is no telling. A restore brings back a missing file, and keeps and names the rest.
    Unsure,
}
