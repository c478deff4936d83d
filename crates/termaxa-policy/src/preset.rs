//! The policies that ship with the gate.

use crate::file::starter;
use crate::{PolicyError, PolicyFile};

/// A policy that `termaxa init` can write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

    /// Its text, set to observe mode.
    pub fn observing_text(self) -> String {
        const OBSERVE: &str = "mode: observe # or enforce, to ask and refuse as well\n";
        let lines = self.text().split_inclusive('\n');
        lines.map(|line| if line.starts_with("mode: ") { OBSERVE } else { line }).collect()
    }

    /// Its rules and settings.
    pub fn parse(self) -> Result<PolicyFile, PolicyError> {
        PolicyFile::parse(self.text().as_bytes(), self.name().as_ref())
    }
}
