//! Posting a verdict to a chat.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::tls::TlsConfig;

use crate::text::{printable, shorten};
use crate::{Decision, Error, Record, Result};

const TIMEOUT: Duration = Duration::from_secs(5);
/// The most that a message holds of any one text, and of the tripwires.
const TEXT_BYTES: usize = 400;
const TRIPWIRE_LIMIT: usize = 5;

/// A chat's incoming webhook. Its URL is a credential, and is never shown or passed as an argument.
pub struct Webhook {
    url: String,
}

/// What the detached sender reads on its standard input.
#[derive(Serialize, Deserialize)]
struct Delivery {
    url: String,
    text: String,
}

impl Webhook {
    /// The webhook at `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into() }
    }

    /// Has `record` posted by a detached `termaxa notify --deliver`, and does not wait for it.
    pub fn send_detached(&self, record: &Record) -> Result<()> {
        let delivery = Delivery { url: self.url.clone(), text: message(record) };
        start_sender(&delivery)
            .map_err(|error| Error::Webhook(format!("its sender did not start ({error})")))
    }

    /// The other end of [`send_detached`](Self::send_detached): posts what that wrote.
    pub fn deliver(input: impl Read) -> Result<()> {
        let Delivery { url, text } = serde_json::from_reader(input)
            .map_err(|_| Error::Webhook("its sender was handed no message".into()))?;
        post(&url, &text)
    }

    /// Posts `record`, and waits for the answer.
    pub fn send(&self, record: &Record) -> Result<()> {
        post(&self.url, &message(record))
    }
}

fn start_sender(delivery: &Delivery) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["notify", "--deliver"]).stdin(Stdio::piped());
    // An agent waits until the hook's output is closed, so the child must not hold it.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, it outlives a signal to the hook's.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut child = command.spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(&serde_json::to_vec(delivery)?)?;
    }
    // A supervisor lives on, and would otherwise collect zombies.
    std::thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

fn post(url: &str, text: &str) -> Result<()> {
    #[allow(deprecated, reason = "the other provider would add a second crypto library")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .build()
        .new_agent();
    let body = serde_json::json!({ "text": text }).to_string();
    let problem = match agent.post(url).content_type("application/json").send(body) {
        Ok(response) if response.status().is_success() => return Ok(()),
        Ok(response) => format!("the server answered {}", response.status()),
        Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => {
            "that is not an http or https URL".into()
        }
        Err(error) => error.to_string().replace(url, "the webhook"),
    };
    Err(Error::Webhook(problem))
}

fn message(record: &Record) -> String {
    let record = record.clone().redacted();
    let icon = match record.decision {
        Decision::Deny | Decision::Tripped => "🛑",
        Decision::Ask => "⚠️",
        _ => "✅",
    };
    let decision = record.decision.name().to_uppercase();
    let observed = if record.is_unenforced() { " (observed, not enforced)" } else { "" };
    let mut lines = vec![
        format!("{icon} *termaxa {decision}* [{}]{observed}", record.source),
        format!("`{}`", inert_code(&record.command)),
        inert_prose(&record.reason),
        format!("_{}_", inert_prose(&record.cwd)),
    ];
    for crossing in record.tripwires.iter().take(TRIPWIRE_LIMIT) {
        let subjects = crossing.subjects.join(", ");
        lines.push(inert_prose(&format!("tripwire {}: {subjects}", crossing.category)));
    }
    lines.join("\n")
}

/// `text` for a code span. No two chats escape in the same way, so whatever one of them acts on is
/// swapped for a look-alike.
fn inert_code(text: &str) -> String {
    shorten(&printable(text), TEXT_BYTES)
        .replace('`', "ˋ")
        .replace('@', "＠")
        .replace('<', "‹")
        .replace('>', "›")
        // The zero-width space keeps a chat from linking a URL and fetching its preview.
        .replace("://", ":\u{200b}//")
}

/// Like [`inert_code`], for text outside a code span, where formatting is acted on too.
fn inert_prose(text: &str) -> String {
    inert_code(text)
        .replace('*', "∗")
        .replace('_', "ˍ")
        .replace('~', "∼")
        .replace('|', "¦")
        .replace('#', "＃")
        .replace('[', "［")
        .replace(']', "］")
}
