//! Finds a session's directory where its transcript only hints at it.

use std::path::Path;

use sha2::{Digest, Sha256};

/// Gemini and Cursor do not name their directory, but say enough to recognise it in a path.
pub(super) enum DirectoryClue {
    /// The path's digest, in hex.
    Sha256(String),
    /// The path with its punctuation changed to dashes.
    Slug(String),
}

impl DirectoryClue {
    /// How many paths of one call are tried, and how many folders above each.
    const PATH_LIMIT: usize = 16;
    const DEPTH_LIMIT: usize = 32;

    /// The directory that fits, among the absolute paths in a tool's arguments and their parents.
    pub(super) fn find_in(&self, arguments: &str) -> Option<String> {
        let paths = arguments.split(['"', '\'', ' ', '\\']).filter(|word| word.starts_with('/'));
        for path in paths.take(Self::PATH_LIMIT) {
            for folder in Path::new(path).ancestors().take(Self::DEPTH_LIMIT) {
                if let Some(folder) = folder.to_str()
                    && self.fits(folder)
                {
                    return Some(folder.into());
                }
            }
        }
        None
    }

    fn fits(&self, folder: &str) -> bool {
        match self {
            Self::Sha256(hex) => format!("{:x}", Sha256::digest(folder)) == *hex,
            Self::Slug(slug) => without_punctuation(folder) == without_punctuation(slug),
        }
    }
}

fn without_punctuation(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}
