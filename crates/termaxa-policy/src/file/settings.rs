//! The keys of a policy that are not rules.
//!
//! The doc comments here are also the descriptions in the JSON Schema, which editors show to users.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use termaxa_parse::Action;

use super::schema_types::{ActionName, Strings};
use super::units::{Size, Span};
use super::values::{FromText, any_case, list};

/// Whether verdicts are enforced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Asks ask and denies deny.
    #[default]
    Enforce,
    /// Everything above the floor runs, insured and recorded.
    Observe,
}

impl FromText for Mode {}

impl Mode {
    /// The mode of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_text::<serde::de::value::Error>(name).ok()
    }

    /// `enforce` or `observe`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Observe => "observe",
        }
    }
}

/// What happens to a hook payload in no known dialect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unrecognised {
    /// It passes, and is recorded.
    #[default]
    Allow,
    /// It is refused.
    Deny,
}

impl FromText for Unrecognised {}

/// What happens to a command whose backup failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BackupFailure {
    /// It goes on, and the failure is reported.
    Proceed,
    /// The user is asked. Where nobody is asked, it is refused.
    #[default]
    Ask,
    /// It is refused.
    Deny,
}

impl FromText for BackupFailure {}

/// The circuit breaker.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Breaker {
    /// Whether it is on.
    pub enabled: bool,
    /// How many refused or unapproved attempts of one intent a session gets.
    pub threshold: u32,
    /// When a trip ends by itself, as `30m` or `2h`. By default, never.
    pub resume_after: Option<Span>,
}

impl Default for Breaker {
    fn default() -> Self {
        Self { enabled: true, threshold: 2, resume_after: None }
    }
}

/// What `--sandbox` opens besides the project. A path is absolute, under `~`, or relative to the project.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sandbox {
    /// Keys that may be read, such as `~/.aws`.
    pub read: Vec<PathBuf>,
    /// Files and folders that may be read and written.
    pub write: Vec<PathBuf>,
}

/// How long a ripcord point lasts.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ripcord {
    /// When the point goes.
    #[serde(deserialize_with = "any_case")]
    pub expires: Expiry,
}

/// When a ripcord point goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Expiry {
    /// When its session ends, or after 24 hours if that is sooner.
    #[default]
    Session,
    /// After 24 hours.
    Day,
}

impl FromText for Expiry {}

/// Where decisions are posted.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Notify {
    /// A URL, or `secret:NAME` for one that `termaxa secret set NAME` keeps.
    pub webhook: String,
    /// The decisions to post.
    #[serde(default = "only_denies", deserialize_with = "list")]
    #[schemars(with = "Vec<ActionName>")]
    pub on: Vec<Action>,
}

impl Notify {
    /// The name of the secret that holds the URL, if the policy refers to one.
    pub fn secret(&self) -> Option<&str> {
        self.webhook.strip_prefix("secret:").map(str::trim)
    }

    /// If the policy spells out the URL, a name under which it can be kept as a secret.
    pub fn name_for_url(&self) -> Option<String> {
        if self.secret().is_some() || self.webhook.is_empty() {
            return None;
        }
        Some(format!(
            "policy-webhook-{:.16}",
            blake3::hash(self.webhook.as_bytes()).to_hex().as_str()
        ))
    }
}

fn only_denies() -> Vec<Action> {
    vec![Action::Deny]
}

/// The most that one backup copies.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// A number of files.
    pub files: u64,
    /// A size, as `500MB` or `2GB`.
    pub size: Size,
}

impl Default for Budget {
    fn default() -> Self {
        Self { files: 100_000, size: Size(2 << 30) }
    }
}

/// What a checkpoint covers besides the project, and what it leaves out. A path is absolute, under
/// `~`, or relative to the project.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Folders outside the project that its code works on.
    #[serde(deserialize_with = "list")]
    #[schemars(with = "Strings")]
    pub include: Vec<String>,
    /// Folders that are not worth a copy, such as a data set that can be fetched again.
    #[serde(deserialize_with = "list")]
    #[schemars(with = "Strings")]
    pub exclude: Vec<String>,
}

/// How long backups are kept.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Retention {
    /// The newest this many stay, whatever their age.
    pub keep: usize,
    /// Others stay for this many days.
    pub days: u32,
    /// Past this size for a project, backups go early.
    pub size: Size,
}

impl Default for Retention {
    fn default() -> Self {
        Self { keep: 50, days: 30, size: Size(10 << 30) }
    }
}
