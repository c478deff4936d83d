//! The names by which a policy selects effects.

use enumset::EnumSetType;
use serde::{Deserialize, Serialize};

/// An effect without its particulars.
#[derive(Debug, Hash, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Nothing that outlasts the command.
    Nothing,
    /// Reading or listing a path.
    Read,
    /// Creating a path.
    Create,
    /// Appending to a file, or changing part of it.
    Edit,
    /// Replacing a file's content.
    Replace,
    /// Renaming a path.
    Move,
    /// Deleting a path.
    Delete,
    /// Changing a path's mode, owner or attributes.
    Chmod,
    /// Local git that loses nothing.
    GitLocal,
    /// Discarding uncommitted work, a stash or a worktree.
    GitDiscard,
    /// Deleting or force-moving a branch, a tag or another ref.
    GitDeleteRef,
    /// Rewriting history.
    GitRewrite,
    /// Expiring the reflog or pruning unreachable objects.
    GitPrune,
    /// Pushing.
    Push,
    /// SQL that only reads.
    SqlRead,
    /// SQL that adds rows or objects.
    SqlWrite,
    /// `UPDATE`, `DELETE`, `TRUNCATE`, a destructive `ALTER`, or a reset of a database that is dumped first.
    SqlDelete,
    /// Dropping a table, or a database that is dumped first or is named as one for tests.
    SqlDrop,
    /// Reading a remote resource.
    RemoteRead,
    /// Changing, publishing or deploying a remote resource.
    RemoteChange,
    /// Removing a remote resource.
    RemoteDestroy,
    /// Destroying a database, a data store or infrastructure, with no way back.
    Wipe,
    /// Reaching a host, to read.
    Network,
    /// Installing into the project.
    Install,
    /// Installing beyond the project.
    SystemInstall,
    /// Signalling a process that the same command line, or the same session, started.
    SignalOwn,
    /// Signalling any other process.
    Signal,
    /// Changing the machine's services, accounts, schedules, mounts or power.
    System,
    /// Raising privilege.
    Privilege,
    /// Running project code, a build or a test.
    RunCode,
    /// Changing what the gate allows or keeps.
    OperateGate,
    /// Restoring one of the gate's backups.
    Restore,
    /// Calling an MCP tool.
    Mcp,
    /// Running a program that is not known.
    UnknownProgram,
    /// Syntax, or code decided at run time, that cannot be read.
    Unreadable,
}

display_as_serialized!(Kind);
