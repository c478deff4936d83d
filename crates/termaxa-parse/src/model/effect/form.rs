//! The form of an effect: its manner, and how it was reached.

use enumset::EnumSetType;
use serde::{Deserialize, Serialize};

/// How an effect is carried out.
#[derive(Debug, Hash, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[enumset(serialize_repr = "list")]
#[non_exhaustive]
pub enum Manner {
    /// Down a whole tree.
    Recursive,
    /// Past the program's own safety check.
    Forced,
    /// A push that is forced only while the remote is where we last saw it.
    Leased,
    /// A push that removes refs from the remote.
    Deleting,
    /// With nothing to narrow it: no `WHERE`, all of history, a mode that locks out or lets in everyone.
    Unbounded,
    /// On whatever a search matches, as `find -delete` does.
    Sweeping,
    /// On whatever depends on it too.
    Cascading,
    /// Against something that the command names as production.
    Production,
    /// At a prompt, where later input is not seen.
    Interactive,
    /// Going on after the command returns.
    Background,
    /// A delete or a discard of nothing, of what git holds, or of the session's own edits.
    Lossless,
    /// Everyday work: a plain push of a feature branch, any push to a temp folder, opening and
    /// discussing a pull request or an issue in the project's own repository, or recreating a
    /// database on this machine that is named as one for tests.
    Routine,
    /// On a database on this machine that is dumped whole first.
    Dumped,
}

/// A way by which a step or an effect is reached.
#[derive(Debug, Hash, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[enumset(serialize_repr = "list")]
#[non_exhaustive]
pub enum Via {
    /// A program that runs its arguments: `env`, `sudo`, `xargs`, `npx`.
    Wrapper,
    /// A command or process substitution.
    Substitution,
    /// `eval`, and whatever else makes a command of a string.
    Eval,
    /// Code in an argument: `sh -c`, `python -c`, `node -e`.
    Inline,
    /// Code fed to an interpreter by a pipe, a heredoc or a redirect.
    Stdin,
    /// Code that was downloaded.
    Download,
    /// A script file, a package script or a recipe.
    Script,
    /// Another host, or a container.
    Remote,
    /// An agent's file tool.
    FileTool,
}

display_as_serialized!(Manner, Via);
