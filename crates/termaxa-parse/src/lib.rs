//! Reads a shell command or a file-tool call, once, into typed effects.
//!
//! ```
//! use termaxa_parse::{Call, Layout, MemoryWorld, read};
//!
//! let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
//! let plan = read(&Call::shell("cd docs && rm -r old"), "/home/dev/proj".as_ref(), &world);
//! assert!(plan.effects().any(|effect| effect.to_string().starts_with("delete /home/dev/proj/docs/old")));
//! ```
//!
//! # Design
//!
//! The text of a command says little about what it does: `rm -r old`, `find old -delete` and
//! `python -c "shutil.rmtree('old')"` lose the same files. So this crate evaluates a command without
//! running it. It follows `cd`, variables, globs, wrappers and scripts, and gives a [`Plan`] of
//! [`Effect`]s on resolved paths. A policy, a preview and a backup all work from that one plan, and
//! so cannot disagree about what a command means.
//!
//! Not knowing is a value here, and never an error or a guess. [`read`] cannot fail: what is decided
//! at run time is a hole in a [`Word`], and what cannot be understood is an [`Act::Unknown`], which
//! a caller cannot mistake for a harmless command. It runs nothing, and sees the machine only
//! through a [`World`], so the same command in the same world always gives the same plan.
//!
//! # The source
//!
//! | Folder | Holds |
//! |---|---|
//! | `model/` | The types that go in and come out |
//! | `places/` | Which paths are secret, rebuildable, the gate's or the system's |
//! | `redact/` | Which parts of a text are secret. Every crate that shows or stores a text asks here |
//! | `stakes/` | Which deletes, discards and pushes put nothing at stake |
//! | `signals/` | What is worth telling about a plan: the branch, destructive flags and production targets |
//! | `reader/` | The evaluator's state, and the verbs by which effects are reported |
//! | `languages/` | bash, cmd, PowerShell, SQL, and code in Python, JavaScript and others |
//! | `programs/` | What each program does with its arguments |
//!
//! The last three call each other, because shells start programs and programs start shells.

pub mod disk;
mod editor_settings;
mod languages;
mod model;
mod passes;
mod places;
mod programs;
mod reader;
mod redact;
mod signals;
mod stakes;
pub mod text;

/// The set type of an [`Effect`]'s `manner` and `via`, so that a caller needs no dependency of its own.
pub use enumset::EnumSet;
pub use model::action::{Action, MayRun};
pub use model::anchors::Anchors;
pub use model::call::{Call, Shell};
pub use model::effect::database::{
    Database, Exposure, Hazard, SqlObject, SqlOp, Statement, is_named_for_tests,
};
pub use model::effect::form::{Manner, Via};
pub use model::effect::git::{GitChange, GitOp, NamedRepository, Push};
pub use model::effect::infra::Apply;
pub use model::effect::kind::Kind;
pub use model::effect::{Act, Cause, Effect, FileOp, ResourceOp};
use model::limits;
pub use model::limits::Limit;
pub use model::memory::MemoryWorld;
pub use model::plan::{Plan, Signal, Step};
pub use model::questions::{Outgoing, Processes};
pub use model::remotes::{Remotes, is_main_line, without_heads};
pub use model::target::{Content, Location, Place, Target};
pub use model::tool::{FileUse, Tool, ToolAction};
pub use model::word::Word;
pub use model::world::{Entry, Layout, World};
pub use passes::read;
pub use places::classify::{place_of, place_of_deleted};
pub use places::products::is_rebuildable;
pub use places::{off_switches, secrets};
pub use programs::{Manual, git_subcommand, known_programs, manuals};
pub use redact::{MASK, Redactor, redact};
