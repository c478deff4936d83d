//! Why something could not be done, and what to do about it.

use std::error::Error;
use std::{fmt, io};

use termaxa_audit::printable;

/// An error for a person to read. Every kind names its cause and the next step.
///
/// Any error converts to one with `?`, which is why this is not itself an [`Error`].
#[derive(Debug)]
pub enum Failure {
    /// What was asked cannot be done as things stand.
    Usage {
        /// What stands in the way, as a clause.
        cause: String,
        /// What the user can do, as a sentence.
        next_step: String,
    },
    /// The operating system refused.
    System {
        /// What could not be done, as a clause.
        cause: String,
        /// What the system said.
        source: io::Error,
        /// What the user can do, as a sentence.
        next_step: String,
    },
    /// A library failed. Its own message has the next step.
    Library(Box<dyn Error + Send + Sync>),
}

impl Failure {
    /// A [`Failure::Usage`].
    pub fn usage(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::Usage { cause: cause.into(), next_step: next_step.into() }
    }

    /// A [`Failure::System`].
    pub fn system(
        cause: impl Into<String>,
        source: io::Error,
        next_step: impl Into<String>,
    ) -> Self {
        Self::System { cause: cause.into(), source, next_step: next_step.into() }
    }
}

impl<E: Error + Send + Sync + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Library(Box::new(error))
    }
}

/// A message may quote an agent's text, so it is escaped for the terminal. Its line breaks stay.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = match self {
            Self::Usage { cause, next_step } => format!("{cause}. {next_step}"),
            Self::System { cause, source, next_step } => format!("{cause}: {source}. {next_step}"),
            Self::Library(error) => error.to_string(),
        };
        let lines: Vec<_> = message.split('\n').map(printable).collect();
        f.write_str(&lines.join("\n"))
    }
}
