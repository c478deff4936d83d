//! Boundaries that are watched and never block.

use std::fmt;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use termaxa_parse::{Act, Effect, Kind, Manner, Place, Plan};

use crate::Capability;
use crate::file::schema_types::Names;
use crate::file::values::{FromText, any_case, set};
use crate::harm::{CHANGES, is_scratch, place_of};

/// A kind of boundary.
#[derive(Debug, EnumSetType, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tripwire {
    /// A change to a file outside the project and the temp folders.
    OutsideWrite,
    /// The session's first visit to a directory.
    NewDirectory,
    /// A recursive delete, a change of mode, an install or raised privilege.
    SensitiveCommand,
    /// The session's first request to a host.
    NewHost,
    /// A read of a secret, a private key or a cloud credential.
    CredentialRead,
}

impl FromText for Tripwire {}

/// How the user hears of a crossing. The agent never does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Alert {
    /// Only the journal has it.
    #[default]
    Silent,
    /// A desktop notification, and the webhook.
    Banner,
    /// A desktop window that stays until it is closed, and the webhook.
    Interrupt,
}

impl FromText for Alert {}

/// Which boundaries are watched.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tripwires {
    /// The boundaries. By default, none.
    #[serde(deserialize_with = "set")]
    #[schemars(with = "Names<Tripwire>", skip_serializing)]
    pub on: EnumSet<Tripwire>,
    /// How the user hears of a crossing.
    #[serde(deserialize_with = "any_case")]
    pub notify: Alert,
}

/// A boundary that a plan touches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crossing {
    /// Which.
    pub tripwire: Tripwire,
    /// The path, host or effect.
    pub subject: String,
}

impl Tripwire {
    /// What an effect crosses this boundary with, if it does.
    fn subject(self, effect: &Effect) -> Option<String> {
        match self {
            Self::OutsideWrite if writes_outside(effect) => Some(effect.subject()),
            Self::NewDirectory => directory_of(effect),
            Self::SensitiveCommand if is_sensitive(effect) => Some(effect.to_string()),
            Self::NewHost if matches!(effect.act, Act::Network { .. }) => Some(effect.subject()),
            Self::CredentialRead if reads_secret(effect) => Some(effect.subject()),
            _ => None,
        }
    }
}

fn writes_outside(effect: &Effect) -> bool {
    let inside = Place::Project | Place::WholeProject | Place::Repository | Place::Secret;
    CHANGES.contains(effect.kind())
        && !is_scratch(effect)
        && place_of(effect).is_some_and(|place| !inside.contains(place))
}

fn is_sensitive(effect: &Effect) -> bool {
    match effect.kind() {
        Kind::Chmod | Kind::Install | Kind::SystemInstall | Kind::Privilege => true,
        Kind::Delete => effect.manner.contains(Manner::Recursive),
        _ => false,
    }
}

fn reads_secret(effect: &Effect) -> bool {
    effect.kind() == Kind::Read
        && matches!(place_of(effect), Some(Place::Secret | Place::Credentials))
}

/// The directory that an effect on a path visits.
fn directory_of(effect: &Effect) -> Option<String> {
    let target = effect.target()?;
    let directory = match target.place {
        Place::WholeProject | Place::WholeHome | Place::Root => target.path()?,
        _ => target.path()?.parent()?,
    };
    Some(directory.display().to_string())
}

impl fmt::Display for Tripwire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Tripwires {
    /// Each watched boundary that a plan touches. The caller drops the directories and hosts that are not new.
    pub fn crossings(&self, plan: &Plan) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for tripwire in self.on {
            let mut subjects: Vec<_> =
                plan.effects().filter_map(|effect| tripwire.subject(effect)).collect();
            if tripwire == Tripwire::NewDirectory {
                subjects.extend(
                    plan.steps.iter().filter_map(|step| step.directory.known()).map(str::to_owned),
                );
            }
            subjects.sort();
            subjects.dedup();
            crossings.extend(subjects.into_iter().map(|subject| Crossing { tripwire, subject }));
        }
        crossings
    }
}

/// Whether an effect reaches beyond the files and repositories that a ripcord pull reverts.
pub fn beyond_a_pull(effect: &Effect) -> bool {
    use Capability::{Database, Mcp, Push, RemoteChange, System};
    matches!(Capability::of(effect), Some(Database | Mcp | Push | RemoteChange | System))
}
