//! The names of files that hold secrets. Every crate asks here, so that no two lists can drift.
//!
//! There are two questions. A verdict needs a narrow answer, because a false alarm interrupts
//! somebody: those functions are private, and reach a policy as a [`Place`](crate::Place). Hiding or
//! encrypting a file needs a wide answer, because a false alarm costs nothing: that is
//! [`may_hold_secret`], which covers all that the narrow answer does.

use std::ffi::OsStr;
use std::path::Path;

use super::name_of;
use crate::text::listed;

/// Where tools keep keys and tokens, relative to a home directory.
pub(super) const HOME_CREDENTIALS: &[&str] = &[
    ".aws",
    ".azure",
    ".cache/huggingface/token",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/op",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".docker/config.json",
    ".fly/config.yml",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gnupg",
    ".kube/config",
    ".local/share/keyrings",
    ".local/share/opencode/auth.json",
    ".local/share/uv/credentials",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".oci",
    ".password-store",
    ".pgpass",
    ".pi/agent/auth.json",
    ".pulumi/credentials.json",
    ".pypirc",
    ".s3cfg",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    "_netrc",
    "AppData/Local/Microsoft/Credentials",
    "AppData/Local/Microsoft/Vault",
    "AppData/Local/glab-cli/config.yml",
    "AppData/Roaming/GitHub CLI/hosts.yml",
    "AppData/Roaming/Microsoft/Credentials",
    "AppData/Roaming/Microsoft/Protect",
    "AppData/Roaming/Microsoft/UserSecrets",
    "AppData/Roaming/com.vercel.cli/Data/auth.json",
    "AppData/Roaming/doctl",
    "AppData/Roaming/gcloud",
    "AppData/Roaming/gnupg",
    "AppData/Roaming/postgresql/pgpass.conf",
    "AppData/Roaming/rclone/rclone.conf",
    "AppData/Roaming/sops/age",
    "AppData/Roaming/terraform.d/credentials.tfrc.json",
    "Library/Application Support/com.vercel.cli/auth.json",
    "Library/Application Support/doctl",
    "Library/Application Support/glab-cli/config.yml",
    "Library/Application Support/sops/age",
    "Library/Keychains",
    // A browser's profile holds its cookies and saved passwords.
    ".config/BraveSoftware",
    ".config/chromium",
    ".config/google-chrome",
    ".mozilla/firefox",
    "AppData/Local/BraveSoftware/Brave-Browser/User Data",
    "AppData/Local/Chromium/User Data",
    "AppData/Local/Google/Chrome/User Data",
    "AppData/Local/Microsoft/Edge/User Data",
    "AppData/Roaming/Mozilla/Firefox/Profiles",
    "AppData/Roaming/Opera Software",
    "Library/Application Support/Arc/User Data",
    "Library/Application Support/BraveSoftware",
    "Library/Application Support/Chromium",
    "Library/Application Support/Firefox/Profiles",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Microsoft Edge",
    "Library/Containers/com.apple.Safari/Data/Library/Cookies",
    "Library/Cookies",
];

/// Folders that are hidden whole, because users add keys there under names of their own.
const HOME_CREDENTIAL_FOLDERS: &[&str] = &[".config/rclone", ".config/sops", ".kube"];

/// Folders in which any file may be a secret, wherever they are.
const LIKELY_FOLDERS: &str = ".docker .kube gcloud secrets";
/// What a likely secret is called up to its first dot.
const LIKELY_STEMS: &str = "credentials secrets id_rsa id_dsa id_ecdsa id_ed25519";
/// These count after any dot, as in `prod.tfstate.backup`.
const LIKELY_EXTENSIONS: &str = "env pem key p12 pfx jks keystore tfvars tfstate";

/// Whether a file should be hidden or encrypted, going by its path alone.
pub fn may_hold_secret(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let lowercase = name.to_lowercase();
    is_likely_name(&lowercase)
        || describe(lowercase.as_ref()).is_some()
        || is_git_crypt_key(path)
        || is_in_likely_folder(path)
}

/// Whether a file would most likely give a secret away if it were published. Unlike
/// [`may_hold_secret`], this leaves out samples, and source code that is only named after secrets.
pub fn should_stay_private(path: &Path) -> bool {
    const DATA: &str = "json yaml yml toml ini txt xml csv properties conf cfg";
    const ALWAYS: &str = "pem tfvars tfstate npmrc pypirc";
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if is_sample(&name) {
        return false;
    }
    let is_data_or_key = match name.rsplit_once('.') {
        Some((_, extension)) => listed(DATA, extension) || listed(ALWAYS, extension),
        None => true,
    };
    describe(name.as_ref()).is_some() || (is_data_or_key && may_hold_secret(path))
}

/// The files and folders that hold keys and tokens, relative to a home directory. None holds another.
pub fn credentials_in_home() -> impl Iterator<Item = &'static Path> {
    let folders = HOME_CREDENTIAL_FOLDERS.iter().map(Path::new);
    let others = HOME_CREDENTIALS.iter().map(Path::new);
    folders.chain(others.filter(|path| !is_in_credential_folder(path)))
}

