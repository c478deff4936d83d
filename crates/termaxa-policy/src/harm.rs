//! What an effect costs, whatever any rule says about it.

use enumset::{EnumSet, enum_set};
use termaxa_parse::{Act, Content, Database, Effect, Kind, Manner, Place, Target};

/// What changes a path. A policy calls these `change`.
pub(crate) const CHANGES: EnumSet<Kind> =
    enum_set!(Kind::Create | Kind::Edit | Kind::Replace | Kind::Move | Kind::Delete | Kind::Chmod);
/// What changes nothing, here or elsewhere.
pub(crate) const READS: EnumSet<Kind> =
    enum_set!(Kind::Nothing | Kind::Read | Kind::Network | Kind::RemoteRead | Kind::SqlRead);

/// The path that gives an effect its place: a file, a repository or a SQLite database.
pub(crate) fn target_of(effect: &Effect) -> Option<&Target> {
    match &effect.act {
        Act::File { target, .. } => Some(target),
        // A push changes the remote, wherever the local repository is.
        Act::Git(change) if effect.kind() != Kind::Push => Some(&change.directory),
        Act::Sql(statement) => match &statement.database {
            Database::Sqlite { file, .. } => Some(file),
            _ => None,
        },
        _ => None,
    }
}

pub(crate) fn place_of(effect: &Effect) -> Option<Place> {
    target_of(effect).map(|target| target.place)
}

/// Whether it happens where nothing can be lost.
pub(crate) fn is_scratch(effect: &Effect) -> bool {
    matches!(place_of(effect), Some(Place::Temp | Place::Rebuildable))
}

/// Whether something goes that somebody may want back.
pub(crate) fn destroys(effect: &Effect) -> bool {
    if is_scratch(effect) {
        return false;
    }
    let content = effect.target().and_then(|target| target.content);
    match effect.kind() {
        Kind::Delete => content != Some(Content::Created),
        Kind::Replace => {
            !matches!(content, Some(Content::Created | Content::Rewritten | Content::Committed))
        }
        Kind::Chmod | Kind::GitRewrite => effect.manner.contains(Manner::Unbounded),
        Kind::Push => {
            !effect.manner.is_disjoint(Manner::Forced | Manner::Leased | Manner::Deleting)
        }
        Kind::GitDiscard | Kind::GitDeleteRef | Kind::GitPrune => true,
        Kind::SqlDelete | Kind::SqlDrop | Kind::RemoteDestroy | Kind::Wipe => true,
        _ => false,
    }
}
