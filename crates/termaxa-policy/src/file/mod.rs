//! One policy file: from its bytes to checked rules and settings.

pub(crate) mod edit;
pub(crate) mod error;
mod extends;
mod pasted;
pub(crate) mod rule;
pub(crate) mod schema_types;
pub(crate) mod settings;
pub(crate) mod starter;
pub(crate) mod units;
pub(crate) mod values;
mod variants;
mod yaml;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use error::PolicyError;
use rule::Rule;
use schemars::JsonSchema;
use serde::Deserialize;
use settings::{
    BackupFailure, Breaker, Budget, Checkpoint, Mode, Notify, Retention, Ripcord, Sandbox,
    Unrecognised,
};
use termaxa_parse::Action;
use values::{any_case, or_default};

use crate::{Permissions, Preset, Tripwires};

/// The newest version of the format that this release reads.
const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 20;

/// A Termaxa policy. Every key is optional.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a policy, with keys such as `default` and `rules`"
)]
#[non_exhaustive]
pub struct PolicyFile {
    /// The version of this format.
    version: u32,
    /// The preset to build on. Its rules follow this file's, and its settings fill in the rest.
    #[serde(deserialize_with = "values::some")]
    pub extends: Option<Preset>,
    /// What happens to an effect that no rule matches.
    #[serde(deserialize_with = "any_case")]
    #[schemars(with = "schema_types::ActionName")]
    pub default: Action,
    /// Whether verdicts are enforced or only recorded.
    #[serde(deserialize_with = "any_case")]
    pub mode: Mode,
    /// For each effect, the first that matches wins.
    #[serde(deserialize_with = "rule::checked_list")]
    #[schemars(with = "Option<Vec<Rule>>")]
    pub(crate) rules: Vec<Arc<Rule>>,
    /// Whether a person is asked, or capabilities decide.
    #[serde(deserialize_with = "or_default")]
    pub permissions: Permissions,
    /// Refuses an agent that keeps trying to destroy.
    #[serde(deserialize_with = "or_default")]
    pub circuit_breaker: Breaker,
    /// Whether an unknown program passes once a person has approved it.
    pub ask_once: bool,
    /// Whether the agent is told to skip its own prompt for edits, builds, tests and commits in the project.
    pub auto_approve: bool,
    /// Whether a desktop dialog stands in where the agent cannot show an ask.
    pub dialog: bool,
    /// Boundaries that are watched and never block.
    #[serde(deserialize_with = "or_default")]
    pub tripwires: Tripwires,
    /// How long a ripcord point lasts.
    #[serde(deserialize_with = "or_default")]
    pub ripcord: Ripcord,
    /// What `--sandbox` opens besides the project.
    #[serde(deserialize_with = "or_default")]
    pub sandbox: Sandbox,
    /// Where decisions are posted.
    pub notify: Option<Notify>,
    /// The most that one backup copies.
    #[serde(deserialize_with = "or_default")]
    pub budget: Budget,
    /// What a checkpoint covers besides the project, and what it leaves out.
    #[serde(deserialize_with = "or_default")]
    pub checkpoint: Checkpoint,
    /// How long backups are kept.
    #[serde(deserialize_with = "or_default")]
    pub retention: Retention,
    /// What happens to a hook payload in no known dialect.
    #[serde(deserialize_with = "any_case")]
    pub unrecognised: Unrecognised,
    /// What happens to a command whose backup failed. By default the user is asked.
    #[serde(deserialize_with = "values::some")]
    #[schemars(with = "BackupFailure", skip_serializing)]
    pub backup_failure: Option<BackupFailure>,
    /// How many of the last rules come from a preset.
    #[serde(skip)]
    pub(crate) preset_rules: usize,
    /// Whether it only adds to another file, which has rules about effects.
    #[serde(skip)]
    pub(crate) is_beneath_effect_rules: bool,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    fingerprint: String,
}

