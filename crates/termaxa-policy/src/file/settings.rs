//! The keys of a policy that are not rules.

use std::time::Duration;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use termaxa_parse::Action;

use super::spelling::{self, Name, any_case, one_or_many};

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

impl Mode {
    /// The mode of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::parse::<serde::de::value::Error>(name).ok()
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

/// What happens to a command whose backup failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BackupFailure {
    /// It goes on, and the failure is reported.
    #[default]
    Proceed,
    /// It is refused.
    Deny,
}

/// The circuit breaker.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sandbox {
    /// Keys that may be read, such as `~/.aws`.
    pub read: Vec<std::path::PathBuf>,
    /// Files and folders that may be read and written.
    pub write: Vec<std::path::PathBuf>,
}

/// How long a ripcord point lasts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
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

/// Where decisions are posted.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Notify {
    /// A URL, or `secret:NAME` for one that `termaxa secret set NAME` keeps.
    pub webhook: String,
    /// The decisions to post.
    #[serde(default = "only_denies", deserialize_with = "one_or_many::<Action, _, _>")]
    #[schemars(with = "Vec<spelling::ActionName>")]
    pub on: Vec<Action>,
}

impl Notify {
    /// The name of the secret that holds the URL, if the policy refers to one.
    pub fn secret(&self) -> Option<&str> {
        self.webhook.strip_prefix("secret:").map(str::trim)
    }
}

fn only_denies() -> Vec<Action> {
    vec![Action::Deny]
}

/// The most that one backup copies.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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

/// How long backups are kept.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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

/// A length of time: a whole number and `s`, `m`, `h` or `d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
pub struct Span(#[schemars(with = "String")] pub Duration);

/// A number of bytes, with `KB`, `MB`, `GB` or `TB` as powers of 1,024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
pub struct Size(#[schemars(with = "String")] pub u64);

/// A whole number times the unit that follows it.
fn quantity(text: &str, units: &[(&[&str], u64)]) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|(names, _)| names.contains(&unit.trim()))?;
    number.parse::<u64>().ok()?.checked_mul(*factor)
}

impl Name for Span {
    fn parse<E: Error>(text: &str) -> Result<Self, E> {
        let units: &[(&[&str], u64)] = &[
            (&["s", "sec", "secs", "second", "seconds"], 1),
            (&["m", "min", "mins", "minute", "minutes"], 60),
            (&["h", "hr", "hrs", "hour", "hours"], 3600),
            (&["d", "day", "days"], 86_400),
        ];
        let seconds = if text.eq_ignore_ascii_case("never") {
            Some(u32::MAX.into())
        } else {
            quantity(text, units)
        };
        let span = seconds.map(Duration::from_secs).map(Self);
        span.ok_or_else(|| {
            E::custom(format!("`{text}` is not a length of time such as `30m`, `2h` or `1d`"))
        })
    }
}

impl Name for Size {
    fn parse<E: Error>(text: &str) -> Result<Self, E> {
        let units: &[(&[&str], u64)] = &[
            (&["", "b"], 1),
            (&["k", "kb", "kib"], 1 << 10),
            (&["m", "mb", "mib"], 1 << 20),
            (&["g", "gb", "gib"], 1 << 30),
            (&["t", "tb", "tib"], 1 << 40),
        ];
        let size = quantity(text, units).map(Self);
        size.ok_or_else(|| E::custom(format!("`{text}` is not a size such as `500MB` or `2GB`")))
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_case(deserializer)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_case(deserializer)
    }
}
