//! The subjects of those questions to a [`World`](crate::World) that are not about a path.

/// The processes that a command picks out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Processes<'a> {
    /// The one with this id.
    WithId(u32),
    /// Those whose name has this text in it, in any case. A `.` stands for any character.
    Named(&'a str),
    /// The same, for the whole command line.
    Running(&'a str),
    /// Those with a socket on this port, at either end.
    OnPort(u16),
}

/// What a push may send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outgoing<'a> {
    /// The commits of this revision.
    Revision(&'a str),
    /// Those of any branch or stash, which an earlier step may have merged.
    AnyCommit,
    /// The files that are not committed or ignored, which an earlier step may have committed.
    WorkTree,
}
