//! Posting a verdict to a chat.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::tls::TlsConfig;

use crate::text::{printable, shorten};
use crate::{Decision, Error, Record, Result};

const PATIENCE: Duration = Duration::from_secs(5);

/// A chat's incoming webhook. Its URL is a credential, and is never shown or passed as an argument.
pub struct Webhook {
    url: String,
}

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
        let hand_over = || {
            let mut command = Command::new(std::env::current_exe()?);
            // An agent waits until the hook's output is closed, so the child must not hold it.
            command.args(["notify", "--deliver"]).stdout(Stdio::null()).stderr(Stdio::null());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            let mut child = command.stdin(Stdio::piped()).spawn()?;
            if let Some(mut stdin) = child.stdin.take() {
                stdin.write_all(&serde_json::to_vec(&delivery)?)?;
            }
            // A supervisor lives on, and would otherwise collect zombies.
            std::thread::Builder::new().spawn(move || child.wait()).map(drop)
        };
        hand_over().map_err(|error| Error::Webhook(format!("its sender did not start ({error})")))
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

fn post(url: &str, text: &str) -> Result<()> {
    #[allow(deprecated, reason = "the other provider would add a second crypto library")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(PATIENCE))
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
    let record = record.clone().scrubbed();
    let icon = match record.decision {
        Decision::Deny | Decision::Tripped => "🛑",
        Decision::Ask => "⚠️",
        _ => "✅",
    };
    let decision = record.decision.name().to_uppercase();
    let observed = if record.enforced == Some(false) { " (observed, not enforced)" } else { "" };
    let mut text = format!(
        "{icon} *termaxa {decision}* [{}]{observed}\n`{}`\n{}\n_{}_",
        record.source,
        inert(&record.command, false),
        inert(&record.reason, true),
        inert(&record.cwd, true)
    );
    for crossing in record.tripwires.iter().take(5) {
        let line = format!("tripwire {}: {}", crossing.category, crossing.subjects.join(", "));
        text += &format!("\n{}", inert(&line, true));
    }
    text
}

/// Swaps what chats act on for look-alikes, since no two chats escape in the same way.
fn inert(text: &str, is_prose: bool) -> String {
    let swap = |c| match c {
        '`' => 'ˋ',
        '@' => '＠',
        '<' => '‹',
        '>' => '›',
        '*' if is_prose => '∗',
        '_' if is_prose => 'ˍ',
        '~' if is_prose => '∼',
        '|' if is_prose => '¦',
        '#' if is_prose => '＃',
        '[' if is_prose => '［',
        ']' if is_prose => '］',
        c => c,
    };
    // The zero-width space keeps a chat from linking a URL and fetching its preview.
    let text: String = shorten(&printable(text), 400).chars().map(swap).collect();
    text.replace("://", ":\u{200b}//")
}
