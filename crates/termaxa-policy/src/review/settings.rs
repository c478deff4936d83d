//! Which way each key of a policy is laxer.

use std::fmt::Display;
use std::path::PathBuf;

use crate::{Capability, Expiry, Mode, Policy, PolicyFile};

/// A key that is laxer in one file than in another, with its value in each.
pub(super) struct Setting {
    pub(super) key: &'static str,
    pub(super) strict: String,
    pub(super) lax: String,
}

/// The keys that are laxer in `lax` than in `strict`.
pub(super) fn laxer(strict: &PolicyFile, lax: &PolicyFile) -> Vec<Setting> {
    let mut comparison = Comparison { strict, lax, found: Vec::new() };
    comparison.verdicts();
    comparison.permissions();
    comparison.breaker();
    comparison.insurance();
    comparison.watching();
    comparison.lax_if_added("sandbox.read", |file| paths(&file.sandbox.read));
    comparison.lax_if_added("sandbox.write", |file| paths(&file.sandbox.write));
    comparison.found
}

struct Comparison<'p> {
    strict: &'p PolicyFile,
    lax: &'p PolicyFile,
    found: Vec<Setting>,
}

impl Comparison<'_> {
    fn verdicts(&mut self) {
        self.lax_if_lower("default", |file| (file.default, file.default));
        self.lax_if_lower("mode", |file| (file.mode == Mode::Enforce, file.mode.as_str()));
        self.lax_if_lower("ask_once", |file| (!file.ask_once, file.ask_once));
        self.lax_if_lower("auto_approve", |file| (!file.auto_approve, file.auto_approve));
        self.lax_if_lower("unrecognised", |file| (file.unrecognised, word(file.unrecognised)));
    }

    fn permissions(&mut self) {
        match (self.strict.permissions.granted(), self.lax.permissions.granted()) {
            (Some(_), Some(_)) => self.lax_if_added("permissions.grant", grants),
            // What was refused for want of a grant is now asked about, or allowed.
            (Some(_), None) => self.note("permissions.mode", "capability", "prompt"),
            // A grant lifts an ask, and reading hardly ever asks.
            (None, Some(granted)) if !granted.is_subset(Capability::Read | Capability::Network) => {
                let lax = format!("capability, granting {}", grants(self.lax).join(", "));
                self.note("permissions.mode", "prompt", lax);
            }
            (None, _) => {}
        }
    }

    fn breaker(&mut self) {
        self.lax_if_lower("circuit_breaker.enabled", |file| same(file.circuit_breaker.enabled));
        self.lax_if_lower("circuit_breaker.threshold", |file| {
            (std::cmp::Reverse(file.circuit_breaker.threshold), file.circuit_breaker.threshold)
        });
        self.lax_if_lower("circuit_breaker.resume_after", |file| {
            match file.circuit_breaker.resume_after {
                Some(span) => (span.0.as_secs(), format!("{}s", span.0.as_secs())),
                None => (u64::MAX, "never".to_owned()),
            }
        });
    }

    /// A smaller `budget` is not here: what is past it is asked about.
    fn insurance(&mut self) {
        self.lax_if_lower("backup_failure", |file| {
            let failure = Policy::new(file.clone()).backup_failure();
            (failure, word(failure))
        });
        self.lax_if_added("checkpoint.exclude", |file| file.checkpoint.exclude.clone());
        self.lax_if_removed("checkpoint.include", |file| file.checkpoint.include.clone());
        self.lax_if_lower("retention.keep", |file| same(file.retention.keep));
        self.lax_if_lower("retention.days", |file| same(file.retention.days));
        self.lax_if_lower("retention.size", |file| {
            (file.retention.size.0, format!("{}MB", file.retention.size.0 >> 20))
        });
        self.lax_if_lower("ripcord.expires", |file| {
            (file.ripcord.expires == Expiry::Day, word(file.ripcord.expires))
        });
    }

    fn watching(&mut self) {
        self.lax_if_removed("tripwires.on", |file| names(file.tripwires.on));
        self.lax_if_lower("tripwires.notify", |file| {
            (file.tripwires.notify as u8, word(file.tripwires.notify))
        });
        self.lax_if_removed("notify.on", |file| {
            names(file.notify.iter().flat_map(|notify| &notify.on))
        });
        // Either way, whoever was told before no longer is. The URL is a secret, and is not shown.
        if let (Some(strict), Some(lax)) = (&self.strict.notify, &self.lax.notify)
            && strict.webhook != lax.webhook
        {
            self.note("notify.webhook", "one address", "another");
        }
    }

    /// `read` gives a value's strictness, and the value as it is written.
    fn lax_if_lower<S: PartialOrd, V: Display>(
        &mut self,
        key: &'static str,
        read: fn(&PolicyFile) -> (S, V),
    ) {
        let (strictness_before, strict) = read(self.strict);
        let (strictness_after, lax) = read(self.lax);
        if strictness_after < strictness_before {
            self.note(key, strict, lax);
        }
    }

    fn lax_if_added(&mut self, key: &'static str, read: fn(&PolicyFile) -> Vec<String>) {
        if let Some(added) = only_in(read(self.lax), &read(self.strict)) {
            self.note(key, format!("without {added}"), format!("with {added}"));
        }
    }

    fn lax_if_removed(&mut self, key: &'static str, read: fn(&PolicyFile) -> Vec<String>) {
        if let Some(removed) = only_in(read(self.strict), &read(self.lax)) {
            self.note(key, format!("with {removed}"), format!("without {removed}"));
        }
    }

    fn note(&mut self, key: &'static str, strict: impl Display, lax: impl Display) {
        self.found.push(Setting { key, strict: strict.to_string(), lax: lax.to_string() });
    }
}

/// The items that `others` lacks, if there are any, as one text.
fn only_in(mut items: Vec<String>, others: &[String]) -> Option<String> {
    items.retain(|item| !others.contains(item));
    if items.is_empty() { None } else { Some(items.join(", ")) }
}

/// For a value that is its own strictness.
fn same<T: Copy>(value: T) -> (T, T) {
    (value, value)
}

/// A variant whose name is one word, as a policy writes it.
fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn names(items: impl IntoIterator<Item: Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn grants(file: &PolicyFile) -> Vec<String> {
    names(file.permissions.granted().unwrap_or_default())
}

fn paths(paths: &[PathBuf]) -> Vec<String> {
    names(paths.iter().map(|path| path.display()))
}
