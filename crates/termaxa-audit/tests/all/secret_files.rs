//! Keeps the redactor's list of secret files in step with the gate's, in `termaxa-parse`.

use std::path::Path;

use termaxa_audit::redact;
use termaxa_parse::secrets;

/// Credentials that hold settings too. What an agent writes there must stay in the record: a line
/// added to `.ssh/authorized_keys`, or a new registry in `.npmrc`, is evidence. A secret among
/// those settings is still masked by its name or its shape.
const MIXED_WITH_SETTINGS: &str = "\
    .aws .azure .config/doctl .config/gcloud .config/gh/hosts.yml .config/glab-cli/config.yml \
    .config/op .config/rclone .config/sops .docker/config.json .fly/config.yml .gnupg .kube \
    .local/share/keyrings .my.cnf .npmrc .oci .password-store .pypirc .s3cfg .ssh Library/Keychains";

/// One name of each kind that the gate is sure is secret.
const SECRET_NAMES: &str = "\
    .env .env.local prod.env .envrc .flaskenv .dev.vars .secrets .netrc .pgpass .git-credentials \
    id_rsa id_dsa id_ecdsa id_ed25519 tls.key private.pem AuthKey.p8 a.p12 a.pfx a.ppk a.jks \
    a.keystore service-account.json service_account.json serviceAccountKey.json \
    client_secret_1.json application_default_credentials.json";

fn is_masked_when_written_to(path: &Path) -> bool {
    !redact(&format!("echo hunter2 > {}", path.display())).contains("hunter2")
}

#[test]
fn each_credential_in_a_home_is_masked_or_known_to_hold_settings() {
    for path in secrets::credentials_in_home() {
        let is_mixed = MIXED_WITH_SETTINGS.split(' ').any(|mixed| path == Path::new(mixed));
        assert_eq!(is_masked_when_written_to(path), !is_mixed, "{}", path.display());
    }
}

#[test]
fn what_is_written_to_a_file_with_a_secrets_name_is_masked() {
    for name in SECRET_NAMES.split(' ') {
        assert!(secrets::describe(name.as_ref()).is_some(), "the gate does not know {name}");
        assert!(is_masked_when_written_to(name.as_ref()), "{name}");
    }
}
