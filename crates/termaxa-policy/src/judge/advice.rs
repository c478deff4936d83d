//! Words for a verdict whose rule brings none: why, and the safer way to the same end.

use termaxa_parse::{Act, Cause, Effect, GitChange, GitOp, Kind, Manner, Place};

use crate::harm::place_of;

pub(super) fn why_without_rule(effect: &Effect) -> &'static str {
    match &effect.act {
        Act::Unknown { cause: Cause::Program(_), .. } => {
            "The gate does not know what this program does."
        }
        Act::Unknown { .. } => "The gate cannot read what this would run.",
        _ => "No rule matches, so the policy's default decides.",
    }
}

pub(super) fn safer_way(effect: &Effect) -> Option<&'static str> {
    let is_forced = effect.manner.contains(Manner::Forced);
    let is_recursive = effect.manner.contains(Manner::Recursive);
    Some(match (effect.kind(), place_of(effect)) {
        (Kind::OperateGate | Kind::Restore, _) | (_, Some(Place::Gate)) => {
            "Tell the user what you need changed, and let them do it."
        }
        (Kind::Read, _) => {
            "Let the tool that needs the secret read it, or ask the user for the one value."
        }
        (_, Some(Place::Unresolved)) => {
            "Spell out the path, so that it can be previewed and backed up."
        }
        (Kind::Replace | Kind::Delete, Some(Place::Secret)) => {
            "Append the new lines, or write to another file."
        }
        (Kind::Delete, _) if effect.manner.contains(Manner::Sweeping) => {
            "List the matches first, then delete them by name."
        }
        (Kind::Delete, Some(Place::Project)) if is_forced && is_recursive => {
            "If the user wants these files gone, delete them without force, which asks them and takes a backup."
        }
        (Kind::Delete, Some(Place::WholeProject | Place::WholeHome | Place::Root)) => {
            "Check the path, and name only what should go."
        }
        (Kind::Replace, _) => "Edit the file in place, or write to a new name.",
        (Kind::GitDiscard, _) => match &effect.act {
            Act::Git(GitChange { op: GitOp::DropStash { .. }, .. }) => {
                "An entry that is left in the stash does no harm."
            }
            Act::Git(GitChange { op: GitOp::Clean { .. }, .. }) => {
                "List what would go with `git clean -n`, then name only the paths that should."
            }
            Act::Git(GitChange { op: GitOp::DiscardInOther { .. }, .. }) => {
                "Commit the work first, or ask the user to discard it."
            }
            _ => "`git stash` sets the work aside without losing it.",
        },
        (Kind::GitDeleteRef, _) => "`git branch -d` deletes only what is merged.",
        (Kind::Push, _) if is_forced => "Use `--force-with-lease`, or push to a new branch.",
        (Kind::SqlDrop, _) if effect.manner.contains(Manner::Dumped) => {
            "To reset it, drop and create it in one command, which has it dumped first."
        }
        (Kind::SqlDrop, _) => "Rename the table, and let the user drop it later.",
        (Kind::Wipe, _) => "Show the user the command, or its dry run, and let them run it.",
        (Kind::Unreadable, _) => {
            "Save the code to a file in the project and run that, or split the command."
        }
        _ => return None,
    })
}
