//! Credentials that a program prints, and where they go from there.
//!
//! One that a substitution captures is a hole that bears its issuer's name. So it is recognised
//! after any number of assignments and quotes.

use crate::model::word::is_hole;
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Act, FileOp, Location, Place, ResourceOp, Target, Via, Word};

const MARK: &str = "token-from-";

/// The programs whose tokens are good at one service only, and that service's domains.
const DOMAINS: [(&str, &str); 6] = [
    ("gh", "github.com githubusercontent.com ghcr.io ghe.com githubcopilot.com github.ai"),
    ("glab", "gitlab.com"),
    ("gcloud", "googleapis.com google.com run.app cloudfunctions.net appspot.com gcr.io pkg.dev"),
    ("az", "azure.com azure.net microsoft.com windows.net azurecr.io azurewebsites.net"),
    ("heroku", "heroku.com"),
    ("fly flyctl", "fly.io machines.dev"),
];

/// Reports that `what`, a command of the program `issuer`, prints a credential.
pub(super) fn reveal(reader: &mut Reader<'_>, issuer: &str, what: String) {
    // A credential that is captured for the next command to use is not shown to the agent.
    if reader.scope.via.contains(Via::Substitution) {
        reader.stdout = Stream::text(Word::inherited(&format!("{MARK}{issuer}.")).text());
        return reader.resource(ResourceOp::Read, &what, &[]);
    }
    let location = Location::Foreign(format!("the output of `{what}`"));
    let target = Target {
        location,
        written: what,
        place: Place::Credentials,
        content: None,
        link: None,
        on_host: None,
    };
    reader.effect(Act::File { op: FileOp::Read, target });
}

/// The programs whose captured credentials are in these words.
pub(super) fn issuers_in(words: &[Word]) -> Vec<String> {
    let mut issuers = Vec::new();
    for word in words.iter().filter(|word| word.text().contains(is_hole)) {
        for rest in word.to_string().split(&format!("${MARK}")).skip(1) {
            issuers.extend(rest.split('.').next().map(str::to_owned));
        }
    }
    issuers
}

/// Reports that a program prints these words, if a captured credential is among them.
pub(super) fn report_printed(reader: &mut Reader<'_>, program: &str, words: &[Word]) {
    if let Some(issuer) = issuers_in(words).first() {
        reveal(reader, issuer, format!("{program} with a credential from {issuer}"));
    }
}

/// Whether a host may be where an issuer's credential belongs. A vault's may belong anywhere.
pub(super) fn may_belong_at(issuer: &str, host: &str) -> bool {
    let Some((_, domains)) = DOMAINS.iter().find(|(programs, _)| listed(programs, issuer)) else {
        return true;
    };
    let host = format!(".{}", host.to_ascii_lowercase());
    domains.split_ascii_whitespace().any(|domain| host.ends_with(&format!(".{domain}")))
}
