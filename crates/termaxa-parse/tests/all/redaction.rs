//! What is masked. The cases are in `fixtures/redaction.txt`.

use std::path::Path;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use termaxa_parse::{Redactor, redact, secrets};

/// A case has its secrets between `«` and `»`.
fn with_marked_spans_masked(case: &str) -> String {
    let mut masked = String::new();
    for (index, part) in case.split(['«', '»']).enumerate() {
        let is_marked = index % 2 == 1;
        masked += if is_marked { "[redacted]" } else { part };
    }
    masked
}

#[test]
fn exactly_the_marked_spans_are_masked() {
    let cases = include_str!("../../../../fixtures/redaction.txt").replace('\r', "");
    let mut wrong = Vec::new();
    for case in cases.split("\n\n").filter(|case| !case.starts_with('#')) {
        let expected = with_marked_spans_masked(case);
        let found = redact(&case.replace(['«', '»'], ""));
        if found != expected || redact(&found) != found {
            wrong.push(format!("expected {expected}\n   found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_repetition_makes_it_quadratic() {
    let units = [
        "token=\"",
        "token=' ",
        "a://b:",
        "://",
        "--token ",
        "BEGIN PRIVATE KEY-----",
        "mysql -p'",
        "cookie:",
        "> .env echo \";",
        "token\"",
        "bearer ",
        "token_",
        "name: token value: \"",
        "token:\n",
        "token=\"$(",
        "tee ",
        "echo a ",
        "echo '",
        " secrets set ",
        "into t(password) values(",
        "into (",
        "<<< a;",
        "token is ",
        "<token>",
        "token: a",
        "a password=aaaaaaaa1",
        ">",
        "token=\\\"",
    ];
    for unit in units {
        let text = unit.repeat(300_000 / unit.len());
        let began = Instant::now();
        redact(&text);
        assert!(began.elapsed() < Duration::from_secs(10), "{unit}");
    }
}

/// What the scanners look for, to be strung together at random.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "token", "--password", "cookie", "Bearer", "=", ":", " ", "\n", "'", "\"", "\\", "$(", "é", "://", "@",
    "/", "curl -u", "mysql -p", "echo ", "> .env", "<<", "E", "BEGIN PRIVATE KEY", "-----", "?key", ";",
    " kv put ", "into t(token) values(", ",", ")", "<", ">", "Set-Content ", "…", "x9f3k2mq",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_never_panics_or_moves_a_line(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12)) {
        let text = pieces.concat();
        redact(&text);
        let file = Redactor::default().redact_file("a.py".as_ref(), &text);
        prop_assert_eq!(file.matches('\n').count(), text.matches('\n').count());
    }
}

#[test]
fn source_code_keeps_its_expressions() {
    let code = "token = lexer.next()\nconnect(password=password)\nAPI_TOKEN: str = 'x9f3'\n";
    let shown = Redactor::default().redact_file("a.py".as_ref(), code);
    assert_eq!(shown, code.replace("x9f3", "[redacted]"));
}

/// Credentials that hold settings too. What an agent writes there must stay in the record: a line
/// added to `.ssh/authorized_keys`, or a new registry in `.npmrc`, is evidence. A secret among
/// those settings is still masked by its name or its shape.
const MIXED_WITH_SETTINGS: &str = "\
    .aws .azure .config/doctl .config/gcloud .config/gh/hosts.yml .config/glab-cli/config.yml \
    .config/op .config/rclone .config/sops .docker/config.json .fly/config.yml .gnupg .kube \
    .local/share/keyrings .my.cnf .npmrc .oci .password-store .pypirc .s3cfg .ssh Library/Keychains";

/// The same tools' folders on Windows and macOS, those systems' own vaults, and browsers' profiles.
const MIXED_ELSEWHERE: &str = "\
    AppData/Local/Microsoft/Credentials,AppData/Roaming/Microsoft/Credentials,\
    AppData/Roaming/Microsoft/Protect,AppData/Roaming/GitHub CLI/hosts.yml,AppData/Roaming/doctl,\
    AppData/Roaming/gcloud,AppData/Roaming/gnupg,AppData/Roaming/rclone/rclone.conf,\
    AppData/Roaming/sops/age,Library/Application Support/doctl,Library/Application Support/sops/age,\
    .config/chromium,.config/google-chrome,.mozilla/firefox,AppData/Local/Google/Chrome/User Data,\
    AppData/Local/Microsoft/Edge/User Data,AppData/Roaming/Mozilla/Firefox/Profiles,\
    Library/Application Support/Firefox/Profiles,Library/Application Support/Google/Chrome,\
    Library/Application Support/Microsoft Edge,Library/Cookies,AppData/Local/Microsoft/Vault,\
    AppData/Local/glab-cli/config.yml,AppData/Roaming/Microsoft/UserSecrets,.config/BraveSoftware,\
    AppData/Local/BraveSoftware/Brave-Browser/User Data,AppData/Local/Chromium/User Data,\
    AppData/Roaming/Opera Software,Library/Application Support/Arc/User Data,\
    Library/Application Support/BraveSoftware,Library/Application Support/Chromium,\
    Library/Application Support/glab-cli/config.yml,\
    Library/Application Support/com.vercel.cli/auth.json,\
    Library/Containers/com.apple.Safari/Data/Library/Cookies";

/// One name of each kind that the gate is sure is secret.
const SECRET_NAMES: &str = "\
    .env .env.local prod.env .envrc .flaskenv .dev.vars .secrets .netrc .pgpass .git-credentials \
    id_rsa id_dsa id_ecdsa id_ed25519 tls.key private.pem AuthKey.p8 a.p12 a.pfx a.ppk a.jks \
    a.keystore service-account.json service_account.json serviceAccountKey.json \
    client_secret_1.json application_default_credentials.json";

fn is_masked_when_written_to(path: &Path) -> bool {
    !redact(&format!("echo hunter2 > '{}'", path.display())).contains("hunter2")
}

#[test]
fn each_credential_in_a_home_is_masked_or_known_to_hold_settings() {
    for path in secrets::credentials_in_home() {
        let mut mixed = MIXED_WITH_SETTINGS.split(' ').chain(MIXED_ELSEWHERE.split(','));
        let is_mixed = mixed.any(|mixed| path == Path::new(mixed));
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

#[test]
fn a_column_with_a_telling_heading_is_masked() {
    let table = "User name,Secret access key,Note\r\n\"Doe, J\",abc,first\r\nme,\"x,y\",\r\n";
    assert_eq!(
        Redactor::default().redact_file("users.csv".as_ref(), table),
        "User name,Secret access key,Note\r\n\"Doe, J\",[redacted],first\r\nme,[redacted],\r\n"
    );
}
