//! Infrastructure changes whose plan can be previewed.

use std::fmt;

use serde::Serialize;

use crate::{Target, Word};

/// A `terraform apply` or `tofu apply` that is not a destroy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Apply {
    /// `terraform` or `tofu`.
    pub program: String,
    /// The configuration's directory, after `-chdir`.
    pub directory: Target,
    /// A saved plan, relative to that directory.
    pub saved_plan: Option<Word>,
    /// The options that shape the plan, each as one word: `-var=…`, `-var-file=…`, `-target=…`.
    #[serde(skip)]
    pub options: Vec<Word>,
    /// The variables set on the line.
    #[serde(skip)]
    pub environment: Vec<(String, Word)>,
}

impl fmt::Display for Apply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} apply in {}", self.program, self.directory)
    }
}
