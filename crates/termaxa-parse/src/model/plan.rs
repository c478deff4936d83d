//! The one reading of a call that everything downstream consumes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Serialize;

use crate::{
    Act, Anchors, Database, Effect, Exposure, Hazard, Redactor, ResourceOp, Target, Via, Word,
};

/// Everything that a call may do, in the order it would do it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// A step comes before the steps that it starts.
    pub steps: Vec<Step>,
    /// Context worth showing beside a verdict.
    pub signals: Vec<Signal>,
    /// What `.` and `~` stand for in a rule about its paths.
    #[serde(skip)]
    pub anchors: Anchors,
    #[serde(skip)]
    pub(crate) sources: Sources,
}

/// The texts that a plan was read from, which tell what in it is secret.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    pub(crate) call: String,
    pub(crate) files: BTreeMap<PathBuf, String>,
    /// Made when it is first needed, because most plans are allowed and never quoted.
    redactor: OnceLock<Redactor>,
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
    /// What its arguments may be without the options before a subcommand: `deploy` for
    /// `make -C web deploy`. Options change what a command does, so these are no ground for an allow.
    #[serde(skip)]
    pub bare_arguments: Vec<String>,
    /// Its working directory.
    pub directory: Word,
    /// The index of the step that starts this one, and how.
    pub parent: Option<(usize, Via)>,
    /// What it does. Never empty: a step that does nothing says so.
    pub effects: Vec<Effect>,
    /// What `git rm` removes and git can bring back. `effects` has these as edits, since nothing is
    /// lost, but a rule against deleting is about them too.
    #[serde(skip)]
    pub restorable_deletes: Vec<Effect>,
    /// If it runs code that cannot be read in full, the existing paths outside the project that it
    /// gives that code: as arguments, as options' values and in variables on the line.
    #[serde(skip)]
    pub paths_given: Vec<Target>,
    /// The databases that it may change in ways that cannot be read, as a migration does.
    #[serde(skip)]
    pub exposures: Vec<Exposure>,
    /// Whether the line gives it a variable that may change what it does.
    #[serde(skip)]
    pub(crate) has_unknown_variable: bool,
    /// The directory to which its program moved by an option, as `make -C` does.
    #[serde(skip)]
    pub(crate) moved_to: Option<Word>,
    /// If it runs an unknown program, the variables that tell looking from acting, as `DRY_RUN=1`.
    #[serde(skip)]
    pub(crate) mode_variables: Vec<String>,
    /// The inherited variables that are expanded in its heredoc or here-string.
    #[serde(skip)]
    pub(crate) input_variables: Vec<String>,
}

impl Step {
    /// The directory in which it does its work.
    pub fn works_in(&self) -> &Word {
        self.moved_to.as_ref().unwrap_or(&self.directory)
    }

    /// Whether `effect`, which is one of its own, destroys something in its exposed databases.
    pub fn is_loss_in_exposed(&self, effect: &Effect) -> bool {
        let is_loss = match &effect.act {
            Act::Resource { op, service, .. } => {
                matches!(op, ResourceOp::Destroy | ResourceOp::Wipe) && service != UNREAD_TASK
            }
            // A framework's own console runs SQL on whatever database the framework finds.
            Act::Sql(statement) => matches!(statement.database, Database::Other { .. }),
            _ => false,
        };
        is_loss && self.exposures.iter().any(|exposure| exposure.hazard != Hazard::Guess)
    }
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

/// What stands for the service of a task that is judged by its name alone.
pub(crate) const UNREAD_TASK: &str = "the unread task";

impl Plan {
    /// The call that it was read from, with its secrets masked.
    pub fn redacted_call(&self) -> String {
        self.redact(&self.sources.call)
    }

    /// The effects of every step.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.steps.iter().flat_map(|step| &step.effects)
    }

    /// A text about this call, with its secrets masked. The steps and effects hold the real values,
    /// since rules and backups need them, so whatever quotes one goes through here.
    pub fn redact(&self, text: &str) -> String {
        self.redactor().redact(text)
    }

    /// Knows the secrets in the call, in the files that it runs, and in its words after expansion.
    pub fn redactor(&self) -> &Redactor {
        self.sources.redactor.get_or_init(|| {
            let mut redactor = Redactor::default();
            redactor.learn(&self.sources.call);
            for (path, text) in &self.sources.files {
                redactor.learn_file(path, text);
            }
            for step in &self.steps {
                redactor.learn(&Word::list(&step.words));
            }
            redactor
        })
    }
}

/// Two plans that do the same are equal, whatever they were read from.
impl PartialEq for Sources {
    fn eq(&self, _other: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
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
