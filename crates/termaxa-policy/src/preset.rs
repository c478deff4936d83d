//! The policies that ship with the gate.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::file::starter;
use crate::file::values::FromText;
use crate::{Mode, PolicyError, PolicyFile, SCHEMA_FILE};

/// A built-in policy, which a project's own can extend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preset {
    /// The starter: quiet on ordinary work, and asks or refuses where something would be lost.
    #[default]
    Standard,
    /// Capability mode, for an agent that nobody is watching.
    Unattended,
    /// Reads only.
    ReadOnly,
    /// Allow or deny only, with no inline code and nothing outside the workspace.
    Strict,
}

impl FromText for Preset {}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Standard, Self::Unattended, Self::ReadOnly, Self::Strict];

    /// The preset of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name().eq_ignore_ascii_case(name))
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Unattended => "unattended",
            Self::ReadOnly => "read-only",
            Self::Strict => "strict",
        }
    }

    /// Its YAML, with comments.
    pub fn text(self) -> &'static str {
        match self {
            Self::Standard => starter::YAML,
            Self::Unattended => include_str!("../presets/unattended.yaml"),
            Self::ReadOnly => include_str!("../presets/read-only.yaml"),
            Self::Strict => include_str!("../presets/strict.yaml"),
        }
    }

    /// The few lines of a new project's policy, which extends this preset.
    pub fn extending_text(self, mode: Mode) -> String {
        format!(
            "# yaml-language-server: $schema={SCHEMA_FILE}
#
# `termaxa policy show` prints all that is in force, and `termaxa explain CMD` says why.
version: 1
extends: {}
mode: {} # enforce asks and refuses. observe records and backs up, and stops only disasters

# Your own rules, which come before the preset's. `termaxa allow` adds one for the last ask.
rules:
",
            self.name(),
            mode.as_str()
        )
    }

    /// Its rules and settings.
    pub fn parse(self) -> Result<PolicyFile, PolicyError> {
        let mut file = PolicyFile::parse(self.text().as_bytes(), self.name().as_ref())?;
        file.preset_rules = file.rules.len();
        Ok(file)
    }
}
