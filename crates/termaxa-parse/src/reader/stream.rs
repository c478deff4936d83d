//! What flows through a pipe, a redirect or a substitution.

use std::rc::Rc;

use crate::Word;
use crate::model::word::HOLE;

/// Text with holes, and where it comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stream {
    pub(crate) text: Rc<str>,
    pub(crate) source: Source,
    /// The one file that it is a copy of, perhaps expanded, as an absolute path.
    pub(crate) file: Option<Word>,
}

/// Where a stream comes from, which decides whether a shell may be trusted to run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Nothing is connected: a terminal, or the agent's empty input.
    None,
    /// The command line, a file or a local program.
    Local,
    /// The network. A filter's output inherits this from its input.
    Download,
}

impl Stream {
    pub(crate) fn none() -> Self {
        Self { text: "".into(), source: Source::None, file: None }
    }

    pub(crate) fn unknown() -> Self {
        Self::text(&HOLE.to_string())
    }

    pub(crate) fn download() -> Self {
        Self { source: Source::Download, ..Self::unknown() }
    }

    pub(crate) fn text(text: &str) -> Self {
        Self { text: text.into(), source: Source::Local, file: None }
    }
}