/// What a file or a folder of this name holds, in a few words, if that is surely secret.
pub fn describe(name: &OsStr) -> Option<&'static str> {
    match name.to_str()? {
        ".ssh" => Some("SSH keys"),
        ".aws" => Some("AWS credentials"),
        ".azure" => Some("Azure credentials"),
        ".gnupg" => Some("GPG keys"),
        ".kube" => Some("cluster credentials"),
        ".netrc" | ".pgpass" | ".git-credentials" => Some("passwords"),
        "application_default_credentials.json" => Some("Google Cloud credentials"),
        name if is_private_key(name) => Some("a private key"),
        name if is_secret_settings(name) => Some("secrets"),
        _ => None,
    }
}

/// Whether this is `.env` or one of its kin, and not a sample of one that is there to be committed.
pub(crate) fn is_secret_settings(name: &str) -> bool {
    let is_settings = listed(".env .envrc .dev.vars .flaskenv .secrets", name)
        || name.starts_with(".env.")
        || name.ends_with(".env");
    is_settings && !is_sample(name)
}

fn is_sample(name: &str) -> bool {
    const SAMPLE_MARKS: &str = "example sample template tmpl tpl dist defaults schema";
    name.split('.').any(|part| listed(SAMPLE_MARKS, part))
}

/// Whether this is the private half of an SSH key. The public half has an extension.
pub(super) fn is_ssh_key(name: &str) -> bool {
    const STARTS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
    STARTS.iter().any(|start| name.starts_with(start)) && !name.contains('.')
}

/// Whether a file of this name is a private key, wherever it is.
pub fn is_private_key(name: &str) -> bool {
    const ACCOUNT_KEYS: [&str; 4] =
        ["service-account", "service_account", "serviceaccount", "client_secret"];
    let name = &name.to_ascii_lowercase();
    let is_key = match name.rsplit_once('.') {
        Some((_, "key" | "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore")) => true,
        // Most `.pem` files are certificates, which are public.
        Some((stem, "pem")) => stem.contains("key") || stem.contains("private"),
        Some((stem, "json")) => {
            stem.ends_with("keypair") || ACCOUNT_KEYS.iter().any(|start| stem.starts_with(start))
        }
        _ => is_ssh_key(name),
    };
    is_key && !is_named_as_public(name)
}

/// `rsa_pub.key` and `publickey.pem` are, and `service-account-pubsub.json` is not.
fn is_named_as_public(lowercase: &str) -> bool {
    let mut words = lowercase.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| word.ends_with("pub") || word.contains("pubkey") || word.contains("public"))
}

/// Whether this is where git-crypt keeps, in the clear, the keys to a repository's encrypted files.
pub(super) fn is_git_crypt_key(path: &Path) -> bool {
    path.ancestors().take(2).any(|folder| folder.ends_with("git-crypt/keys"))
}

fn is_likely_name(lowercase: &str) -> bool {
    let mut parts = lowercase.split('.');
    let stem = parts.next().unwrap_or_default();
    lowercase.starts_with(".env")
        || listed(".npmrc .pypirc hosts.yml", lowercase)
        || listed(LIKELY_STEMS, stem)
        || parts.any(|extension| listed(LIKELY_EXTENSIONS, extension))
}

/// Any folder may be a home, or a copy of one, so a home's credentials count at every depth.
fn is_in_likely_folder(path: &Path) -> bool {
    let mut names = path.iter();
    loop {
        let rest = names.as_path();
        let Some(name) = names.next() else { return false };
        let name = name_of(name.as_ref());
        // A backup asks about every file, so the long list is tried only where it can match.
        let may_be_in_home =
            name.starts_with('.') || matches!(name, "Library" | "AppData" | "_netrc");
        if may_be_in_home && credentials_in_home().any(|top| rest.starts_with(top)) {
            return true;
        }
        if listed(LIKELY_FOLDERS, name) {
            return true;
        }
    }
}

fn is_in_credential_folder(path: &Path) -> bool {
    HOME_CREDENTIAL_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_may_be_secret_is_known_by_name_or_folder() {
        let secret = ".env .env.example prod.env .flaskenv .dev.vars a/.ssh/work TLS.PEM AuthKey.p8 \
            serviceAccountKey.json id_rsa_work x.tfstate.backup credentials.json a/secrets/b .NETRC";
        for path in secret.split_whitespace() {
            assert!(may_hold_secret(path.as_ref()), "{path}");
        }
        for path in "env.rs environment.md keys.txt src/key.rs monkey .config/nvim/x".split(' ') {
            assert!(!may_hold_secret(path.as_ref()), "{path}");
        }
    }

    #[test]
    fn whatever_a_verdict_guards_in_a_home_is_also_hidden() {
        for guarded in HOME_CREDENTIALS.iter().map(Path::new) {
            assert!(may_hold_secret(&Path::new("/home/dev").join(guarded)), "{guarded:?}");
            let covering = credentials_in_home().filter(|top| guarded.starts_with(top));
            assert_eq!(covering.count(), 1, "{guarded:?}");
        }
    }
}
