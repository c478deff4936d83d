//! Which files' lines are never printed.

use std::path::Path;

use termaxa_parse::secrets::may_hold_secret;

const POLICY: &str = ".termaxa/policy.yaml";

/// The gate's policy counts, because a webhook's URL may be written in it.
pub(crate) fn is_secret(path: &Path) -> bool {
    may_hold_secret(path) || is_secret_of_repository(path) || path.ends_with(POLICY)
}

/// Whether a file's lines may be printed. A change of policy is there to be reviewed.
pub(crate) fn may_be_shown(path: &Path) -> bool {
    path.ends_with(POLICY) || !is_secret(path)
}

/// A remote's URL may hold a token, and any object may be a secret that was once committed.
fn is_secret_of_repository(path: &Path) -> bool {
    let is_config_or_object = path.ends_with("config") || path.iter().any(|name| name == "objects");
    is_config_or_object && path.iter().any(|name| name == ".git")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_lines_of_secrets_are_not_shown() {
        for path in [".env", "AuthKey.p8", "a/.ssh/work", ".git/config", "a/.git/objects/12/34"] {
            assert!(!super::may_be_shown(path.as_ref()), "{path}");
        }
        for path in ["src/key.rs", "config", "src/objects/a.rs", ".termaxa/policy.yaml"] {
            assert!(super::may_be_shown(path.as_ref()), "{path}");
        }
    }
}
