//! Decides allow, ask or deny for a command, by a policy that a person can read.
//!
//! Rules select on what a command does, as [`termaxa_parse`] read it, and not on how it is spelt.
//! [`Policy::judge`] gives a [`Verdict`], and [`Policy::settle`] weighs that against the [`Facts`]
//! of the moment. Both are pure, and nothing here opens a repository or starts a process.
//!
//! ```
//! use termaxa_policy::{Action, Call, DiskWorld, Policy, read};
//!
//! let here = std::env::current_dir()?;
//! let plan = read(&Call::shell("git push --force"), &here, &DiskWorld::around(&here));
//! let verdict = Policy::starter()?.judge(&plan);
//! assert_eq!(verdict.action(), Action::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod capability;
mod disk;
mod file;
mod harm;
mod judge;
mod lint;
mod pattern;
mod policy;
mod preset;
mod project;
mod settle;
mod tripwire;
mod trust;
mod verdict;

pub use capability::{Capability, CapabilitySet, PermissionMode, Permissions};
pub use disk::{DiskWorld, user_layout};
pub use file::settings::{
    BackupFailure, Breaker, Budget, Expiry, Mode, Notify, Retention, Ripcord, Sandbox, Size, Span,
    Unrecognised,
};
pub use file::{PolicyError, PolicyFile, Rule, schema};
pub use harm::Intent;
pub use lint::Problem;
pub use policy::Policy;
pub use preset::Preset;
pub use project::{POLICY_PATH, Surroundings};
pub use settle::{Coverage, Facts, Insurability, Outcome};
pub use termaxa_parse::{Action, Call, Plan, read};
pub use tripwire::{Alert, Crossing, Tripwire, Tripwires, beyond_a_pull};
pub use trust::{Acceptance, PolicyChoice, TrustedFile, choose_policy};
pub use verdict::{DecidedBy, Ruling, Verdict};
