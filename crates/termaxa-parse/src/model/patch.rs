//! The headers of an `apply_patch` envelope or a unified diff, which are all that is read of one.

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
    if headers.is_empty() { unified_headers(patch) } else { headers }
}

fn unified_headers(diff: &str) -> Vec<(Header, &str)> {
    let mut headers = Vec::new();
    for (line, next_line) in diff.lines().zip(diff.lines().skip(1)) {
        if let Some(from) = line.strip_prefix("rename from ")
            && let Some(to) = next_line.strip_prefix("rename to ")
        {
            headers.extend([(Header::Update, from), (Header::MoveTo, to)]);
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = next_line.strip_prefix("+++ ")
        {
            headers.push(match (path_in(old, "a/"), path_in(new, "b/")) {
                (old, "/dev/null") => (Header::Delete, old),
                ("/dev/null", new) => (Header::Add, new),
                (_, new) => (Header::Update, new),
            });
        }
    }
    headers
}

/// The path in a diff's header, without git's `prefix` or the time that may follow a tab.
fn path_in<'a>(header: &'a str, prefix: &str) -> &'a str {
    let name = header.split('\t').next().unwrap_or_default().trim().trim_matches('"');
    name.strip_prefix(prefix).unwrap_or(name)
}
