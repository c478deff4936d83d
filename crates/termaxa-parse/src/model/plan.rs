//! The one reading of a call that everything downstream consumes.

use std::fmt;

use serde::Serialize;

use crate::{Effect, Target, Via, Word};

/// Everything that a call may do, in the order it would do it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// A step comes before the steps that it starts.
    pub steps: Vec<Step>,
    /// Context worth showing beside a verdict.
    pub signals: Vec<Signal>,
}

/// One simple command, or one tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Its source text, with its assignments and redirects and without a heredoc's body.
    pub text: String,
    /// The program and its arguments, after expansion.
    pub words: Vec<Word>,
    /// The program's usual name: `rm` for `/bin/rm`, `python` for `python3.12`.
    pub program: Option<String>,
    /// Other spellings for `match` rules to try, such as `git push` for `git -C x push`.
    pub spellings: Vec<String>,
    /// Its working directory.
    pub directory: Word,
    /// The index of the step that starts this one, and how.
    pub parent: Option<(usize, Via)>,
    /// What it does. Never empty: a step that does nothing says so.
    pub effects: Vec<Effect>,
    /// If it runs code that cannot be read in full, the existing paths outside the project that it
    /// gives that code: as arguments, as options' values and in variables on the line.
    #[serde(skip)]
    pub paths_given: Vec<Target>,
}

/// Something about a call that a person would want to be told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Signal {
    /// The branch that a git change starts from.
    Branch(String),
    /// A flag that makes an effect destructive.
    DestructiveFlag(String),
    /// The word that names production as the target.
    Production(String),
}

impl Plan {
    /// The effects of every step.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.steps.iter().flat_map(|step| &step.effects)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch(name) => write!(f, "current branch: {name}"),
            Self::DestructiveFlag(flag) => write!(f, "destructive flag: {flag}"),
            Self::Production(word) => write!(f, "production target: {word}"),
        }
    }
}
