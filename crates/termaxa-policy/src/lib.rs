//! Decides allow, ask or deny for a command, by a policy that a person can read.
//!
//! ```
//! let verdict = termaxa_policy::check("git push --force", ".")?;
//! println!("{}: {}", verdict.action(), verdict.reason());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Design
//!
//! Rules select on what a command does, as [`termaxa_parse`] read it, and not on how it is spelt. So
//! one rule against deleting project files covers `rm`, `find -delete` and a Python one-liner, and
//! an allow cannot be stretched by adding an option or a second command. Each effect of a [`Plan`]
//! gets a [`Ruling`] from the first rule that matches it, and the severest ruling governs.
//!
//! Deciding takes two steps, because the first tells the caller what it must find out for the second:
//!
//! 1. [`Policy::judge`] gives a [`Verdict`] from the rules alone.
//! 2. [`Policy::settle`] weighs that against the [`Facts`] of the moment, such as an approval or a
//!    failed backup, and gives the [`Outcome`].
//!
//! Both are pure. Nothing in this crate opens a repository or starts a process, so that it is light
//! to embed and a decision can be tested with a few lines of data.
//!
//! A [`PolicyFile`] is one YAML file, and a [`Policy`] is the files that decide together.
//! [`Policy::new`] trusts its file in full. One that came with a cloned repository belongs in
//! [`Policy::tightened_by`], where it can add asks and denies and nothing else. [`choose_policy`]
//! sorts the files around a directory in that way, and [`check`] goes by that.

mod capability;
mod checker;
mod disk;
mod file;
mod harm;
mod intent;
mod judge;
mod lint;
mod local_work;
mod outcome;
mod pattern;
mod policy;
mod preset;
mod project;
mod remedy;
mod review;
mod settle;
mod tripwire;
mod trust;
mod verdict;

pub use capability::{Capability, Permissions};
pub use checker::{CheckError, Checker, check, read};
pub use disk::{DiskWorld, user_layout};
pub use file::edit::{EditError, Upgrade};
pub use file::error::PolicyError;
pub use file::rule::Rule;
pub use file::settings::{
    BackupFailure, Breaker, Budget, Checkpoint, Expiry, Mode, Notify, Retention, Ripcord, Sandbox,
    Unrecognised,
};
pub use file::units::{Size, Span};
pub use file::{PolicyFile, schema};
pub use intent::Intent;
pub use judge::visitor::{site_of, takes_a_tree};
pub use lint::Problem;
pub use outcome::{Coverage, Facts, Insurability, Outcome};
pub use pattern::spans_steps;
pub use policy::Policy;
pub use preset::Preset;
pub use project::{POLICY_PATH, SCHEMA_FILE, Surroundings};
pub use remedy::allow_matching;
pub use review::PolicyChange;
pub use termaxa_parse::{
    Action, Call, Content, Effect, Entry, Kind, Layout, MemoryWorld, Plan, Shell, Step, World,
    redact,
};
pub use tripwire::{Alert, Crossing, Tripwire, Tripwires, beyond_a_pull};
pub use trust::{
    Acceptance, AcceptedPolicy, PolicyChoice, TrustedFile, Waiting, choose_policy, policy_in_force,
    user_policy_in,
};
pub use verdict::{DecidedBy, Ruling, Verdict};
