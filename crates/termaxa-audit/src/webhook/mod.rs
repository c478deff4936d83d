//! Posting a verdict to a chat.

mod chat;
mod message;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::http::HeaderMap;
use ureq::tls::TlsConfig;

use self::chat::Chat;
use self::message::Message;
use crate::{Error, Record, Result};

const TIMEOUT: Duration = Duration::from_secs(5);
const TRIES: u32 = 4;
const USUAL_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A chat's incoming webhook. Its URL is a credential, and is never shown or passed as an argument.
pub struct Webhook {
    url: String,
}

/// What the detached sender reads on its standard input.
#[derive(Serialize, Deserialize)]
struct Delivery {
    url: String,
    body: Value,
}

impl Webhook {
    /// The webhook at `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into() }
    }

    /// What another process needs to post `record`, so that no verdict waits for a server.
    pub fn delivery(&self, record: &Record) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&Delivery { url: self.url.clone(), body: self.body(record) })
    }

    /// Posts a [`delivery`](Self::delivery).
    pub fn deliver(input: impl Read) -> Result<()> {
        let Delivery { url, body } = serde_json::from_reader(input)
            .map_err(|_| Error::Webhook("its sender was handed no message".into()))?;
        post(&url, &body)
    }

    /// Posts `record`, and waits for the answer.
    pub fn send(&self, record: &Record) -> Result<()> {
        post(&self.url, &self.body(record))
    }

    /// Whether the chat answers before it has tried to show a message, so that success proves little.
    pub fn only_queues(&self) -> bool {
        Chat::at(&self.url) == Chat::Teams
    }

    fn body(&self, record: &Record) -> Value {
        Chat::at(&self.url).body(&Message::of(record))
    }
}

/// Posts, and tries again if the chat says that it is busy. A burst of refusals can make it so.
fn post(url: &str, body: &Value) -> Result<()> {
    #[allow(deprecated, reason = "the other provider would add a second crypto library")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .build()
        .new_agent();
    let mut tries_left = TRIES;
    loop {
        let sent = agent.post(url).content_type("application/json").send(body.to_string());
        let response = sent.map_err(|error| Error::Webhook(describe(&error, url)))?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        tries_left -= 1;
        let is_busy = matches!(status.as_u16(), 429 | 503);
        if !is_busy || tries_left == 0 {
            return Err(Error::Webhook(format!("the server answered {status}")));
        }
        std::thread::sleep(pause_asked_for(response.headers()));
    }
}

fn pause_asked_for(headers: &HeaderMap) -> Duration {
    let seconds = headers.get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
    let asked = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    asked.unwrap_or(USUAL_PAUSE).min(LONGEST_PAUSE)
}

fn describe(error: &ureq::Error, url: &str) -> String {
    match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "that is not an http or https URL".into(),
        error => error.to_string().replace(url, "the webhook"),
    }
}