impl Default for PolicyFile {
    fn default() -> Self {
        Self {
            version: VERSION,
            extends: None,
            default: Action::Ask,
            mode: Mode::default(),
            rules: Vec::new(),
            permissions: Permissions::default(),
            circuit_breaker: Breaker::default(),
            ask_once: true,
            auto_approve: false,
            dialog: false,
            tripwires: Tripwires::default(),
            ripcord: Ripcord::default(),
            sandbox: Sandbox::default(),
            notify: None,
            budget: Budget::default(),
            checkpoint: Checkpoint::default(),
            retention: Retention::default(),
            unrecognised: Unrecognised::default(),
            backup_failure: None,
            preset_rules: 0,
            is_beneath_effect_rules: false,
            text: String::new(),
            fingerprint: String::new(),
        }
    }
}

impl PolicyFile {
    /// Reads and checks a file.
    pub fn load(path: &Path) -> Result<Self, PolicyError> {
        let bytes = read_bounded(path)
            .map_err(|source| PolicyError::Unreadable { path: path.to_owned(), source })?;
        Self::parse(&bytes, path)
    }

    /// Checks YAML in UTF-8 or UTF-16. `path` names it in errors.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, PolicyError> {
        if bytes.len() > MAX_BYTES {
            return Err(PolicyError::TooLarge { path: path.to_owned(), limit: MAX_BYTES });
        }
        let text =
            yaml::decode(bytes).ok_or_else(|| PolicyError::NotText { path: path.to_owned() })?;
        let parsed: Result<Self, _> = match starter::parse_if_unedited(&text) {
            Some(starter) => Ok(starter),
            None => yaml::parse(&text, path),
        };
        // A newer format explains keys that we do not know better than a spelling hint does.
        let version = match &parsed {
            Ok(file) => file.version,
            Err(_) => yaml::version(&text).unwrap_or(VERSION),
        };
        if version > VERSION {
            return Err(PolicyError::Newer { path: path.to_owned(), version });
        }
        let mut file = parsed?;
        if let Some(preset) = file.extends {
            file = file.over(preset, &text, path)?;
        }
        file.fingerprint = blake3::hash(text.as_bytes()).to_hex().to_string();
        file.text = text;
        Ok(file)
    }

    /// The text, with no BOM and with Unix line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text as it may be stored: a webhook's URL gives way to a reference to a secret.
    pub fn text_without_webhook(&self) -> String {
        if let Some(notify) = &self.notify
            && let Some(name) = notify.name_for_url()
        {
            return self.text.replace(&notify.webhook, &format!("secret:{name}"));
        }
        self.text.clone()
    }

    /// Whether two files differ at most in comments, layout, and keys that only repeat a default.
    pub(crate) fn means_the_same_as(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint || self.meaning() == other.meaning()
    }

    fn meaning(&self) -> Self {
        let mut meaning = Self {
            extends: None,
            preset_rules: 0,
            text: String::new(),
            fingerprint: String::new(),
            ..self.clone()
        };
        // A stored copy has the URL's name in its place, and means the same.
        if let Some(notify) = &mut meaning.notify
            && let Some(name) = notify.name_for_url()
        {
            notify.webhook = format!("secret:{name}");
        }
        meaning
    }

    /// A hash of the text, whatever its encoding and line ends.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The rules, in order.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.rules.iter().map(Arc::as_ref)
    }

    pub(crate) fn has_rule(&self, rule: &Rule) -> bool {
        self.rules().any(|ours| ours == rule)
    }

    /// Whether it selects only by `match` and `match_path`, as a policy for Termaxa 0.21 does.
    pub fn is_textual(&self) -> bool {
        !self.is_beneath_effect_rules && self.rules().all(|rule| !rule.selects_effects())
    }
}

/// Reads up to one byte past the limit, which is enough to tell that a file is too large.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a named pipe would hang the hook, and an agent runs the command if its hook times out.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // This is room for a usual policy, so that one read takes all of it.
    let mut bytes = Vec::with_capacity(8 << 10);
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The JSON Schema of a policy file.
pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(PolicyFile).as_value())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_starter_is_what_its_yaml_says() {
        let built: PolicyFile = starter::parse_if_unedited(starter::YAML).unwrap();
        let read: PolicyFile = yaml::parse(starter::YAML, "standard".as_ref()).unwrap();
        assert_eq!(format!("{built:?}"), format!("{read:?}"));

        let edited = format!("{}dialog: true", starter::YAML);
        assert!(starter::parse_if_unedited::<PolicyFile>(&edited).is_none());
    }
}
