//! What ends a subcommand early.

use std::fmt;
use std::process::ExitCode;

/// The exit status of a usage error or an internal one.
pub(crate) const STATUS: u8 = 2;

/// How a subcommand ends.
pub(crate) type Exit = Result<ExitCode, Failure>;

/// A message that names the cause and the next step. Any library's error converts to one.
#[derive(Debug)]
pub(crate) struct Failure(String);

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn cannot_start(program: &std::process::Command, error: &std::io::Error) -> Self {
        let name = program.get_program().display();
        Self(format!("`{name}` could not start: {error}. Check its name and PATH."))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::out::printable_lines(&self.0))
    }
}
