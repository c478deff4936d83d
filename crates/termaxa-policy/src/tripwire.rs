//! Boundaries that are watched and never block.

use std::fmt;

use enumset::{EnumSet, EnumSetType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use termaxa_parse::{Act, Effect, Kind, Manner, Place, Plan};

use crate::file::spelling::{Names, any_case, set};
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

/// Which boundaries are watched.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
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
    fn subject(self, effect: &Effect) -> Option<String> {
        let (kind, place) = (effect.kind(), place_of(effect));
        let is_touched = match self {
            Self::OutsideWrite => {
                let inside =
                    Place::Project | Place::WholeProject | Place::Repository | Place::Secret;
                CHANGES.contains(kind)
                    && !is_scratch(effect)
                    && place.is_some_and(|place| !inside.contains(place))
            }
            Self::SensitiveCommand => {
                (Kind::Chmod | Kind::Install | Kind::SystemInstall | Kind::Privilege).contains(kind)
                    || kind == Kind::Delete && effect.manner.contains(Manner::Recursive)
            }
            Self::CredentialRead => {
                kind == Kind::Read && matches!(place, Some(Place::Secret | Place::Credentials))
            }
            Self::NewHost => matches!(effect.act, Act::Network { .. }),
            Self::NewDirectory => {
                let target = effect.target()?;
                let is_directory =
                    matches!(target.place, Place::WholeProject | Place::WholeHome | Place::Root);
                let directory =
                    if is_directory { target.path()? } else { target.path()?.parent()? };
                return Some(directory.display().to_string());
            }
        };
        is_touched.then(|| {
            if self == Self::SensitiveCommand { effect.to_string() } else { effect.subject() }
        })
    }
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
    use crate::Capability::{Database, Mcp, Push, RemoteChange, System};
    crate::Capability::of(effect)
        .is_some_and(|class| (Database | Mcp | Push | RemoteChange | System).contains(class))
}
