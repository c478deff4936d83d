//! Named classes of effects, which decide in place of a person.

use std::fmt;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use termaxa_parse::{Effect, Kind, Manner, Place};

use crate::file::spelling::{Names, any_case, set};
use crate::harm::{READS, destroys, is_scratch, place_of};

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
        let place = place_of(effect);
        let in_project =
            matches!(place, Some(Place::Project | Place::WholeProject | Place::Secret));
        Some(match effect.kind() {
            Kind::OperateGate | Kind::Restore => return None,
            Kind::Read if place == Some(Place::Credentials) => Self::Credentials,
            Kind::Nothing | Kind::Read => Self::Read,
            kind if READS.contains(kind) => Self::Network,
            _ if effect.manner.contains(Manner::Production) => Self::RemoteChange,
            Kind::RunCode | Kind::SignalOwn => Self::RunCode,
            Kind::Install => Self::Install,
            Kind::UnknownProgram => Self::UnknownProgram,
            Kind::Unreadable => Self::Unreadable,
            Kind::Mcp => Self::Mcp,
            Kind::Push => Self::Push,
            Kind::SystemInstall | Kind::System | Kind::Signal | Kind::Privilege => Self::System,
            Kind::RemoteChange | Kind::RemoteDestroy | Kind::Wipe => Self::RemoteChange,
            Kind::GitLocal | Kind::GitRewrite if !destroys(effect) => Self::Git,
            _ if is_scratch(effect) => Self::Write,
            Kind::GitPrune => return None,
            _ if in_project && destroys(effect) => Self::Destroy,
            _ if in_project => Self::Write,
            Kind::SqlWrite | Kind::SqlDelete | Kind::SqlDrop => Self::Database,
            _ if place == Some(Place::Unresolved) => Self::Unreadable,
            _ if place == Some(Place::Remote) => Self::RemoteChange,
            _ => Self::WriteOutside,
        })
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who settles what the rules leave open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PermissionMode {
    /// A person is asked.
    #[default]
    Prompt,
    /// What is granted runs, and the rest is refused at once.
    Capability,
}

/// A set of capabilities to start from. None holds anything that cannot be undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CapabilitySet {
    /// `read` and `network`.
    ReadOnly,
    /// Those, and `write`, `git`, `run-code` and `install`.
    #[default]
    Standard,
    /// Those, and `destroy` and `unknown-program`.
    Unattended,
}

/// Whether a person is asked, or capabilities decide.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Who settles what the rules leave open.
    #[serde(deserialize_with = "any_case")]
    pub(crate) mode: PermissionMode,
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
        use Capability::{Destroy, Git, Install, Network, Read, RunCode, UnknownProgram, Write};
        let preset = match self.preset {
            CapabilitySet::ReadOnly => Read | Network,
            CapabilitySet::Standard => Read | Network | Write | Git | RunCode | Install,
            CapabilitySet::Unattended => {
                Read | Network | Write | Git | RunCode | Install | Destroy | UnknownProgram
            }
        };
        (self.mode == PermissionMode::Capability).then(|| (preset | self.grant) - self.revoke)
    }
}
