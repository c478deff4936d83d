//! Named classes of effects, which decide in place of a person.

use std::fmt;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use termaxa_parse::{Effect, Kind, Manner, Place};

use crate::file::schema_types::Names;
use crate::file::values::{FromText, any_case, set};
use crate::harm::{destroys, is_scratch, place_of};

/// A class of effects that can be granted.
#[derive(Debug, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Capability {
    /// Reading files.
    Read,
    /// Reading from the network, a cloud or a database.
    Network,
    /// Creating and editing in the project, and anything in temp or rebuildable places.
    Write,
    /// Local git that loses nothing.
    Git,
    /// Running project code, builds and tests.
    RunCode,
    /// Installing into the project.
    Install,
    /// Deleting or replacing project files, and discarding git work. All of it is insured.
    Destroy,
    /// Running a program that the gate does not know, under a checkpoint.
    UnknownProgram,
    /// Running what cannot be read, or changing a path that is decided at run time.
    Unreadable,
    /// Changing files outside the project.
    WriteOutside,
    /// Reading private keys and cloud credentials.
    Credentials,
    /// Pushing.
    Push,
    /// Changing a database server.
    Database,
    /// Changing or removing remote resources, and anything in production.
    RemoteChange,
    /// System installs, services, other processes and raised privilege.
    System,
    /// Calling MCP tools.
    Mcp,
}

impl Capability {
    /// What an effect needs. The gate itself, and git's own way back, are never granted.
    pub(crate) fn of(effect: &Effect) -> Option<Self> {
        let is_production = effect.manner.contains(Manner::Production);
        match effect.kind() {
            Kind::OperateGate | Kind::Restore => None,
            Kind::Read if place_of(effect) == Some(Place::Credentials) => Some(Self::Credentials),
            Kind::Nothing | Kind::Read => Some(Self::Read),
            Kind::Network | Kind::RemoteRead | Kind::SqlRead => Some(Self::Network),
            _ if is_production => Some(Self::RemoteChange),
            _ => Self::of_change(effect),
        }
    }

    /// What a change needs, outside production.
    fn of_change(effect: &Effect) -> Option<Self> {
        Some(match effect.kind() {
            Kind::RunCode | Kind::SignalOwn => Self::RunCode,
            // Recreating a test database is part of running the tests.
            Kind::SqlWrite | Kind::SqlDelete | Kind::SqlDrop
                if effect.manner.contains(Manner::Routine) =>
            {
                Self::RunCode
            }
            Kind::Install => Self::Install,
            Kind::UnknownProgram => Self::UnknownProgram,
            Kind::Unreadable => Self::Unreadable,
            Kind::Mcp => Self::Mcp,
            Kind::Push => Self::Push,
            Kind::SystemInstall | Kind::System | Kind::Signal | Kind::Privilege => Self::System,
            Kind::RemoteChange | Kind::RemoteDestroy | Kind::Wipe => Self::RemoteChange,
            Kind::GitLocal | Kind::GitRewrite if !destroys(effect) => Self::Git,
            Kind::GitPrune if !is_scratch(effect) => return None,
            _ => Self::by_place(effect),
        })
    }

    /// What a change to a file, a repository or a database needs, which depends on where that is.
    fn by_place(effect: &Effect) -> Self {
        let place = place_of(effect);
        if is_scratch(effect) {
            Self::Write
        } else if matches!(place, Some(Place::Project | Place::WholeProject | Place::Secret)) {
            if destroys(effect) { Self::Destroy } else { Self::Write }
        } else if matches!(effect.kind(), Kind::SqlWrite | Kind::SqlDelete | Kind::SqlDrop) {
            Self::Database
        } else if place == Some(Place::Unresolved) {
            Self::Unreadable
        } else if place == Some(Place::Remote) {
            Self::RemoteChange
        } else {
            Self::WriteOutside
        }
    }
}

impl FromText for Capability {}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who settles what the rules leave open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum PermissionMode {
    /// A person is asked.
    #[default]
    Prompt,
    /// What is granted runs, and the rest is refused at once.
    Capability,
}

impl FromText for PermissionMode {}

/// A set of capabilities to start from. None holds anything that cannot be undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CapabilitySet {
    /// `read` and `network`.
    ReadOnly,
    /// Those, and `write`, `git`, `run-code` and `install`.
    #[default]
    Standard,
    /// Those, and `destroy` and `unknown-program`.
    Unattended,
}

impl FromText for CapabilitySet {}

impl CapabilitySet {
    fn capabilities(self) -> EnumSet<Capability> {
        use Capability::{Destroy, Git, Install, Network, Read, RunCode, UnknownProgram, Write};
        match self {
            Self::ReadOnly => Read | Network,
            Self::Standard => Self::ReadOnly.capabilities() | Write | Git | RunCode | Install,
            Self::Unattended => Self::Standard.capabilities() | Destroy | UnknownProgram,
        }
    }
}

/// Whether a person is asked, or capabilities decide.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Who settles what the rules leave open.
    #[serde(deserialize_with = "any_case")]
    mode: PermissionMode,
    /// The capabilities to start from.
    #[serde(deserialize_with = "any_case")]
    preset: CapabilitySet,
    /// Capabilities to add.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Capability>", skip_serializing)]
    grant: EnumSet<Capability>,
    /// Capabilities to take away. This wins over `grant`.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Capability>", skip_serializing)]
    revoke: EnumSet<Capability>,
}

impl Permissions {
    /// What is granted, or `None` in prompt mode.
    pub fn granted(&self) -> Option<EnumSet<Capability>> {
        match self.mode {
            PermissionMode::Prompt => None,
            PermissionMode::Capability => {
                Some((self.preset.capabilities() | self.grant) - self.revoke)
            }
        }
    }

    /// What is taken away, even if it is another file that switches capability mode on.
    pub(crate) fn revoked(&self) -> EnumSet<Capability> {
        self.revoke
    }
}
