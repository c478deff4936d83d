//! The headers of an `apply_patch` envelope, which are all that is read of one.

use std::fmt;

/// What a patch does to the file that a header names.
#[derive(Clone, Copy)]
pub(crate) enum Header {
    Add,
    Update,
    /// The new name of the file in the [`Header::Update`] just before.
    MoveTo,
    Delete,
}

impl Header {
    fn label(self) -> &'static str {
        match self {
            Self::Add => "Add File:",
            Self::Update => "Update File:",
            Self::MoveTo => "Move to:",
            Self::Delete => "Delete File:",
        }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

/// Each header, with its path.
pub(crate) fn headers(patch: &str) -> Vec<(Header, &str)> {
    let mut headers = Vec::new();
    for line in patch.lines() {
        // `apply_patch` accepts an indented header, so this does too.
        let Some(rest) = line.trim().strip_prefix("*** ") else { continue };
        for header in [Header::Add, Header::Update, Header::MoveTo, Header::Delete] {
            if let Some(path) = rest.strip_prefix(header.label()) {
                headers.push((header, path.trim()));
            }
        }
    }
    headers
}
