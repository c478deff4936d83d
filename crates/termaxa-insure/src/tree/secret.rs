//! Which files are encrypted in a backup.

use std::ffi::OsStr;
use std::path::Path;

const POLICY: &str = ".termaxa/policy.yaml";
const FOLDERS: [&str; 8] =
    [".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", "gcloud", "secrets"];
const NAMES: [&str; 8] = [
    ".envrc",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".dev.vars",
    "hosts.yml",
];
const STEMS: [&str; 6] = ["credentials", "secrets", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const EXTENSIONS: [&str; 9] =
    ["env", "pem", "key", "p12", "pfx", "jks", "keystore", "tfvars", "tfstate"];

/// Wider than the policy's idea of a secret, since a false alarm here costs nothing. The gate's
/// policy counts, because a webhook's URL may be written in it.
pub(crate) fn is_secret(path: &Path) -> bool {
    let name = path.file_name().map(OsStr::to_string_lossy).unwrap_or_default().to_lowercase();
    let mut parts = name.split('.');
    NAMES.contains(&&*name)
        || parts.next().is_some_and(|stem| STEMS.contains(&stem))
        || parts.any(|extension| EXTENSIONS.contains(&extension))
        || name.starts_with(".env")
        || crate::history::repository_of(path).is_some_and(|_| is_config_or_object(path, &name))
        || path.ends_with(POLICY)
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}

/// A remote's URL may hold a token, and any object may be a secret that was once committed.
fn is_config_or_object(path: &Path, name: &str) -> bool {
    name == "config" || path.iter().any(|part| part == "objects")
}

/// Whether a file's lines may be printed. A change of policy is there to be reviewed.
pub(crate) fn may_be_shown(path: &Path) -> bool {
    path.ends_with(POLICY) || !is_secret(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_are_known_by_name_or_folder() {
        let secret =
            ".env .env.local prod.env a/.ssh/work TLS.PEM x.tfstate.backup credentials.json";
        let plain = "env.rs environment.md keys.txt src/key.rs monkey README";
        for (names, expected) in [(secret, true), (plain, false)] {
            for name in names.split(' ') {
                assert_eq!(super::is_secret(name.as_ref()), expected, "{name}");
            }
        }
    }
}
